// The plan of a ranked query: its tree of conditions, in which each term lists the lookups that it can match by.
//
// The evaluator runs exactly these lookups, and a cluster chooses repositories by the same ones. So a new way of matching
// is added to the planner alone. A new kind of lookup also needs a case in each switch over `Lookup`, which the compiler checks.

import { repositoryOfPath } from "../../corpus/rows.ts";
import { ANY_REPOSITORY, allOf, anyOf, type NearWord, type RepositoryFilter } from "../../model/repository-filter.ts";
import { type Condition, leavesOf, type Query, show, type Term } from "../../query/query.ts";
import type { Name } from "../symbols/name-lookup.ts";
import { Literal, type Needle } from "./matching/needle.ts";
import { pathsContaining, repositoryFilterOf } from "./paths/filters.ts";

/** One way to find where a term matches. One with `edits` runs with none for direct matches, and with all for typos. */
export type Lookup =
  | WholeWordLookup
  | PathWordLookup
  | SymbolLookup
  /** Words of the text that contain a name. */
  | { readonly kind: "part"; readonly needle: Literal }
  /** Lines of text, or paths, that contain a text or match a regex. */
  | { readonly kind: "lines" | "path"; readonly needle: Needle };

/** Whole words whose key is within some edits of this one. */
export interface WholeWordLookup extends NearWord {
  /** The terms that such a word stands for. All of them list this lookup. */
  readonly terms: readonly TermPlan[];
  readonly inContent: boolean;
  readonly inPaths: boolean;
}

/** Paths that contain `before`, a word whose key is within some edits of this one, and `after`. */
export interface PathWordLookup {
  readonly kind: "pathWord";
  readonly before: string;
  readonly key: string;
  readonly edits: number;
  readonly after: string;
}

export type SymbolLookup =
  /** Definitions whose names contain a text or match a regex. */
  | { readonly kind: "symbol"; readonly needle: Needle }
  /** Definitions whose names have this key: the same name in any style. */
  | { readonly kind: "symbolWord"; readonly key: string }
  /** Of those, the ones that `Type.method` names. A level below `minLevel` is no match, and none is above `maxLevel`. */
  | {
      readonly kind: "qualified";
      readonly key: string;
      readonly name: Name;
      readonly minLevel: number;
      readonly maxLevel: number;
    };

/** The parts of an `and` run in this order, cheapest first. Each looks only at the rows that the earlier ones left. */
export const Stage = { filter: 0, name: 1, excludedName: 2, literal: 3, shortName: 4, regex: 5 } as const;

export interface TermPlan extends Term {
  /** In the order in which they run. */
  readonly lookups: readonly Lookup[];
  readonly stage: number;
  readonly needle: Needle;
  /** Empty unless the term is a name. */
  readonly key: string;
  readonly isExcluded: boolean;
  readonly allowsStyles: boolean;
  /** How many of the edits in a word may fall within this term's own key. */
  readonly allowedEdits: number;
  /** A scrap of punctuation such as `=` or `0;` beside other text, which is on too many lines to say much about any. */
  readonly isMinor: boolean;
}

export type PlanNode = Condition<TermPlan>;

export interface QueryPlan extends Query {
  readonly condition: PlanNode;
  /** Whether terms are looked for in paths alone, as by `files`. */
  readonly isPathOnly: boolean;
}

export const termsOf = (node: PlanNode): TermPlan[] =>
  leavesOf(node).flatMap(({ leaf }) => (leaf.kind === "term" ? leaf : []));

export const hasTypos = (lookup: Lookup): boolean => "edits" in lookup && lookup.edits > 0;

function showLookup(lookup: Lookup): string {
  const edits = "edits" in lookup && lookup.edits > 0 ? `~${lookup.edits}` : "";
  switch (lookup.kind) {
    case "word":
      return `word${lookup.inContent ? "" : "-in-path"}${lookup.inPaths ? "" : "-in-text"}:${lookup.key}${edits}`;
    case "pathWord":
      return `path:${lookup.before}{${lookup.key}${edits}}${lookup.after}`;
    case "qualified":
      return `qualified:${lookup.name.qualifier}.${lookup.name.text}`;
    case "symbolWord":
      return `symbol-word:${lookup.key}`;
    default: {
      const { needle } = lookup;
      const text = needle instanceof Literal ? JSON.stringify(needle.text) : `/${needle.pattern.sources}/`;
      return `${lookup.kind}:${text}${needle.pattern.case === "sensitive" ? "!" : ""}`;
    }
  }
}

/** A plan's one text, with each term's lookups in brackets: `(and [word:parse~1 path:"parse" part:"parse"] lang:Go)`. */
export const showQueryPlan = ({ condition }: QueryPlan): string =>
  show(condition, ({ lookups }) => `[${lookups.map(showLookup).join(" ")}]`);

function filterOfNeedle(needle: Needle, inPaths: boolean): RepositoryFilter {
  if (needle instanceof Literal && needle.key !== "")
    return needle.isShortName ? ANY_REPOSITORY : { kind: "part", key: needle.key };
  return { kind: "plan", plan: needle.linePlan, inPaths };
}

function filterOfLookup(lookup: Lookup): RepositoryFilter {
  switch (lookup.kind) {
    case "word":
      return lookup;
    case "pathWord": {
      const { before, key, edits, after } = lookup;
      return allOf(...[before, after].filter(Boolean).map(pathsContaining), { kind: "word", key, edits });
    }
    case "qualified":
    case "symbolWord":
      return { kind: "word", key: lookup.key, edits: 0 };
    case "path": {
      const { needle } = lookup;
      const mayNameRepository = needle instanceof Literal && needle.text.includes("/");
      return anyOf(filterOfNeedle(needle, true), ...(mayNameRepository ? [repositoryOfPath(needle.text)] : []));
    }
    case "part":
    case "lines":
    case "symbol":
      return filterOfNeedle(lookup.needle, false);
  }
}

/**
 * How a short name is looked up depends on how many rows are left by then, and that shows in the ranking. So neither it nor
 * a later stage may rule out a repository beforehand.
 */
function partsThatPrune(parts: readonly PlanNode[]): readonly PlanNode[] {
  if (!parts.flatMap(termsOf).some(({ stage }) => stage === Stage.shortName)) return parts;
  return parts.filter((part) => termsOf(part).every(({ stage }) => stage < Stage.shortName));
}

/** The repositories in which a plan can match. */
export function repositoriesFor(node: PlanNode): RepositoryFilter {
  switch (node.kind) {
    case "term": {
      const filters = node.lookups.map(filterOfLookup);
      return filters.includes(ANY_REPOSITORY) ? ANY_REPOSITORY : anyOf(...filters);
    }
    case "filter":
      return repositoryFilterOf(node, false);
    case "not":
      return node.of.kind === "filter" ? repositoryFilterOf(node.of, true) : ANY_REPOSITORY;
    case "anywhere":
      return repositoriesFor(node.of);
    case "or":
      return anyOf(...node.of.map(repositoriesFor));
    case "and":
      return allOf(...partsThatPrune(node.of).map(repositoriesFor));
  }
}
