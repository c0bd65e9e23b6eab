import type { Pattern } from "../../model/pattern.ts";
import { compileMatcher, type Matcher } from "../../regex/matcher.ts";
import { lastAtMostInList } from "../../text/binary-search.ts";
import { LineEnds } from "./line-ends.ts";

/** A match and its groups, each as a pair of offsets. */
export type Groups = ReturnType<Matcher["captures"]>[number];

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

  /** All multiline matches of a text, which later calls then refer to. */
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
