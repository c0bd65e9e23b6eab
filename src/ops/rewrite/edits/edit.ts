import { pathToBytes } from "../../../text/paths.ts";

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
  // Both lists are walked by their places in the text between them, which the growths convert to the other two.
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
