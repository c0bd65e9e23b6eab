import type { Pattern } from "../../model/pattern.ts";
import { isSingle, LF, NUL } from "./char-set.ts";
import { canHold, type Expression, isUnit, someLeaf } from "./expression.ts";
import { Engine, type Span } from "./regex/engine.ts";
import { parse } from "./syntax/parse.ts";

/** Finds a pattern in bytes, which need not be UTF-8, as ripgrep does. */
export interface Matcher {
  /**
   * Lines of bytes[from, to) that match, as triples: start, end (after the terminator, if any), and the count of lines
   * between `from` and it. The range starts at a line start; its last line may lack a terminator. The result is valid
   * until the next call. Not for a pattern that can match a line end.
   */
  matchingLines(bytes: Uint8Array, from: number, to: number): Uint32Array;
  /**
   * Non-overlapping matches in the haystack bytes[from, to), as pairs of offsets into bytes. The haystack is a line
   * without its terminator, or a whole text if the pattern is multiline.
   */
  spans(bytes: Uint8Array, from: number, to: number): number[];
  /** The same matches with their groups, from group 0. A group that took no part is undefined. */
  captures(bytes: Uint8Array, from: number, to: number): (Span | undefined)[][];
  /** By index, from group 0. */
  readonly groupNames: readonly (string | undefined)[];
  /** A multiline pattern that cannot is searched line by line. As in ripgrep, `^` and `$` count as line ends. */
  readonly canMatchLineEnd: boolean;
  /** ripgrep refuses such a pattern unless binary detection is off. */
  readonly needsNul: boolean;
  readonly expression: Expression;
}

/** Throws a `bad-regex` error that says where and why. */
export function compileMatcher(pattern: Pattern): Matcher {
  const { expression, groupNames } = parse(pattern);
  const terminator = pattern.nullData ? NUL : LF;
  const engine = new Engine(expression);
  const isAnchored = someLeaf(expression, ({ kind }) => kind === "line" || kind === "text");
  return {
    expression,
    groupNames,
    canMatchLineEnd: !!pattern.multiline && (canHold(expression, terminator) || (isAnchored && terminator === LF)),
    needsNul: someLeaf(expression, (leaf) => isUnit(leaf) && isSingle(leaf.set) && leaf.set[0] === NUL),
    matchingLines(bytes, from, to) {
      const found: number[] = [];
      for (let start = from, line = 0; start < to; line++) {
        let end = start;
        while (end < to && bytes[end] !== terminator) end++;
        const stop = pattern.crlf && end < to && end > start && bytes[end - 1] === 13 ? end - 1 : end;
        if (engine.firstEnd(bytes, start, stop) >= 0) found.push(start, Math.min(to, end + 1), line);
        start = end + 1;
      }
      return Uint32Array.from(found);
    },
    spans: (bytes, from, to) => engine.spans(bytes, from, to),
    captures: (bytes, from, to) => engine.captures(bytes, from, to, groupNames.length),
  };
}
