// Which rows a rewrite is for.
import { existsSync } from "node:fs";
import { languageNamed } from "../../model/languages.ts";
import type { Scope } from "../../model/store.ts";
import type { View } from "../../model/view.ts";
import { pathFrom } from "../../platform/slashes.ts";
import { masked, within } from "../../search/scopes.ts";
import { scopeAt } from "../../search/structural/paths.ts";
import { scopeWhere } from "../../search/structural/where.ts";
import { realPath } from "../../sources/entries.ts";
import { rangeOfPath } from "../../text/paths.ts";
import type { Change, RewriteOptions } from "../types.ts";

/** A structural pattern takes its language itself. */
export function filtersOf({ mode = "structural" }: Change, { where = "", lang }: RewriteOptions): string {
  if (lang === undefined || mode === "structural") return where;
  // A name that changed in sources and not in their headers would break the build.
  const filter = languageNamed(lang) === "C++" ? "(lang:cpp OR filename:*.h)" : `lang:${JSON.stringify(lang)}`;
  return `${where.trim() && `(${where}) `}${filter}`;
}

/** `spared` is a directory that is never rewritten, should it lie in the tree. */
export function scopeOf(view: View, change: Change, options: RewriteOptions, spared: string | undefined): Scope {
  const scope = scopeAt(view, scopeWhere(view, filtersOf(change, options), options), options.paths);
  if (!spared || !existsSync(spared)) return scope;
  const { paths } = view.snapshot.rows;
  const { start, end } = rangeOfPath(paths, pathFrom(view.root, realPath(spared)));
  return masked(scope, within(scope, new Uint8Array(paths.length).fill(1).fill(0, start, end)));
}
