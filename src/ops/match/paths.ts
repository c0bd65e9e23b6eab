// The files and directories that a match or a rewrite is given by name.
import { resolve } from "node:path";
import { DowseError, reasonOf } from "../../base/errors.ts";
import { pathInside } from "../../base/platform.ts";
import { masked, within } from "../../corpus/scopes.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Scope } from "../../model/store.ts";
import { realPath } from "../../sources/entries.ts";
import { refuseVcsPath } from "../../sources/vcs.ts";
import { rangeOfPath } from "../../text/paths.ts";

/** The named repositories are not on this disk. */
export function refusePaths(flag: "--all" | "--server", paths: readonly string[] | undefined): void {
  if (paths?.length)
    throw new DowseError("bad-argument", `${flag} takes no paths; narrow it with --where 'repo:NAME path:DIR/'`);
}

/** Where a path leads, from the root of the corpus. A symbolic link stands for what it points to. */
export function targetOf(corpus: Corpus, typed: string): string {
  let real: string;
  try {
    real = realPath(resolve(corpus.root, corpus.prefix, typed));
  } catch (cause) {
    throw new DowseError("not-found", `cannot open ${typed}: ${reasonOf(cause)}`, { cause });
  }
  refuseVcsPath(real, typed);
  const path = pathInside(corpus.root, real);
  if (path === undefined || !`${path}/`.startsWith(corpus.prefix))
    throw new DowseError(
      "bad-argument",
      `${typed} leads out of the directory, to ${real}; name a directory that holds it with --dir`,
    );
  return path;
}

function rowsAt(corpus: Corpus, typed: string): Scope {
  const rows = rangeOfPath(corpus.snapshot.rows.paths, targetOf(corpus, typed));
  if (rows.start === rows.end)
    throw new DowseError("bad-argument", `${typed} holds no file that is searched: it is ignored, hidden or empty`);
  return rows;
}

/** The rows of a scope that any of the paths leads to, or all if there is none. */
export function scopeAt(corpus: Corpus, scope: Scope, paths: readonly string[] = []): Scope {
  if (paths.length === 0) return scope;
  const chosen = new Uint8Array(corpus.snapshot.rows.paths.length);
  for (const { start, end } of paths.map((path) => rowsAt(corpus, path))) chosen.fill(1, start, end);
  return masked(scope, within(scope, chosen));
}
