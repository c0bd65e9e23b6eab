import type { Pattern } from "../model/pattern.ts";
import { Automaton } from "./automaton.ts";
import { CR, LF, NUL } from "./char-set.ts";
import { type Expression, isCostly, shortestMatch, someLeaf } from "./expression.ts";
import type { Prefilter } from "./prefilter/prefilter.ts";
import type { RustEngine } from "./rust/engine.ts";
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
