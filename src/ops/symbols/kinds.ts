import type { Definition, DefinitionKind } from "../../model/definitions.ts";

const KIND_WORTH: Readonly<Record<DefinitionKind, number>> = {
  class: 1,
  struct: 1,
  interface: 1,
  enum: 1,
  type: 1,
  table: 1,
  function: 0.95,
  method: 0.9,
  macro: 0.8,
  constructor: 0.7,
  constant: 0.6,
  target: 0.5,
  module: 0.4,
  variable: 0.4,
  label: 0.4,
  field: 0.25,
  namespace: 0.2,
};
const DECLARATION_SHARE = 0.3;

/** From 0 to 1: how likely it is that someone who types a definition's name means this one. */
export const prominenceOf = ({ kind, isDeclaration }: Definition): number =>
  KIND_WORTH[kind] * (isDeclaration ? DECLARATION_SHARE : 1);
