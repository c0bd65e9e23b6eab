import { DowseError } from "../../base/errors.ts";
import { masked, within } from "../../corpus/scopes.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import type { Scope } from "../../model/store.ts";
import { parseQuery } from "../../query/parser.ts";
import { type Choice, type Condition, type Filter, leavesOf } from "../../query/query.ts";
import { applyFilter, complaintsOf } from "../search/paths/filters.ts";

/** Refuses a text that is not made of filters on files. */
export function checkedFilters(filters: string): Condition {
  const { condition, settings } = parseQuery(filters);
  const [stray] = [
    ...leavesOf(condition).flatMap(({ leaf }) => (leaf.kind === "term" ? leaf.text : [])),
    ...Object.entries(settings).map(([name, value]) => `${name}:${value}`),
  ];
  if (stray === undefined) return condition;
  throw new DowseError("bad-query", `${stray} is not a filter on files`, {
    remedy: {
      command: "--where takes filters on files, as in 'path:src/ -is:test'",
      program: "where takes filters on files, as in path:src/ -is:test",
    },
  });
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
