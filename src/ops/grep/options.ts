// The options of the library's `grep`, and the pattern and the walk that they ask for.

import type { BranchOptions } from "../../corpus/branches.ts";
import type { Omission } from "../../model/page.ts";
import type { Pattern } from "../../model/pattern.ts";
import type { WalkOptions } from "../../sources/options.ts";

/** But for `branches`, each has the meaning of ripgrep's flag of that name. */
export interface GrepOptions extends BranchOptions {
  readonly ignoreCase?: boolean;
  readonly smartCase?: boolean;
  readonly fixedStrings?: boolean;
  readonly word?: boolean;
  /** As in `.gitignore`, but a glob includes, and excludes only after `!`. */
  readonly globs?: readonly string[];
  readonly types?: readonly string[];
  readonly hidden?: boolean;
  readonly signal?: AbortSignal;
  /** Called for each file or directory that could not be read. */
  readonly onOmission?: (omission: Omission) => void;
}

export function patternOf(source: string, { ignoreCase, smartCase, fixedStrings, word }: GrepOptions): Pattern {
  const letterCase = ignoreCase ? "insensitive" : smartCase ? "smart" : "sensitive";
  return { sources: [source], fixedStrings, case: letterCase, boundary: word ? "word" : undefined };
}

export function walkOptionsOf({ hidden, globs, types }: GrepOptions, cwd: string): WalkOptions {
  return {
    cwd,
    hidden,
    globs: globs?.map((glob) => ({ glob })),
    types: types?.map((value) => ({ kind: "select", value })),
  };
}
