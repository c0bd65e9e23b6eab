// The one order of definitions, for `def`, the web page and editors alike.

import { dirname } from "node:path/posix";
import type { LocatedDefinition } from "../../corpus/outlines.ts";
import { remotenessOf } from "../../corpus/rows.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Definition, DefinitionKind } from "../../model/definitions.ts";
import { languageOf } from "../../model/languages.ts";
import { compareRanks } from "../page.ts";
import { pathTableOf } from "../search/paths/path-table.ts";
import { traitsOfContent } from "../search/paths/traits.ts";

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

/** 1 for a test, or a vendored, generated or minified file. */
export function demotionOf(corpus: Corpus, row: number): number {
  return Number((pathTableOf(corpus).traits.at(row) | traitsOfContent(corpus.snapshot.rows, row)) !== 0);
}

export interface FromOptions {
  /** The file in which the name was met, by its path as answers show it. Files near it come first. */
  readonly from?: string;
}

/**
 * Gives the numbers by which files are ordered, the lower first. Tests and the like come late. With `from`, that file is
 * first, then its repository, then its language; and among files that are otherwise alike, those of its directory.
 */
export function fileRankerOf(corpus: Corpus, { from }: FromOptions): (row: number) => number[] {
  if (from === undefined) return (row) => [demotionOf(corpus, row)];
  const table = pathTableOf(corpus);
  const named = corpus.showsNames ? corpus.repositories.findLast(({ name }) => from.startsWith(`${name}/`)) : undefined;
  const path = named ? from.slice(named.name.length + 1) : from;
  const [language, directory] = [languageOf(path), dirname(path)];
  return (row) => {
    const isInRepository = named ? corpus.repositoryOf(row).id === named.id : corpus.repositories.length === 1;
    return [
      Number(!isInRepository || table.pathOf(row) !== path),
      Number(!isInRepository),
      Number(table.language.at(row) !== language),
      demotionOf(corpus, row),
      Number(!isInRepository || table.directory.at(row) !== directory),
    ];
  };
}

interface OrderOptions<One> extends FromOptions {
  /** How far a definition's name is from what was typed. It counts before all else. */
  readonly distanceOf?: (one: One) => number;
  /** Decides between definitions that differ only in their place. */
  readonly tieBreakerOf?: (one: One) => number;
}

/** The likeliest first. From a given file, one wants to see a definition however near a mere declaration is. */
export function orderDefinitions<One extends LocatedDefinition>(
  corpus: Corpus,
  found: readonly One[],
  { from, distanceOf, tieBreakerOf }: OrderOptions<One>,
): One[] {
  const rankOfFile = fileRankerOf(corpus, { from });
  const rankOf = (one: One): number[] => [
    distanceOf?.(one) ?? 0,
    Number(from !== undefined && one.definition.isDeclaration),
    ...rankOfFile(one.row),
    -prominenceOf(one.definition),
    tieBreakerOf?.(one) ?? 0,
    remotenessOf(corpus.repositoryOf(one.row)),
    one.row,
    one.definition.line,
  ];
  return found
    .map((one) => ({ one, rank: rankOf(one) }))
    .sort((a, b) => compareRanks(a.rank, b.rank))
    .map(({ one }) => one);
}
