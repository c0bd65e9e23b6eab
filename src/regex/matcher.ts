import { DowseError, type Remedy } from "../base/errors.ts";
import { memoized } from "../base/memoized.ts";
import type { Pattern } from "../model/pattern.ts";
import { Automaton } from "./automaton.ts";
import { CR, isSingle, LF, NUL } from "./char-set.ts";
import { canHold, type Expression, isCostly, isUnit, shortestMatch, someLeaf } from "./expression.ts";
import { Prefilter } from "./prefilter/prefilter.ts";
import { type MatchSpan, RustEngine } from "./rust/engine.ts";
import { parse } from "./syntax/parse.ts";
import { textWindow, viewOf, WINDOW_BYTES } from "./window.ts";

const NO_LINES = new Uint32Array(0);
const LINE_NUMBER = 0x7fffffff;
/** If a match is at least this long, skipping the shorter lines rules out most. */
const LONG_LINE_BYTES = 64;
/** Few lines go to the regex at once, since one character beyond ASCII among them makes all take the slower one. */
const MAX_LINES_AT_ONCE = 32;

/** Finds matching lines, a window at a time: by needles where there are some, then by the automaton, and last by the regex. */
export class LineFinder {
  readonly #engine: RustEngine;
  readonly #prefilter: Prefilter;
  readonly #terminator: number;
  readonly #minLength: number;
  readonly #automaton: Automaton;
  /** Whether the regex must see each line as a text of its own. */
  readonly #isolatesLines: boolean;
  readonly #dropsCr: boolean;
  #found = NO_LINES;
  #size = 0;

  constructor(pattern: Pattern, expression: Expression, engine: RustEngine, prefilter: Prefilter) {
    this.#engine = engine;
    this.#prefilter = prefilter;
    this.#terminator = pattern.nullData ? NUL : LF;
    this.#minLength = Math.min(shortestMatch(expression), 1 << 30);
    this.#isolatesLines = this.#terminator !== LF || someLeaf(expression, (leaf) => leaf.kind === "text");
    this.#dropsCr = this.#isolatesLines && this.#terminator === LF && !!pattern.crlf;
    const suitsTable = this.#terminator === LF && !this.#dropsCr && !isCostly(prefilter.expression);
    this.#automaton = new Automaton(suitsTable ? prefilter.expression : undefined);
  }

  find(bytes: Uint8Array, from: number, to: number): Uint32Array {
    const window = textWindow();
    window.use(this.#automaton);
    this.#size = 0;
    for (let start = from, line = 0; start < to; ) {
      const end = this.#windowEnd(bytes, start, to);
      window.open(bytes, start, end, this.#terminator);
      const program = this.#prefilter.programFor(window);
      let words: number;
      if (program) words = window.findLines(program, this.#minLength);
      else if (this.#minLength >= LONG_LINE_BYTES) words = window.kernel.findLongLines(this.#minLength);
      else words = window.kernel.findAnyLines();
      if (words > 0) this.#confirm(bytes, start, end, line, words);
      if (end < to) line += window.kernel.countLines(0, end - start);
      start = end;
    }
    return this.#size === 0 ? NO_LINES : this.#found.subarray(0, this.#size);
  }

  #windowEnd(bytes: Uint8Array, start: number, to: number): number {
    const least = start + WINDOW_BYTES;
    const rest = least < to ? viewOf(bytes, least, to).indexOf(this.#terminator) : -1;
    return rest < 0 ? to : least + rest + 1;
  }

  /**
   * Takes the lines that the kernel found in the window bytes[from, to), and asks the regex about doubtful ones. A call copies its
   * text and finds one match, so it is given more neighbouring lines at once for as long as none matches.
   */
  #confirm(bytes: Uint8Array, from: number, to: number, firstLine: number, words: number): void {
    const { output } = textWindow();
    for (let i = 0, reach = 1; i < words; i += 3) {
      if (output[i + 2] < 0) {
        let last = i;
        const most = Math.min(words, i + 3 * reach) - 3;
        while (last < most && output[last + 5] < 0 && output[last + 3] === output[last + 1] + 1) last += 3;
        const hit = this.#firstEnd(bytes, from + output[i], from + output[last + 1], to);
        reach = hit < 0 && !this.#isolatesLines ? Math.min(2 * reach, MAX_LINES_AT_ONCE) : (reach + 1) >> 1;
        if (hit < 0) {
          i = last;
          continue;
        }
        while (from + output[i + 1] < hit) i += 3;
      }
      this.#add(from + output[i], Math.min(from + output[i + 1] + 1, to), firstLine + (output[i + 2] & LINE_NUMBER));
    }
  }

  /** Where a match first ends in the lines from `start` up to the terminator at `end`, which they lack if that is `to`; or -1. */
  #firstEnd(bytes: Uint8Array, start: number, end: number, to: number): number {
    let stop = this.#isolatesLines ? end : Math.min(end + 1, to);
    if (this.#dropsCr && start < end && end < to && bytes[end - 1] === CR) stop--;
    const hit = this.#engine.firstEnd(bytes, start, stop);
    // An empty match after the terminator belongs to the next line.
    return hit > end ? -1 : hit;
  }

  #add(start: number, end: number, line: number): void {
    if (this.#size === this.#found.length) {
      const larger = new Uint32Array(Math.max(3 * 64, 2 * this.#size));
      larger.set(this.#found);
      this.#found = larger;
    }
    this.#found[this.#size++] = start;
    this.#found[this.#size++] = end;
    this.#found[this.#size++] = line;
  }
}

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
