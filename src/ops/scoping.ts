// The filters and branches that narrow a corpus, in the same way for every operation.

import { DowseError, type Remedy } from "../base/errors.ts";
import { onBranches, type ScopeOptions } from "../corpus/branches.ts";
import { masked, within } from "../corpus/scopes.ts";
import type { CallOptions, Corpus } from "../model/corpus.ts";
import type { RepositoryFilter } from "../model/repository-filter.ts";
import type { Scope } from "../model/store.ts";
import { parseQuery } from "../query/parser.ts";
import { type Choice, type Condition, type Filter, leavesOf } from "../query/query.ts";
import { FIELDS } from "../query/tokens.ts";
import { complaintsOf } from "./search/paths/filter-hints.ts";
import { applyFilter, withBranchesAsked } from "./search/paths/filters.ts";
import { repositoriesFor } from "./search/plan.ts";
import { planQuery } from "./search/planner.ts";

const WHERE_TAKES: Remedy = {
  command: "--where takes filters on files, as in 'path:src/ -is:test'",
  program: "where takes filters on files, as in path:src/ -is:test",
};
const ONE_NAME = "give one name, and then only such filters as path:src/ or -is:test";

/** Refuses a text that is not made of filters on files. */
export function checkedFilters(filters: string, remedy = WHERE_TAKES): Condition {
  const { condition, settings } = parseQuery(filters);
  const [stray] = [
    ...leavesOf(condition).flatMap(({ leaf }) => (leaf.kind === "term" ? leaf.text : [])),
    ...Object.entries(settings).map(([name, value]) => `${name}:${value}`),
  ];
  if (stray === undefined) return condition;
  throw new DowseError("bad-query", `${stray} is not a filter on files`, { remedy });
}

/**
 * The rows of a corpus that pass filters such as `path:src/ -is:test`. `onNotice` hears of a filter that no file passes.
 * `assumed` is a value of `is:` that every file is taken to have.
 */
export function scopeWhere(
  corpus: Corpus,
  filters: string | undefined,
  { onNotice, audience }: CallOptions = {},
  assumed?: Choice<"is">,
): Scope {
  const { scope } = corpus;
  if (!filters?.trim()) return scope;
  const passing = (condition: Condition): Uint8Array => {
    if (condition.kind === "not") return passing(condition.of).map((level) => Number(level === 0));
    if (condition.kind === "filter" && condition.field === "is" && condition.value === assumed)
      return new Uint8Array(scope.end).fill(1);
    if (condition.kind !== "and" && condition.kind !== "or") {
      const levels = applyFilter(condition as Filter, corpus);
      for (const complaint of complaintsOf(condition as Filter, corpus, levels, audience)) onNotice?.(complaint);
      return levels;
    }
    const parts = condition.of.map(passing);
    const test = condition.kind === "and" ? "every" : "some";
    return new Uint8Array(scope.end).map((_, row) => Number(parts[test]((levels) => levels[row] !== 0)));
  };
  return masked(scope, within(scope, passing(checkedFilters(filters))));
}

/** The repositories that may have rows which pass such filters. */
export const repositoriesWhere = (filters: string): RepositoryFilter =>
  repositoriesFor(planQuery({ condition: checkedFilters(filters), settings: {}, text: "" }).condition);

/** The start of a filter, perhaps excluded or in parentheses. */
const FILTER = /^[-(]*([a-z]+):[^\s:]/;
const WORD = /(?:"(?:[^"\\]|\\.)*"|\S)+/g;

/** Separates a name from the filters that were typed with it, and joins those to `others`. */
export function withoutFilters(typed: string, others = ""): { rest: string; where: string } {
  const words = typed.match(WORD) ?? [];
  const isFilter = (word: string): boolean => FIELDS.has(FILTER.exec(word)?.[1] ?? "");
  const ofName = words.filter((word) => !isFilter(word) && !/^(?:AND|OR|NOT)$/.test(word));
  // A target of make, or a label, may itself look like a filter.
  if (ofName.length === 0 || !words.some(isFilter)) return { rest: typed, where: others };
  const own = words.filter((word) => !ofName.includes(word)).join(" ");
  checkedFilters(own, { command: ONE_NAME, program: ONE_NAME });
  return { rest: ofName.join(" "), where: others.trim() ? `(${own}) (${others})` : own };
}

/** The corpus with only the rows that are on the chosen branches and pass the filters. */
export function scoped(given: Corpus, options: ScopeOptions & CallOptions): Corpus {
  const { where = "", branches } = options;
  const corpus = onBranches(withBranchesAsked(given, checkedFilters(where)), options);
  const scope = scopeWhere(corpus, where, options);
  // A query's own `branch:` widens the search to `everyRef`, which must not undo these. Its range is that of the path tables.
  const isWidest = branches?.length || corpus.scope === corpus.everyRef;
  const everyRef = isWidest ? scope : scopeWhere({ ...corpus, scope: corpus.everyRef }, where);
  const mask = within(everyRef, new Uint8Array(corpus.everyRef.end).fill(1));
  return { ...corpus, scope, everyRef: { ...corpus.everyRef, mask } };
}
