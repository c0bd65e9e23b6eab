import { DowseError, type Remedy } from "../base/errors.ts";
import { memoized } from "../base/memoized.ts";
import type { Pattern } from "../model/pattern.ts";
import { isSingle, LF, NUL } from "./char-set.ts";
import { canHold, type Expression, isCostly, isUnit, someLeaf } from "./expression.ts";
import { LineFinder } from "./line-finder.ts";
import { Prefilter } from "./prefilter/prefilter.ts";
import { type MatchSpan, RustEngine } from "./rust/engine.ts";
import { parse } from "./syntax/parse.ts";
import { textWindow } from "./window.ts";

/** Finds a pattern in bytes, which need not be UTF-8, as ripgrep does. */
export class Matcher {
  readonly expression: Expression;
  /** By index, from group 0. */
  readonly groupNames: readonly (string | undefined)[];
  /** A multiline pattern that cannot is searched line by line. As in ripgrep, `^` and `$` count as line ends. */
  readonly canMatchLineEnd: boolean;
  /** ripgrep refuses such a pattern unless binary detection is off. */
  readonly needsNul: boolean;
  /** Counted repetition makes its automaton so large that it may take microseconds for each byte. */
  readonly isCostly: boolean;
  readonly #terminator: number;
  readonly #engine: RustEngine;
  readonly #prefilter: Prefilter;
  readonly #lines: LineFinder;

  constructor(pattern: Pattern) {
    const { expression, groupNames } = parse(pattern);
    this.expression = expression;
    this.groupNames = groupNames;
    this.#terminator = pattern.nullData ? NUL : LF;
    this.canMatchLineEnd = !!pattern.multiline && touchesLineEnd(expression, this.#terminator);
    this.needsNul = someLeaf(expression, (leaf) => isUnit(leaf) && isSingle(leaf.set) && leaf.set[0] === NUL);
    this.isCostly = isCostly(expression);
    this.#engine = new RustEngine(expression);
    this.#prefilter = new Prefilter(expression, this.#terminator);
    this.#lines = new LineFinder(pattern, expression, this.#engine, this.#prefilter);
  }

  /**
   * Lines of bytes[from, to) that match, as triples: start, end (after the terminator, if any), and the count of lines
   * between `from` and it. The range starts at a line start; its last line may lack a terminator. The result is valid
   * until the next call. Not for a pattern that can match a line end.
   */
  matchingLines(bytes: Uint8Array, from: number, to: number): Uint32Array {
    return this.#lines.find(bytes, from, to);
  }

  /**
   * Non-overlapping matches in the haystack bytes[from, to), as pairs of offsets into bytes. The haystack is a line
   * without its terminator, or a whole text if the pattern is multiline.
   */
  spans(bytes: Uint8Array, from: number, to: number): number[] {
    return this.#spansByNeedles(bytes, from, to) ?? this.#engine.spans(bytes, from, to);
  }

  /** The same matches with their groups, from group 0. A group that took no part is undefined. */
  captures(bytes: Uint8Array, from: number, to: number): (MatchSpan | undefined)[][] {
    const spans = this.#spansByNeedles(bytes, from, to);
    if (!spans || (spans.length > 0 && this.groupNames.length > 1)) {
      return this.#engine.captures(bytes, from, to, this.groupNames.length);
    }
    return Array.from({ length: spans.length / 2 }, (_, i) => [[spans[2 * i], spans[2 * i + 1]]]);
  }

  /** False only if a whole text has no match. It is quick, and runs no regex. */
  mayMatch(bytes: Uint8Array, from: number, to: number): boolean {
    const window = textWindow();
    window.open(bytes, from, to, this.#terminator);
    const program = this.#prefilter.programFor(window);
    return !program || window.holdsNeedle(program);
  }

  /** Undefined if the needles alone cannot give the matches. */
  #spansByNeedles(bytes: Uint8Array, from: number, to: number): number[] | undefined {
    const prefilter = this.#prefilter;
    const window = textWindow();
    window.open(bytes, from, to, this.#terminator);
    const program = prefilter.programFor(window);
    const words = program ? window.findSpans(program) : -1;
    if (words < 0 || (words > 0 && !prefilter.givesSpans)) return undefined;
    const spans: number[] = [];
    for (let i = 0; i < words; i++) spans.push(from + window.output[i]);
    return spans;
  }
}

function touchesLineEnd(expression: Expression, terminator: number): boolean {
  if (canHold(expression, terminator)) return true;
  return terminator === LF && someLeaf(expression, ({ kind }) => kind === "line" || kind === "text");
}

/**
 * Throws a `bad-regex` error that says where and why. The layers of one query pass its pattern on as the same object, and
 * so share one compilation.
 */
export const compileMatcher = memoized((pattern: Pattern) => new Matcher(pattern));

/** As `compileMatcher`. Its errors advise flags of `grep`, which `substitutes` replaces for a caller without those. */
export function compileAdvising(pattern: Pattern, substitutes: ReadonlyMap<Remedy, Remedy>): Matcher {
  try {
    return compileMatcher(pattern);
  } catch (error) {
    throw error instanceof DowseError ? error.withRemedies(substitutes) : error;
  }
}

/** Text, or the number of a group. */
export type ReplacementPart = string | number;

/**
 * Reads ripgrep's replacement syntax, in which `$1`, `$name` and `${name}` stand for groups and `$$` for a dollar.
 * A reference to a group that the pattern lacks stands for nothing, and `onUnknown` hears of it.
 */
export function parseReplacement(
  template: string,
  { groupNames }: Matcher,
  onUnknown?: (reference: string) => void,
): ReplacementPart[] {
  return Array.from(template.matchAll(/\$\$|\$(\w+)|\$\{(\w+)\}|\$|[^$]+/g), ([token, bare, braced]) => {
    const name = bare ?? braced;
    if (name === undefined) return token === "$$" ? "$" : token;
    const group = /^\d+$/.test(name) ? Number(name) : groupNames.indexOf(name);
    if (group >= 0 && group < groupNames.length) return group;
    onUnknown?.(token);
    return "";
  });
}
