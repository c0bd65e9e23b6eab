// Which rows a rewrite is for.

import { existsSync } from "node:fs";
import { pathFrom } from "../../../base/platform.ts";
import { omissionsOf, rowAt } from "../../../corpus/rows.ts";
import { includes, masked, rowsOfScope } from "../../../corpus/scopes.ts";
import type { Corpus } from "../../../model/corpus.ts";
import { languageNamed } from "../../../model/languages.ts";
import type { Omission } from "../../../model/page.ts";
import { realPath } from "../../../sources/entries.ts";
import { isWithin, rangeOfPath } from "../../../text/paths.ts";
import { scopeAt, targetOf } from "../../match/paths.ts";
import { scopeWhere } from "../../scoping.ts";
import type { Change, RewriteOptions } from "../types.ts";
import type { Search } from "./candidates.ts";
import { protectionOf } from "./protection.ts";

/** A structural pattern takes its language itself. */
export function filtersOf({ mode = "structural" }: Change, { where = "", lang }: RewriteOptions): string {
  if (lang === undefined || mode === "structural") return where;
  // A name that changed in sources and not in their headers would break the build.
  const filter = languageNamed(lang) === "C++" ? "(lang:cpp OR filename:*.h)" : `lang:${JSON.stringify(lang)}`;
  return `${where.trim() && `(${where}) `}${filter}`;
}

/** The files that a rewrite is for, and what becomes of each. `spared` is a directory that is never rewritten. */
export function targetsOf(
  corpus: Corpus,
  change: Change,
  options: RewriteOptions,
  spared: string | undefined,
): Pick<Search, "scope" | "protectionOf"> {
  const filters = filtersOf(change, options);
  // A header can make a file generated, and is not known until the file is read.
  const hasHeaders = /\bis:generated\b/i.test(filters);
  const plain = scopeWhere(corpus, filters, hasHeaders ? {} : options);
  const marked = hasHeaders ? scopeWhere(corpus, filters, options, "generated") : plain;
  const { paths } = corpus.snapshot.rows;
  const mask = new Uint8Array(paths.length);
  for (const scope of new Set([plain, marked])) for (const row of rowsOfScope(scope)) mask[row] = 1;
  if (spared && existsSync(spared)) {
    const { start, end } = rangeOfPath(paths, pathFrom(corpus.root, realPath(spared)));
    mask.fill(0, start, end);
  }
  return {
    scope: scopeAt(corpus, masked(corpus.scope, mask), options.paths),
    protectionOf: protectionOf(corpus, [plain, marked], filters, options.paths),
  };
}

/** What the index lacks, less what lies outside the rewrite. A path without a row may hold any file that a filter asks for. */
export function omissionsIn(
  { corpus, scope }: Pick<Search, "corpus" | "scope">,
  typed: readonly string[] = [],
): Omission[] {
  const targets = typed.map((path) => targetOf(corpus, path));
  return omissionsOf(corpus).filter((omission) => {
    const path = omission.path === "." ? corpus.prefix.slice(0, -1) : corpus.prefix + omission.path;
    const row = rowAt(corpus, path);
    if (row >= 0) return includes(scope, row);
    return targets.length === 0 || targets.some((target) => isWithin(path, target) || isWithin(target, path));
  });
}
