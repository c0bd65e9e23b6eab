import { readFileSync } from "node:fs";
import { TYPINGS } from "./ranking.ts";
import type { GrepQuery, Samples } from "./samples.ts";

const NAMES = 60;

export interface Queries {
  readonly searches: readonly string[];
  readonly greps: readonly GrepQuery[];
}

function rowsOf(path: string): Record<string, string | undefined>[] {
  const [head, ...rows] = readFileSync(path, "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split("\t"));
  return rows.map((cells) => Object.fromEntries(head.map((name, i) => [name, cells[i]])));
}

/**
 * Reads files of tab-separated values: searches from a column `query`, and regexes from a column `pattern`, in any case
 * where the column `case` says `any`. What no file gives is drawn from the tree.
 */
export function queriesOf(samples: Samples, paths: readonly string[]): Queries {
  const rows = paths.flatMap(rowsOf);
  const searches = rows.flatMap(({ query }) => query ?? []);
  const greps = rows.flatMap((row) => (row.pattern ? { pattern: row.pattern, ignoreCase: row.case === "any" } : []));
  const drawn = (): string[] => {
    const { names } = samples;
    return Object.values(TYPINGS).flatMap((type) => Array.from({ length: NAMES }, () => type(samples.pick(names))));
  };
  return {
    searches: searches.length > 0 ? searches : drawn(),
    greps: greps.length > 0 ? greps : samples.grepQueries(),
  };
}
