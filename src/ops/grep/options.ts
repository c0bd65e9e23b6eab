// What the library's `grep` takes and gives, and the pattern and the walk that its options ask for.
import type { ScopeOptions } from "../../corpus/branches.ts";
import type { Omission } from "../../model/page.ts";
import type { Pattern } from "../../model/pattern.ts";
import type { WalkOptions } from "../../sources/options.ts";

/** But for `where` and `branches`, each has the meaning of ripgrep's flag of that name. */
export interface GrepOptions extends ScopeOptions {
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

export interface GrepLine {
  /** From 1. */
  readonly line: number;
  /** Without its line end. */
  readonly text: string;
}

export interface GrepFile {
  /** With `all`: the name of its repository. */
  readonly repo?: string;
  /** Relative to the directory searched, or to that repository. */
  readonly path: string;
  /** If branches were chosen: all branches and tags that have this content at this path. */
  readonly branches?: readonly string[];
  readonly lines: GrepLine[];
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
