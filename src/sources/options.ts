import type { TypeChange } from "./rules/file-types.ts";

/** The switches that decide which ignore files count. Each is ripgrep's flag of the same name. */
export interface IgnoreOptions {
  /** The absolute directory that typed paths, globs and `ignoreFiles` are relative to. */
  readonly cwd: string;
  readonly noIgnoreDot?: boolean;
  readonly noIgnoreVcs?: boolean;
  readonly noIgnoreExclude?: boolean;
  readonly noIgnoreGlobal?: boolean;
  readonly noIgnoreParent?: boolean;
  readonly noIgnoreFiles?: boolean;
  readonly noRequireGit?: boolean;
  readonly ignoreFiles?: readonly string[];
  readonly ignoreFileCaseInsensitive?: boolean;
}

/** All of ripgrep's switches that choose files. */
export interface WalkOptions extends IgnoreOptions {
  readonly hidden?: boolean;
  readonly follow?: boolean;
  readonly maxDepth?: number;
  readonly maxFilesize?: number;
  readonly oneFileSystem?: boolean;
  /** A later glob beats an earlier one. ripgrep puts every `--iglob` after every `--glob`. */
  readonly globs?: readonly { readonly glob: string; readonly ignoreCase?: boolean }[];
  readonly types?: readonly TypeChange[];
}

export interface WalkProblem {
  /** An "entry" could not be searched. A bad "ignore-file" loses no file, and `--no-ignore-messages` silences it. */
  readonly kind: "entry" | "ignore-file";
  /** As it is to be shown: an entry's starts with the path that was typed. */
  readonly path: string;
  readonly reason: string;
}

export type OnProblem = (problem: WalkProblem) => void;
