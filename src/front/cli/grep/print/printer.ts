import type { LineSink } from "../../../../ops/grep/sink.ts";
import type { Submatches } from "../../../../ops/grep/submatches.ts";
import { countLines } from "../../../../regex/lines.ts";
import { parseReplacement } from "../../../../regex/matcher.ts";
import { ByteWriter } from "./byte-writer.ts";
import { type PrintOptions, showsEveryFile } from "./options.ts";
import { PathLabel } from "./path-label.ts";
import { GrepStats } from "./stats.ts";

/** What a printer has made of some files, in a form that another thread's printer can continue from. */
export interface Printed {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** Whether the line between files belongs before these bytes, if anything precedes them. */
  readonly wantsSeparator: boolean;
  readonly hasFound: boolean;
  readonly stats: Omit<GrepStats, "add">;
}

/** A sink that prints one file after another, each between `begin` and `finish`. */
export abstract class Printer implements LineSink {
  readonly out = new ByteWriter();
  /** Of all finished files. Kept only if the options say so. */
  stats = new GrepStats();
  /** Whether any finished file is a reason to exit with 0. */
  hasFound = false;
  protected readonly options: PrintOptions;
  protected readonly submatches: Submatches;
  protected readonly label: PathLabel;
  protected readonly replacer: Replacer | undefined;
  protected path = "";
  protected matchCount = 0;
  protected readonly fileStats = new GrepStats();
  protected nul: { readonly offset: number; readonly endsSearch: boolean } | undefined;
  #wantsSeparator = false;
  #printedBefore = 0;
  #lengthBefore = 0;
  #startedAt = 0;

  constructor(options: PrintOptions, submatches: Submatches) {
    this.options = options;
    this.submatches = submatches;
    this.label = new PathLabel(options, this.out);
    this.replacer = options.replacement === undefined ? undefined : new Replacer(options.replacement, submatches);
  }

  abstract matched(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean;
  /** Prints what follows a file's lines, and tells whether the file counts as found. */
  protected abstract conclude(): boolean;

  binary(offset: number, endsSearch: boolean): void {
    this.nul = { offset, endsSearch };
  }

  begin(path: string): void {
    this.path = path;
    this.label.set(path);
    this.matchCount = 0;
    this.nul = undefined;
    this.fileStats.matches = 0;
    this.fileStats.matchedLines = 0;
    this.#printedBefore = this.out.total;
    this.#lengthBefore = this.out.length;
    if (this.options.keepsStats) this.#startedAt = performance.now();
  }

  finish(bytesSearched: number): void {
    const { keepsStats } = this.options;
    if (keepsStats) this.#measure(bytesSearched);
    if (this.conclude()) this.hasFound = true;
    if (keepsStats) this.stats.add(this.fileStats);
  }

  #measure(bytesSearched: number): void {
    const stats = this.fileStats;
    stats.searches = 1;
    stats.searchesWithMatch = this.matchCount > 0 ? 1 : 0;
    stats.bytesSearched = bytesSearched;
    stats.bytesPrinted = this.printedOfFile;
    stats.milliseconds = performance.now() - this.#startedAt;
  }

  /** Takes back what was printed of the current file, none of which may have left `out`. */
  abandon(): void {
    this.out.rewind(this.#lengthBefore, this.#printedBefore);
  }

  /** Whether anything is printed for the current file, now or when it is finished. */
  get showsFile(): boolean {
    return this.matchCount > 0 || showsEveryFile(this.options) || this.printedOfFile > 0;
  }

  /** Whether nothing that is still to be searched could change the outcome. */
  get isSatisfied(): boolean {
    return this.hasFound && this.options.quiet && !this.options.keepsStats;
  }

  /** Hands over all that was printed, and starts afresh. */
  take(): Printed {
    const { stats, hasFound } = this;
    const printed = { bytes: this.out.take(), wantsSeparator: this.#wantsSeparator, hasFound, stats };
    this.out.rewind();
    this.stats = new GrepStats();
    this.hasFound = false;
    this.#wantsSeparator = false;
    return printed;
  }

  /** Counts the output of another printer as its own. The caller writes `printed.bytes` after what is then in `out`. */
  absorb(printed: Printed): void {
    const before = this.out.total;
    if (printed.wantsSeparator && printed.bytes.length > 0) this.separateFiles();
    this.stats.bytesPrinted += this.out.total - before;
    this.out.skip(printed.bytes.length);
    this.hasFound ||= printed.hasFound;
    this.stats.add(printed.stats);
  }

  protected get printedOfFile(): number {
    return this.out.total - this.#printedBefore;
  }

  protected separateFiles(): void {
    if (this.out.total === 0) this.#wantsSeparator = true;
    else if (this.options.fileSeparator) this.writeLine(this.options.fileSeparator);
  }

  protected writeLine(bytes: Uint8Array): void {
    this.out.put(bytes);
    this.out.put(this.submatches.ends.terminator);
  }

  /** Adds selected lines, and the matches in them, to the file's statistics. */
  protected tally(bytes: Buffer, start: number, end: number, matches: number): void {
    const { pattern, ends } = this.submatches;
    this.fileStats.matches += matches;
    this.fileStats.matchedLines += pattern.multiline ? countLines(bytes, start, end - 1, ends.byte) + 1 : 1;
  }
}

/** Some text, and the matches in it as pairs of offsets into `bytes`. */
export interface MatchedText {
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
  readonly spans: readonly number[];
}

/** Replaces matches by a template in ripgrep's syntax. */
class Replacer {
  readonly #submatches: Submatches;
  /** Text, or the number of a group. */
  readonly #parts: (Buffer | number)[];
  readonly #out = new ByteWriter();

  constructor(template: string, submatches: Submatches) {
    this.#submatches = submatches;
    this.#parts = parseReplacement(template, submatches.matcher).map((part) =>
      typeof part === "string" ? Buffer.from(part) : part,
    );
  }

  /** `bytes[start, end)` with its matches replaced. Its spans are the replacements. Valid until the next call. */
  replace(bytes: Buffer, start: number, end: number): MatchedText {
    const out = this.#out;
    const spans: number[] = [];
    let copied = start;
    out.rewind();
    for (const groups of this.#submatches.captures(bytes, start, end)) {
      const [matchStart, matchEnd] = groups[0] as readonly [number, number];
      out.copy(bytes, copied, matchStart);
      spans.push(out.length);
      for (const part of this.#parts) {
        if (typeof part !== "number") out.put(part);
        else if (groups[part]) out.copy(bytes, ...groups[part]);
      }
      spans.push(out.length);
      copied = matchEnd;
    }
    out.copy(bytes, Math.min(copied, end), end);
    return { bytes: out.bytes, start: 0, end: out.length, spans };
  }
}
