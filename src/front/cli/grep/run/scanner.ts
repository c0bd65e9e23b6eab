import { groupsOf } from "../../../../base/pool/task.ts";
import { wholeTexts } from "../../../../corpus/line-sets.ts";
import type { Corpus } from "../../../../model/corpus.ts";
import type { IndexUse } from "../../../../ops/grep/driver.ts";
import { batchesOf, fileProblem, locate, piecesOf, placeFor } from "../../../../ops/grep/files.ts";
import { Searcher, TextBuffer } from "../../../../ops/grep/searcher.ts";
import type { ReadMode } from "../../../../ops/grep/sink.ts";
import type { Submatches } from "../../../../ops/grep/submatches.ts";
import { createPrinter } from "../print/formats.ts";
import { showsEveryFile } from "../print/options.ts";
import type { Printer } from "../print/printer.ts";
import { type FileBatch, type FileBatchResult, type GrepJob, grepBatch, isOutput } from "./batch.ts";
import { type Converter, convert } from "./converters.ts";
import type { GrepTargets, Haystack } from "./roots.ts";

const BATCH_BYTES = 2 ** 20;
/** Texts are read and then searched in waves, which bounds memory. They start small, so that first results come at once. */
const WAVE_BYTES = [BATCH_BYTES, 32 * BATCH_BYTES] as const;
/** What a file counts for beside its text. */
const FILE_BYTES = 256;
const NO_TEXT = new Uint8Array();
const STORED: ReadMode = { atNul: "ignore", isMapped: false, isLive: false };

export interface ScannerOptions extends GrepTargets {
  readonly job: GrepJob;
  readonly submatches: Submatches;
  /** `atNul` is for a file that a walk found. One that was named is always searched to its end. */
  readonly binary: Omit<ReadMode, "isLive">;
  readonly converter: Converter | undefined;
}

/** "none" if the index holds other text than is searched, or if lines without a match are printed. */
export function indexUseOf({ job, submatches, converter }: ScannerOptions): IndexUse {
  const { invert, passthru, encoding, before, after, stopOnNonmatch } = job.search;
  const { nullData, multiline } = submatches.pattern;
  if (invert || passthru || encoding !== "auto" || nullData || converter) return "none";
  if (showsEveryFile(job.print)) return job.print.keepsStats ? "none" : "absence";
  return before + after > 0 || multiline || stopOnNonmatch ? "files" : "lines";
}

/** Searches files on disk, streams and stored texts, and writes what is printed of them in their order. */
export class FileScanner {
  readonly options: ScannerOptions;
  /** Everything passes through it, whichever thread printed it first. */
  readonly printer: Printer;
  hasSearched = false;
  #text: TextBuffer | undefined;
  #isSlow = false;

  constructor(options: ScannerOptions) {
    this.options = options;
    this.printer = createPrinter(options.job.print, options.submatches);
  }

  /** Writes what the printer and the messages hold, and waits until the reader is ready for more. */
  async flush(): Promise<void> {
    const { io, messages } = this.options;
    io.signal.throwIfAborted();
    if (this.printer.out.length > 0) await io.stdout.write(this.printer.out.take());
    await messages.flush();
  }

