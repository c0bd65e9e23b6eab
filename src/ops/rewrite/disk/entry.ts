import { type ByteString, type Splice, spliced } from "../edits/edit.ts";
import { hashOf } from "../edits/passes.ts";

/** One file's change, which can be made in either direction. */
export interface Entry {
  /** Relative to the work tree's root. Several are hard links to one file. */
  readonly paths: readonly string[];
  /** The SHA-256 of all its bytes, before and after. */
  readonly hashes: readonly [string, string];
  /** How many replacements went into it. */
  readonly count: number;
  /** Each is an offset in the file as it was before, the bytes there, and those that take their place. */
  readonly edits: readonly (readonly [number, ByteString, ByteString])[];
}

export const Side = { before: 0, after: 1 } as const;
export type Side = (typeof Side)[keyof typeof Side];

export function entryOf(path: string, bytes: Buffer, splices: readonly Splice[], count: number): Entry {
  return {
    paths: [path],
    hashes: [hashOf(bytes), hashOf(spliced(bytes, splices))],
    count,
    edits: splices.map(({ start, end, text }) => [start, bytes.toString("latin1", start, end), text]),
  };
}

/** The edits that lead to one side of an entry from the other. */
export function splicesTo(side: Side, { edits }: Entry): Splice[] {
  let growth = 0;
  return edits.map(([offset, old, changed]) => {
    if (side === Side.after) return { start: offset, end: offset + old.length, text: changed };
    const start = offset + growth;
    growth += changed.length - old.length;
    return { start, end: start + changed.length, text: old };
  });
}
