// Which rows a rewrite is for.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { DowseError, reasonOf } from "../../model/errors.ts";
import { languageNamed } from "../../model/languages.ts";
import type { Scope } from "../../model/store.ts";
import type { View } from "../../model/view.ts";
import { pathFrom, pathInside } from "../../platform/slashes.ts";
import { masked, within } from "../../search/scopes.ts";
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

/** The rows that a path leads to. A symbolic link stands for what it points to. */
function rowsAt(view: View, typed: string): Scope {
  let real: string;
  try {
    real = realPath(resolve(view.root, view.prefix, typed));
  } catch (cause) {
    throw new DowseError("not-found", `cannot open ${typed}: ${reasonOf(cause)}`, { cause });
  }
  const path = pathInside(view.root, real);
  if (path === undefined || !`${path}/`.startsWith(view.prefix))
    throw new DowseError(
      "bad-argument",
      `${typed} leads out of the directory, to ${real}; name a directory that holds it with --dir`,
    );
  const rows = rangeOfPath(view.snapshot.rows.paths, path);
  if (rows.start === rows.end)
    throw new DowseError("bad-argument", `${typed} holds no file that is searched: it is ignored, hidden or empty`);
  return rows;
}

/** `spared` is a directory that is never rewritten, should it lie in the tree. */
export function scopeOf(view: View, change: Change, options: RewriteOptions, spared: string | undefined): Scope {
  const scope = scopeWhere(view, filtersOf(change, options), options);
  const { paths } = view.snapshot.rows;
  const chosen = new Uint8Array(paths.length);
  const ranges = options.paths?.length ? options.paths.map((path) => rowsAt(view, path)) : [scope];
  for (const { start, end } of ranges) chosen.fill(1, start, end);
  if (spared && existsSync(spared)) {
    const { start, end } = rangeOfPath(paths, pathFrom(view.root, realPath(spared)));
    chosen.fill(0, start, end);
  }
  return masked(scope, within(scope, chosen));
}
