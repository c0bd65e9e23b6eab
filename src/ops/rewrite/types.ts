// What the library's `rewrite` and `undoRewrite` take and give.

import type { CallOptions } from "../../model/corpus.ts";
import type { Omission } from "../../model/page.ts";
import type { LeftMatches } from "../../model/preview.ts";

interface Replacement {
  readonly pattern: string;
  readonly replacement: string;
}

/** What to replace, and by what. */
export type Change =
  | (Replacement & {
      /** The default: a pattern as `match` takes it, and a template that may use its variables. */
      readonly mode?: "structural";
    })
  | (Replacement & {
      /** A regex and a replacement in ripgrep's syntax. */
      readonly mode: "regex";
      readonly ignoreCase?: boolean;
      /** Matches may span lines. */
      readonly multiline?: boolean;
    })
  | (Replacement & {
      /** Exactly this whole word, by plain text. */
      readonly mode: "word";
    })
  | (Replacement & {
      /** Every spelling of a name, in code and comments, by the same spelling of another. */
      readonly mode: "rename";
      /** Spellings to leave as they are. */
      readonly except?: readonly string[];
      /** Also changes strings, data and prose. */
      readonly everywhere?: boolean;
      /** Goes on where two names of a file become one. Otherwise that refuses the whole rename. */
      readonly allowMerge?: boolean;
    })
  | {
      /** The fixes of rules, given as the text of a file in ast-grep's YAML. */
      readonly mode: "rules";
      readonly rules: string;
      /** What messages call that file. */
      readonly path?: string;
    };

/** One edit, to be confirmed. */
export interface Proposal {
  readonly path: string;
  /** The hunk of this edit alone, as text to read. */
  readonly hunk: string;
}

export interface RewriteOptions extends CallOptions {
  /** Changes only files of this language. */
  readonly lang?: string;
  /** Changes only files that pass these filters of a query, such as `path:src/ -is:test`. */
  readonly where?: string;
  /** Changes only these files and directories, given relative to the directory. */
  readonly paths?: readonly string[];
  /** Changes each file again and again, until nothing in it matches. */
  readonly untilStable?: boolean;
  /** False lets edits through that add a syntax error. */
  readonly checkSyntax?: boolean;
  /** Changes the files. Otherwise there is only a diff. */
  readonly write?: boolean;
  /** Asked for each edit. "stop" declines this one and all that follow. */
  readonly confirm?: (proposal: Proposal) => Promise<boolean | "stop">;
  /** Takes each file's diff as it is made. The report then holds none, and memory stays small. */
  readonly onDiff?: (diff: Buffer, file: ChangedFile) => void | Promise<void>;
  /** Diffs show the text of UTF-16 files, for reading. By default they hold the bytes, for `git apply`. */
  readonly readable?: boolean;
  /** @internal With `write`: takes the plans for another process to write, and ends the call. */
  readonly handOver?: (plans: Uint8Array | undefined) => never;
  /** @internal What another process has handed over for the same change. */
  readonly handedOver?: Uint8Array;
}

export interface ChangedFile {
  /** Set for a file of a named repository. */
  readonly repo?: string;
  /** Relative to the directory, or to the named repository. */
  readonly path: string;
  readonly edits: number;
}

/** How often a rule's fix, or a name's spelling, was applied. */
export interface Tally {
  readonly name: string;
  /** What a spelling becomes. */
  readonly becomes?: string;
  readonly edits: number;
  readonly files: number;
}

/** A match that lies in another, and so was not replaced. */
export interface SkippedMatch {
  readonly path: string;
  readonly line: number;
}

export interface RewriteReport {
  readonly written: boolean;
  /** Those that were changed, or would be. */
  readonly files: readonly ChangedFile[];
  readonly edits: number;
  /** By rule, or by spelling. */
  readonly tallies: readonly Tally[];
  readonly skipped: readonly SkippedMatch[];
  /** Files that match but are left as they are, each with the reason. With a `line` it is only one edit. */
  readonly refused: readonly Omission[];
  /** Matches that stay on purpose: in lock, vendored and generated files, and outside the code that a rename changes. */
  readonly left: readonly LeftMatches[];
  /** What could not be searched. With a `line` it is code that holds a structural pattern's words, and was not parsed. */
  readonly omissions: readonly Omission[];
  /** Absent with `write`, `onDiff` or `all`. */
  readonly diff?: Buffer;
  /** With `all`: a diff by the name of each repository that would change. Absent with `onDiff`. */
  readonly patches?: Readonly<Record<string, Buffer>>;
}

export interface UndoOptions extends CallOptions {
  /** Drops the record of the last rewrite and changes no file, so that the one before comes next. */
  readonly forget?: boolean;
}

export interface UndoReport {
  /** The rewrite in a few words. Absent if it was stopped before it had recorded anything. */
  readonly description?: string;
  /** Those that were restored. */
  readonly files: readonly ChangedFile[];
  /** Those that were not, each with the reason. They stay on record, and the next undo tries them again. */
  readonly refused: readonly Omission[];
}
