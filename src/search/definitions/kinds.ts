import type { Definition, DefinitionKind } from "../../model/definitions.ts";

const PROMINENCE: Readonly<Record<DefinitionKind, number>> = {
  class: 1,
  struct: 1,
  interface: 1,
  enum: 1,
  type: 0.95,
  table: 0.95,
  function: 0.9,
  module: 0.85,
  method: 0.8,
  macro: 0.75,
  constant: 0.7,
  target: 0.7,
  variable: 0.6,
  constructor: 0.55,
  namespace: 0.5,
  field: 0.45,
  label: 0.4,
};

/** From 0 to 1: how likely it is that someone who types a definition's name means this one. */
export const prominenceOf = ({ kind, isDeclaration }: Definition): number =>
  PROMINENCE[kind] * (isDeclaration ? 0.35 : 1);
