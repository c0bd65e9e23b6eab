// The `files` and `ignores` of rules.

import { tokensOf } from "../../sources/glob.ts";
import type { GlobToken } from "../../sources/rules/glob-set.ts";
import { matcherOfTokens } from "../../sources/rules/glob-set.ts";
import type { Glob, Rule } from "../../syntax/structural/types.ts";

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
