// Edits of a text's bytes: how they are applied and composed, and how an editor is run once or until the text is stable.

import { createHash } from "node:crypto";
import { DowseError, errnoOf, reasonOf } from "../../../base/errors.ts";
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

const sizeAfter = (size: number, splices: readonly Splice[]): number =>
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

/** A pass undoes one level of nesting, and code is seldom a tenth as deep. */
const MAX_PASSES = 250;
/** Rules that feed on their own output often double it, and would fill the memory long before the last pass. */
const maxGrownBytes = (size: number): number => Math.min(MAX_FILE_BYTES, 8 * size + (64 << 10));

/** One pass, without the edits that change nothing. */
export async function editOnce(editor: Editor, text: Buffer, path: string): Promise<EditorResult> {
  const { edits, ...rest } = await editor(text, path);
  if (sizeAfter(text.length, edits) > MAX_FILE_BYTES)
    throw new FileRefusal(`it would grow past ${MAX_FILE_BYTES >> 20} MiB`);
  return { ...rest, edits: edits.filter((edit) => isEffective(text, edit)) };
}

function neverStable(path: string, passes: readonly (readonly string[])[], symptom: string): DowseError {
  const names = [...new Set(passes.flat())].filter(Boolean);
  const culprits =
    names.length > 0 ? `the cycle is ${[...names, names[0]].join(" -> ")}` : "the replacement matches again";
  const remedy = "nothing was changed; break the cycle, or leave out --until-stable";
  return new DowseError("bad-argument", `${path} never becomes stable, as ${symptom}: ${culprits}; ${remedy}`);
}

/** Maps ascending positions in an edited text back to the original. One within an edit maps to the edit's start. */
function beforeEdits<Place extends { start: number }>(places: readonly Place[], edits: readonly Edit[]): Place[] {
  let [i, growth] = [0, 0];
  return places.map((place) => {
    while (i < edits.length && edits[i].start + growth + edits[i].text.length <= place.start)
      growth += growthOf(edits[i++]);
    return { ...place, start: Math.min(place.start - growth, edits[i]?.start ?? Number.POSITIVE_INFINITY) };
  });
}

/** Passes over a text until one changes nothing. Rules that would go on for ever end the whole rewrite. */
export async function editUntilStable(editor: Editor, original: Buffer, path: string): Promise<EditorResult> {
  const passesBefore = new Map<string, number>();
  const causesByPass: string[][] = [];
  let all: Edit[] = [];
  // Only the first pass reports positions in the original text.
  const first = await editOnce(editor, original, path);
  for (let text = original; ; ) {
    const { edits, refused = [] } = text === original ? first : await editOnce(editor, text, path);
    if (edits.length === 0) {
      const effective = all.filter((edit) => isEffective(original, edit));
      return { ...first, edits: effective, skipped: [], refused: beforeEdits(refused, all) };
    }
    const hash = hashOf(text);
    const earlier = passesBefore.get(hash);
    if (earlier !== undefined) throw neverStable(path, causesByPass.slice(earlier), "its text comes back");
    passesBefore.set(hash, causesByPass.length);
    const count = causesByPass.push([...new Set(edits.flatMap(({ causes }) => causes))]);
    text = spliced(text, edits);
    if (count > MAX_PASSES || (count > 2 && text.length > maxGrownBytes(original.length)))
      throw neverStable(path, causesByPass.slice(count >> 1), `it still changes after ${count} passes`);
    all = composed(all, edits, text);
  }
}
