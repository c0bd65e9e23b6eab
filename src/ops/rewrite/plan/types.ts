// What a thread that plans files is sent and returns, and the plan of a whole rewrite.
import type { Audience } from "../../../base/errors.ts";
import type { Job } from "../../../base/pool/task.ts";
import type { Omission } from "../../../model/page.ts";
import type { LeftMatches } from "../../../model/preview.ts";
import type { JournalEntry } from "../disk/journal.ts";
import type { ByteString, EditorResult, RenameConflict } from "../edits/edit.ts";
import type { EditSpec } from "../edits/editor.ts";
import type { Protection } from "./scope.ts";

export interface PlanJob extends Job {
  readonly spec: EditSpec;
  /** The directory that the paths of rows are relative to. */
  readonly root: string;
  readonly untilStable: boolean;
  readonly checksSyntax: boolean;
  readonly audience: Audience | undefined;
  /** What to produce for each file: a journal entry, a diff of its bytes, or a diff that shows UTF-16 as text. */
  readonly outputKind: "entry" | "diff" | "readable diff";
}

/** A file that may match. */
export interface CandidateFile {
  readonly row: number;
  /** Relative to the indexed tree or the repository, as the `files` of rules are. */
  readonly path: string;
  /** Relative to the root of the work tree or repository. */
  readonly name: string;
  readonly protection: Protection;
  /** For a file that is not read from the disk: its stored text, and whether that is known to equal the file's bytes. */
  readonly stored?: { readonly text: Uint8Array; readonly isExact: boolean; readonly hasNuls: boolean };
  /** The editor's first pass, if the structural search has made it already, and the hash of the text that it ran on. */
  readonly found?: EditorResult & { readonly hash: string };
}

/** The plan for one file that matches. */
export type FilePlan = Pick<CandidateFile, "row"> & {
  readonly left?: readonly Omit<LeftMatches, "path">[];
  readonly refusedEdits?: readonly Omit<Omission, "path">[];
} & (
    | { readonly isUnchanged: true }
    | { readonly conflict: RenameConflict }
    | { readonly refusal: string }
    | { readonly omission: string }
    | {
        /** How many replacements each rule or spelling makes. */
        readonly counts: ReadonlyMap<string, number>;
        readonly skippedLines: readonly number[];
        /** Set if other paths lead to the same file. */
        readonly links?: { readonly inode: string; readonly count: number };
        readonly output: ByteString | JournalEntry;
      }
  );

export type FilePlanWithPath = FilePlan &
  Pick<CandidateFile, "name"> & {
    /** Relative to the directory. Of a named repository's file, it starts with `repo`. */
    readonly path: string;
    readonly repo: string | undefined;
  };

/** The plan of a whole rewrite. Its file plans are made as they are read. */
export interface RewritePlan {
  readonly description: string;
  /** For a rename: what each spelling becomes. */
  readonly spellings: ReadonlyMap<string, string> | undefined;
  /** This and `left` grow as `plans` is read. */
  readonly omissions: Omission[];
  readonly left: LeftMatches[];
  readonly plans: AsyncIterable<FilePlanWithPath> | Iterable<FilePlanWithPath>;
}

export interface PlanInput {
  readonly job: PlanJob;
  readonly files: readonly CandidateFile[];
  /** Says whether an edit is wanted. An input that has it stays on the calling thread. */
  readonly confirm?: (file: CandidateFile, hunk: ByteString, key: string) => Promise<boolean>;
}
