// The files and directories that a match or a rewrite applies to: those given by name, and the `files` and `ignores` of rules.

import { resolve } from "node:path";
import { DowseError, reasonOf } from "../../base/errors.ts";
import { pathInside } from "../../base/platform.ts";
import { masked, within } from "../../corpus/scopes.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Scope } from "../../model/store.ts";
import { realPath } from "../../sources/entries.ts";
import { tokensOf } from "../../sources/glob.ts";
import { type GlobToken, matcherOfTokens } from "../../sources/rules/glob-set.ts";
import { refuseVcsPath } from "../../sources/vcs.ts";
import type { Glob, Rule } from "../../syntax/structural/types.ts";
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

export type RulePaths = Pick<Rule, "files" | "ignores">;

function crossingSlashes(token: GlobToken): GlobToken {
  if (token.kind === "either")
    return { ...token, branches: token.branches.map((branch) => branch.map(crossingSlashes)) };
  return token.kind === "star" ? { kind: "anything" } : token;
}

/** ast-grep holds a glob against the whole path, and lets `*` cross slashes. */
function matcherOf({ glob, caseInsensitive }: Glob): (path: string) => boolean {
  return matcherOfTokens(tokensOf(glob.replace(/^\.\//, ""), { ignoreCase: caseInsensitive }).map(crossingSlashes));
}

const matchers = new WeakMap<Glob, (path: string) => boolean>();

function matchesAny(globs: readonly Glob[], path: string): boolean {
  return globs.some((glob) => {
    if (!matchers.has(glob)) matchers.set(glob, matcherOf(glob));
    return matchers.get(glob)?.(path);
  });
}

/** The path is relative to the root of the work tree or repository. */
export const appliesTo = ({ files, ignores = [] }: RulePaths, path: string): boolean =>
  !matchesAny(ignores, path) && (!files || matchesAny(files, path));
