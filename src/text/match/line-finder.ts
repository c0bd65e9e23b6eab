import type { Pattern } from "../../model/pattern.ts";
import { CR, LF, NUL } from "./char-set.ts";
import { viewOf } from "./copy.ts";
import { type Expression, shortestMatch, someLeaf } from "./expression.ts";
import type { Prefilter } from "./needles/prefilter.ts";
import { type Engine, isAsciiRange } from "./regex/engine.ts";
import { textWindow, WINDOW_BYTES } from "./window.ts";

const NO_LINES = new Uint32Array(0);
const LINE_NUMBER = 0x7fffffff;
/** Most lines are shorter. */
const LONG_LINE_BYTES = 64;
/** The most that is given at once to the slower regex for text that is not ASCII. */
const NON_ASCII_CHUNK_BYTES = 256;

/** Finds matching lines, a window at a time: by needles where there are some, and else by the regex alone. */
export class LineFinder {
  private readonly engine: Engine;
  private readonly prefilter: Prefilter;
  private readonly terminator: number;
  private readonly minLength: number;
  /** Whether the regex must see each line as a text of its own. */
  private readonly isolatesLines: boolean;
  private readonly dropsCr: boolean;
  private found = NO_LINES;
  private size = 0;

  constructor(pattern: Pattern, expression: Expression, engine: Engine, prefilter: Prefilter) {
    this.engine = engine;
    this.prefilter = prefilter;
    this.terminator = pattern.nullData ? NUL : LF;
    this.minLength = Math.min(shortestMatch(expression), 1 << 30);
    this.isolatesLines = this.terminator !== LF || someLeaf(expression, (leaf) => leaf.kind === "text");
    this.dropsCr = this.isolatesLines && this.terminator === LF && !!pattern.crlf;
  }

  find(bytes: Uint8Array, from: number, to: number): Uint32Array {
    const window = textWindow();
    this.size = 0;
    for (let start = from, line = 0; start < to; ) {
      const end = this.windowEnd(bytes, start, to);
      window.open(bytes, start, end, this.terminator);
      const program = this.prefilter.programFor(window);
      if (program) {
        this.confirm(bytes, start, end, line, window.findLines(program, this.minLength));
      } else if (this.isolatesLines || this.minLength >= LONG_LINE_BYTES) {
        this.confirm(bytes, start, end, line, window.kernel.findLongLines(this.minLength));
      } else {
        this.scan(bytes, start, end, line);
      }
      if (end < to) line += window.kernel.countLines(0, end - start);
      start = end;
    }
    return this.size === 0 ? NO_LINES : this.found.subarray(0, this.size);
  }

  private windowEnd(bytes: Uint8Array, start: number, to: number): number {
    const least = start + WINDOW_BYTES;
    const rest = least < to ? viewOf(bytes, least, to).indexOf(this.terminator) : -1;
    return rest < 0 ? to : least + rest + 1;
  }

  /** Takes the lines that the kernel found in the window bytes[from, to), and asks the regex about doubtful ones. */
  private confirm(bytes: Uint8Array, from: number, to: number, firstLine: number, words: number): void {
    const { output, kernel } = textWindow();
    let isAscii: boolean | undefined;
    for (let i = 0; i < words; i += 3) {
      const start = from + output[i];
      const end = from + output[i + 1];
      if (output[i + 2] < 0) {
        isAscii ??= kernel.isAscii() !== 0;
        const stop = this.dropsCr && start < end && end < to && bytes[end - 1] === CR ? end - 1 : end;
        if (this.engine.firstEnd(bytes, start, stop, isAscii || isAsciiRange(bytes, start, stop)) < 0) continue;
      }
      this.add(start, Math.min(end + 1, to), firstLine + (output[i + 2] & LINE_NUMBER));
    }
  }

  /**
   * Runs the regex over chunks of lines. Each call copies its chunk and finds one match, so chunks double while they
   * hold none and start again from the distance to the last.
   */
  private scan(bytes: Uint8Array, from: number, to: number, firstLine: number): void {
    const { kernel } = textWindow();
    const isAllAscii = kernel.isAscii() !== 0;
    const endOfLineAt = (at: number): number => Math.min(to, from + kernel.lineEnd(Math.min(at, to) - from) + 1);
    let line = firstLine;
    let counted = from;
    for (let start = from, reach = NON_ASCII_CHUNK_BYTES; start < to; ) {
      const end = endOfLineAt(start + reach);
      const isAscii = isAllAscii || isAsciiRange(bytes, start, end);
      if (!isAscii && reach > NON_ASCII_CHUNK_BYTES) {
        reach >>= 2;
        continue;
      }
      const hit = this.engine.firstEnd(bytes, start, end, isAscii);
      // No line starts after the last terminator, though an empty match may.
      if (hit < 0 || (hit === end && bytes[end - 1] === LF)) {
        reach = Math.min(2 * (end - start), WINDOW_BYTES);
        start = end;
        continue;
      }
      const lineStart = from + kernel.lineStart(hit - from);
      if (lineStart > counted) line += kernel.countLines(counted - from, lineStart - from);
      reach = Math.min(2 * (lineStart - counted), WINDOW_BYTES);
      start = counted = endOfLineAt(hit);
      this.add(lineStart, start, line++);
    }
  }

  private add(start: number, end: number, line: number): void {
    if (this.size === this.found.length) {
      const larger = new Uint32Array(Math.max(3 * 64, 2 * this.size));
      larger.set(this.found);
      this.found = larger;
    }
    this.found[this.size++] = start;
    this.found[this.size++] = end;
    this.found[this.size++] = line;
  }
}
