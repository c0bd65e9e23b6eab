import type { Pattern } from "../../model/pattern.ts";
import { CR, LF, NUL } from "../../regex/char-set.ts";
import { compileMatcher, type Matcher } from "../../regex/matcher.ts";
import { lastAtMostInList } from "../../text/binary-search.ts";

/** Finds the edges of lines, which end in LF, in CRLF or LF, or in NUL. */
export class LineEnds {
  /** The byte that every terminator ends in. */
  readonly byte: number;
  readonly isCrlf: boolean;
  /** What is printed to end a line. */
  readonly terminator: Buffer;

  constructor({ crlf = false, nullData }: Pick<Pattern, "crlf" | "nullData">) {
    this.byte = nullData ? NUL : LF;
    this.isCrlf = crlf;
    this.terminator = crlf ? Buffer.of(CR, LF) : Buffer.of(this.byte);
  }

  /** Where the line that holds `at` ends, after its terminator or at `limit`. */
  endOfLine(bytes: Buffer, at: number, limit: number): number {
    const found = bytes.indexOf(this.byte, at);
    return found < 0 || found >= limit ? limit : found + 1;
  }

  /** Where the line that holds `at` starts, but not before `limit`. */
  startOfLine(bytes: Buffer, at: number, limit: number): number {
    return at <= limit ? limit : Math.max(limit, bytes.lastIndexOf(this.byte, at - 1) + 1);
  }

  /** The start of the line that is `count` lines before the one starting at `start`, but not before `limit`. */
  linesBack(bytes: Buffer, start: number, count: number, limit: number): number {
    let at = start;
    for (let left = count; left > 0 && at > limit; left--) at = this.startOfLine(bytes, at - 1, limit);
    return at;
  }

  /** Where `bytes[start, end)` ends without its terminator. */
  endOfText(bytes: Buffer, start: number, end: number): number {
    if (end === start || bytes[end - 1] !== this.byte) return end;
    return this.isCrlf && end - 1 > start && bytes[end - 2] === CR ? end - 2 : end - 1;
  }
}

/** A match and its groups, each as a pair of offsets. */
type Groups = ReturnType<Matcher["captures"]>[number];

/** A compiled pattern, which also finds the matches within the lines that a search has selected. */
export class Submatches {
  /** Is `multiline` only if a match can reach past a line. */
  readonly pattern: Pattern;
  readonly matcher: Matcher;
  readonly ends: LineEnds;
  /** A multiline match depends on what surrounds it, so these are found once, in the whole text. */
  #whole: { readonly text: Buffer; readonly spans: number[]; captures?: Groups[] } | undefined;

  constructor(pattern: Pattern) {
    this.matcher = compileMatcher(pattern);
    this.pattern = pattern.multiline && !this.matcher.canMatchLineEnd ? { ...pattern, multiline: false } : pattern;
    this.ends = new LineEnds(pattern);
  }

  /** Finds all multiline matches of a text. `spans` and `captures` then answer from these. */
  enter(text: Buffer): number[] {
    this.#whole = { text, spans: this.matcher.spans(text, 0, text.length) };
    return this.#whole.spans;
  }

  /** The matches that start in `bytes[start, end)`, as pairs of offsets into `bytes`. */
  spans(bytes: Buffer, start: number, end: number): number[] {
    if (this.#whole) {
      const { spans } = this.#whole;
      return spans.slice(2 * countBefore(spans, start), 2 * countBefore(spans, end)).map((at) => Math.min(at, end));
    }
    const spans = this.matcher.spans(bytes, start, this.ends.endOfText(bytes, start, end));
    if (spans[spans.length - 2] === end) spans.length -= 2;
    return spans;
  }

  /** The same matches, with their groups. */
  captures(bytes: Buffer, start: number, end: number): Groups[] {
    if (this.#whole) {
      const { text, spans } = this.#whole;
      this.#whole.captures ??= this.matcher.captures(text, 0, text.length);
      return this.#whole.captures.slice(countBefore(spans, start), countBefore(spans, end));
    }
    const captures = this.matcher.captures(bytes, start, this.ends.endOfText(bytes, start, end));
    return captures.filter(([whole]) => whole?.[0] !== end);
  }
}

/** How many of these matches start before `offset`. */
function countBefore(spans: readonly number[], offset: number): number {
  // Starts and ends ascend together, and a start is at an even position.
  return (lastAtMostInList(spans, offset - 1) >> 1) + 1;
}