  /** Writes what a batch has printed, and its errors. */
  async #append({ printed, omissions }: FileBatchResult): Promise<void> {
    for (const { path, reason } of omissions) this.options.messages.error(`${path}: ${reason}`);
    this.printer.absorb(printed);
    await this.flush();
    if (printed.bytes.length > 0) await this.options.io.stdout.write(printed.bytes);
  }

  /** Regular files go to all cores in batches. What a batch cannot hold is streamed on this thread. */
  async search(haystacks: Iterable<Haystack>): Promise<void> {
    const { io, dowse, submatches } = this.options;
    const waiting: Haystack[][] = [];
    const placing = { signal: io.signal, placeOf: () => (this.#isSlow ? "away" : placeFor(submatches.matcher)) };
    for await (const result of dowse.pool.map(grepBatch, this.#batches(haystacks, waiting), placing)) {
      let rest = await this.#write(result, waiting.shift() as Haystack[]);
      while (rest.length > 0 && !this.printer.isSatisfied) {
        const [next] = await dowse.pool.collect(grepBatch, [this.#batchOf(rest)], placing);
        rest = await this.#write(next, rest);
      }
      if (this.printer.isSatisfied) return;
    }
  }

  /** Searches and prints whole texts in their order, on all cores. */
  async searchTexts(files: readonly { path: string; text: Uint8Array }[]): Promise<void> {
    const { job, dowse, io, submatches } = this.options;
    const groups = groupsOf(files, ({ text }) => text.length + FILE_BYTES, BATCH_BYTES);
    const batches = Array.from(groups, (group) => ({
      job,
      reading: STORED,
      paths: group.map(({ path }) => path),
      texts: group.map(({ text }) => text),
    }));
    const placeOf = ({ texts }: FileBatch) =>
      texts?.some(({ length }) => length > 4 * BATCH_BYTES) ? "away" : placeFor(submatches.matcher);
    for await (const result of dowse.pool.map(grepBatch, batches, { signal: io.signal, placeOf })) {
      await this.#append(result);
      if (this.printer.isSatisfied) return;
    }
  }

  /** Searches and prints the stored texts of these rows. */
  async searchStored({ snapshot }: Corpus, files: Iterable<Haystack>): Promise<void> {
    const sizeOf = ({ row, isRuledOut }: Haystack): number => (isRuledOut ? 0 : snapshot.rows.size(row));
    for (const wave of batchesOf(files, { sizes: WAVE_BYTES, sizeOf: (file) => sizeOf(file) + FILE_BYTES })) {
      if (this.printer.isSatisfied) return;
      const rows = [...new Set(wave.filter(sizeOf).map(({ row }) => row))].sort((a, b) => a - b);
      const texts = await wholeTexts(snapshot, rows, this.options.io.signal);
      const named = wave.map(({ path, row }) => ({ path, text: texts.get(row) ?? NO_TEXT }));
      await this.searchTexts(named);
    }
  }

  /** Writes a batch's result, streams the file that it stopped at, and returns the files that are left. */
  async #write(result: FileBatchResult, haystacks: readonly Haystack[]): Promise<Haystack[]> {
    const { done, isSlow } = result;
    await this.#append(result);
    this.#isSlow ||= isSlow;
    // A multiline search takes its text whole, so streaming it would give other callers no turn.
    if (isSlow && this.options.submatches.pattern.multiline) return haystacks.slice(done);
    if (done < haystacks.length && !this.printer.isSatisfied) await this.#stream(haystacks[done]);
    return haystacks.slice(done + 1);
  }

  *#batches(haystacks: Iterable<Haystack>, waiting: Haystack[][]): Generator<FileBatch> {
    const belongsWith = (first: Haystack, haystack: Haystack): boolean =>
      first.kind === haystack.kind && this.#isPlain(first) && this.#isPlain(haystack);
    for (const batch of batchesOf(haystacks, { belongsWith })) {
      this.hasSearched = true;
      waiting.push(batch);
      yield this.#batchOf(batch);
    }
  }

  #batchOf(haystacks: readonly Haystack[]): FileBatch {
    const plain = this.#isPlain(haystacks[0]) ? haystacks : [];
    return {
      job: this.options.job,
      reading: this.#readingOf(haystacks[0]),
      paths: plain.map((haystack) => haystack.path),
      ruledOut: plain.map((haystack) => haystack.isRuledOut),
    };
  }

  #isPlain({ path, kind }: Haystack): boolean {
    return (kind === "walked" || kind === "named") && !this.options.converter?.(path);
  }

  #readingOf(haystack: Haystack): ReadMode {
    const { atNul, isMapped } = this.options.binary;
    const isPlain = this.#isPlain(haystack);
    return {
      atNul: atNul === "stop" && haystack.kind !== "walked" ? "report" : atNul,
      isMapped: isMapped && isPlain,
      isLive: !isPlain,
    };
  }

  async #stream(haystack: Haystack): Promise<void> {
    const { job, submatches, messages, io } = this.options;
    this.#text ??= new TextBuffer(job.search.encoding);
    const searcher = new Searcher(submatches, job.search, this.#readingOf(haystack), this.#text, this.printer);
    this.printer.begin(haystack.path);
    try {
      if (haystack.kind === "walked" && isOutput(job, haystack.path)) return;
      await searcher.consume(this.#open(haystack), () => this.flush());
      this.printer.finish(searcher.bytesSearched);
    } catch (error) {
      io.signal.throwIfAborted();
      messages.error(`${haystack.path}: ${fileProblem(error)}`);
    }
    await this.flush();
  }

  #open({ path, kind }: Haystack): AsyncIterable<Uint8Array> {
    const { io, converter } = this.options;
    if (kind === "stdin") return io.stdin();
    const command = converter?.(path);
    if (command) return convert(command, path, io);
    return piecesOf(locate(io.cwd, path));
  }
}
