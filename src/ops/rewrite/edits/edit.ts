// Edits of a text's bytes: how they are applied and composed, and what an editor returns.
import { createHash } from "node:crypto";
import { errnoOf, reasonOf } from "../../../base/errors.ts";
import type { LeftReason } from "../../../model/preview.ts";
import { pathToBytes } from "../../../text/paths.ts";

export const MAX_FILE_BYTES = 128 << 20;

export const hashOf = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

/** Bytes as a string of one character each, which is cheap to slice, to compare and to send to another thread. */
export type ByteString = string;

export const toByteString = (text: string): ByteString => pathToBytes(text).toString("latin1");

/** Puts `text` in place of the bytes from `start` up to `end`. Edits in a list ascend and do not overlap. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: ByteString;
}

export interface Edit extends Splice {
  /** The rule or spelling of each replacement that went into it: one, unless later passes changed its text again. */
  readonly causes: readonly string[];
}

export const growthOf = ({ start, end, text }: Splice): number => text.length - (end - start);

export const sizeAfter = (size: number, splices: readonly Splice[]): number =>
  splices.reduce((sum, splice) => sum + growthOf(splice), size);

export function spliced(bytes: Buffer, splices: readonly Splice[]): Buffer {
  const result = Buffer.allocUnsafe(sizeAfter(bytes.length, splices));
  let [copied, length] = [0, 0];
  for (const { start, end, text } of splices) {
    length += bytes.copy(result, length, copied, start);
    length += result.write(text, length, "latin1");
    copied = end;
  }
  bytes.copy(result, length, copied);
  return result;
}

export const isEffective = (bytes: Buffer, { start, end, text }: Splice): boolean =>
  end - start !== text.length || bytes.toString("latin1", start, end) !== text;

/** The edits that do at once what `first` and then `second` do, whose outcome is `result`. */
export function composed(first: readonly Edit[], second: readonly Edit[], result: Buffer): Edit[] {
  const edits: Edit[] = [];
  // Both lists are walked by position in the intermediate text. The running growths convert that to the original and the
  // result.
  let [i, j, firstGrowth, secondGrowth] = [0, 0, 0, 0];
  const nextOfFirst = (): number => (first[i]?.start ?? Number.POSITIVE_INFINITY) + firstGrowth;
  const nextOfSecond = (): number => second[j]?.start ?? Number.POSITIVE_INFINITY;
  while (i < first.length || j < second.length) {
    let reach = Math.min(nextOfFirst(), nextOfSecond());
    const [start, resultStart] = [reach - firstGrowth, reach + secondGrowth];
    const causes: (readonly string[])[] = [];
    while (Math.min(nextOfFirst(), nextOfSecond()) <= reach) {
      if (nextOfFirst() <= reach) {
        reach = Math.max(reach, nextOfFirst() + first[i].text.length);
        firstGrowth += growthOf(first[i]);
        causes.push(first[i++].causes);
      } else {
        reach = Math.max(reach, second[j].end);
        secondGrowth += growthOf(second[j]);
        causes.push(second[j++].causes);
      }
    }
    const text = result.toString("latin1", resultStart, reach + secondGrowth);
    edits.push({ start, end: reach - firstGrowth, text, causes: causes.flat() });
  }
  return edits;
}

/** Why a file cannot take a rename's new name. */
export interface RenameConflict {
  readonly reason: string;
  /** Two names would become one, which the user may mean. */
  readonly isMerge: boolean;
}

export interface EditorResult {
  readonly edits: readonly Edit[];
  /** Where the matches start that overlap an edit, and were passed over for it. Ascending. */
  readonly skipped: readonly number[];
  /** Where the matches start that are left on purpose, and why. Ascending. */
  readonly left?: readonly { readonly start: number; readonly reason: LeftReason }[];
  /** Where the edits start that would not keep the meaning or a comment, and why. Ascending. */
  readonly refused?: readonly { readonly start: number; readonly reason: string }[];
  /** Set if the whole rename must be refused. */
  readonly conflict?: RenameConflict;
}

/** Finds the edits of one pass over a file's text. */
export type Editor = (text: Buffer, path: string) => EditorResult | Promise<EditorResult>;

/** Thrown to leave one file unchanged, with the reason. The rewrite goes on with the other files. */
export class FileRefusal extends Error {}

/** The reason of a refusal or of a failed system call. Any other failure is thrown again. */
export function refusalOf(error: unknown): string {
  if (error instanceof FileRefusal || errnoOf(error)) return reasonOf(error);
  throw error;
}
