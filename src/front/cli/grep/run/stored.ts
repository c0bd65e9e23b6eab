// Prints from stored text: matching lines as they are, or whole texts for the output that those cannot give.
import { wholeTexts } from "../../../../corpus/file-lines.ts";
import type { Corpus } from "../../../../model/corpus.ts";
import { STAMP_WIDTH } from "../../../../model/listing.ts";
import type { LineRun } from "../../../../ops/grep/driver.ts";
import { placeFor } from "../../../../ops/grep/files.ts";
import { type FileSelection, NO_ROW } from "../../../../ops/grep/selection.ts";
import { grepTexts, isOutput, type NamedText, type TextBatch } from "./batch.ts";
import type { Haystack } from "./roots.ts";
import type { FileScanner } from "./scanner.ts";

const BATCH_BYTES = 2 ** 20;
/** Texts are read and then searched in waves, which bounds memory. They start small, so that first results come at once. */
const MAX_WAVE_BYTES = 32 * BATCH_BYTES;
/** What a file counts for beside its text. */
const FILE_BYTES = 256;
const NO_TEXT = new Uint8Array();

/** Passes the matching lines of an index to the printer, without searching them again. */
export class StoredLinePrinter {
  readonly #scanner: FileScanner;
  readonly #selection: FileSelection;
  readonly #prefix: string;
  /** The row that the printer has begun. */
  #row = NO_ROW;
  #size = 0;
  #bytesSearched = 0;
  /** How many more of its lines are wanted. */
  #wanted = 0;

  constructor(scanner: FileScanner, selection: FileSelection, prefix: string) {
    this.#scanner = scanner;
    this.#selection = selection;
    this.#prefix = prefix;
  }

  /** Leaves the last file open, as the next run may have more of it. */
  print({ passages, from, to }: LineRun): Promise<void> {
    const { bytes, bounds, rows, lines, offsets } = passages;
    const { printer } = this.#scanner;
    for (let i = from; i < to; i++) {
      if (rows[i] !== this.#row) {
        this.finishFile();
        if (printer.isSatisfied) break;
        this.#beginFile(rows[i]);
      }
      if (this.#wanted === 0) continue;
      const start = bounds[i];
      // The index ends every line, even a last one that the file does not.
      const end = Math.min(bounds[i + 1], start + this.#size - offsets[i]);
      this.#wanted = printer.matched(bytes, start, end, lines[i], offsets[i]) ? this.#wanted - 1 : 0;
      if (this.#wanted === 0) this.#bytesSearched = offsets[i] + end - start;
    }
    return this.#scanner.flush();
  }

  finishFile(): void {
    if (this.#row === NO_ROW) return;
    const { printer, options } = this.#scanner;
    if (options.job.print.keepsStats) {
      // It was already counted, as a file without a match.
      printer.stats.searches--;
      printer.stats.bytesSearched -= this.#size;
    }
    printer.finish(this.#bytesSearched);
    this.#row = NO_ROW;
  }

  #beginFile(row: number): void {
    const { printer, options } = this.#scanner;
    const { job } = options;
    const { snapshot, listing } = this.#selection.corpus;
    const path = this.#prefix + this.#selection.pathOf(row);
    this.#row = row;
    this.#size = snapshot.rows.size(row);
    this.#bytesSearched = this.#size;
    const mayBeOutput = job.outputFile && listing.stamps[(row + 1) * STAMP_WIDTH - 1] === job.outputFile.ino;
    this.#wanted = mayBeOutput && isOutput(job, path) ? 0 : job.search.maxCount;
    printer.begin(path);
  }
}

/** Groups files in order. The first group has about `BATCH_BYTES`, and later ones double up to `mostBytes`. */
function* groupsOf<File>(files: Iterable<File>, sizeOf: (file: File) => number, mostBytes: number): Generator<File[]> {
  let group: File[] = [];
  let [bytes, limit] = [0, BATCH_BYTES];
  for (const file of files) {
    group.push(file);
    bytes += sizeOf(file) + FILE_BYTES;
    if (bytes < limit) continue;
    yield group;
    [group, bytes, limit] = [[], 0, Math.min(2 * limit, mostBytes)];
  }
  if (group.length > 0) yield group;
}

/** Searches and prints whole texts in their order, on all cores. */
export async function searchTexts(scanner: FileScanner, texts: readonly NamedText[]): Promise<void> {
  const { job, pool, io, submatches } = scanner.options;
  const sizeOf = ({ text }: NamedText): number => text.length;
  const batches = Array.from(groupsOf(texts, sizeOf, BATCH_BYTES), (texts) => ({ job, texts }));
  const placeOf = ({ texts }: TextBatch) =>
    texts.some((text) => sizeOf(text) > 4 * BATCH_BYTES) ? "away" : placeFor(submatches.matcher);
  for await (const printed of pool.map(grepTexts, batches, { signal: io.signal, placeOf })) {
    await scanner.append(printed);
    if (scanner.printer.isSatisfied) return;
  }
}

/** Searches and prints the stored texts of these rows. */
export async function searchStored(
  scanner: FileScanner,
  { snapshot }: Corpus,
  files: Iterable<Haystack>,
): Promise<void> {
  const sizeOf = ({ row, isRuledOut }: Haystack): number => (isRuledOut ? 0 : snapshot.rows.size(row));
  for (const wave of groupsOf(files, sizeOf, MAX_WAVE_BYTES)) {
    if (scanner.printer.isSatisfied) return;
    const rows = [...new Set(wave.filter(sizeOf).map(({ row }) => row))].sort((a, b) => a - b);
    const texts = await wholeTexts(snapshot, rows, scanner.options.io.signal);
    await searchTexts(
      scanner,
      wave.map(({ path, row }) => ({ path, text: texts.get(row) ?? NO_TEXT })),
    );
  }
}
