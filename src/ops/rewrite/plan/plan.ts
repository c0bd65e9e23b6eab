// What goes to a thread that plans files, and what comes back.

import type { Audience } from "../../../base/errors.ts";
import type { Job } from "../../../base/pool/job.ts";
import type { Omission } from "../../../model/page.ts";
import type { LeftMatches } from "../../../model/preview.ts";
import type { Entry } from "../disk/entry.ts";
import type { ByteString } from "../edits/edit.ts";
import type { Conflict, Findings } from "../edits/editor.ts";
import type { Recipe } from "../edits/recipe.ts";
import type { Protection } from "./protection.ts";

export interface PlanJob extends Job {
  readonly recipe: Recipe;
  /** What the paths of rows are relative to. */
  readonly root: string;
  readonly untilStable: boolean;
  readonly checksSyntax: boolean;
  readonly audience: Audience | undefined;
  /** An entry of the journal, or a diff of either kind. */
  readonly makes: "entry" | "diff" | "readable diff";
}

/** A file that may match. */
export interface Candidate {
  readonly row: number;
  /** Relative to the indexed tree or the repository, as the `files` of rules are. */
  readonly path: string;
  /** Relative to the root of the work tree or repository. */
  readonly name: string;
  readonly protection: Protection;
  /** For a file that is not read from the disk: its stored text, and whether that is known to be its very bytes. */
  readonly stored?: { readonly text: Uint8Array; readonly isExact: boolean; readonly hasNuls: boolean };
  /** The first pass, if it has been made already, and the hash of the text that it was made on. */
  readonly found?: Findings & { readonly hash: string };
}

/** What is to become of a file that matches. */
export type FilePlan = Pick<Candidate, "row"> & {
  readonly left?: readonly Omit<LeftMatches, "path">[];
  readonly refusedEdits?: readonly Omit<Omission, "path">[];
} & (
    | { readonly isUnchanged: true }
    | { readonly conflict: Conflict }
    | { readonly refusal: string }
    | { readonly omission: string }
    | {
        /** How many replacements each rule or spelling makes. */
        readonly counts: ReadonlyMap<string, number>;
        readonly skippedLines: readonly number[];
        /** Set if other paths lead to the same file. */
        readonly links?: { readonly inode: string; readonly count: number };
        readonly made: ByteString | Entry;
      }
  );

export type NamedPlan = FilePlan &
  Pick<Candidate, "name"> & {
    /** Relative to the directory. Of a named repository's file, it starts with `repo`. */
    readonly path: string;
    readonly repo: string | undefined;
  };

/** A whole rewrite. */
export interface Planned {
  readonly description: string;
  /** Of a renaming: what each spelling becomes. */
  readonly spellings: ReadonlyMap<string, string> | undefined;
  /** It grows as the plans are read. */
  readonly omissions: Omission[];
  /** So does this. */
  readonly left: LeftMatches[];
  readonly plans: AsyncIterable<NamedPlan> | Iterable<NamedPlan>;
}

export interface PlanInput {
  readonly job: PlanJob;
  readonly files: readonly Candidate[];
  /** Says whether an edit is wanted. An input that has it stays on the calling thread. */
  readonly confirm?: (file: Candidate, hunk: ByteString, key: string) => Promise<boolean>;
}
