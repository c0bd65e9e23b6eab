// Prints from stored text: matching lines as they are, or whole texts for the output that those cannot give.

import { groupsOf } from "../../../../base/pool/task.ts";
import { wholeTexts } from "../../../../corpus/line-sets.ts";
import type { Corpus } from "../../../../model/corpus.ts";
import { STAMP_WIDTH } from "../../../../model/listing.ts";
import type { GrepRun, LineRun } from "../../../../ops/grep/driver.ts";
import { batchesOf, placeFor } from "../../../../ops/grep/files.ts";
import { type FileSelection, NO_ROW } from "../../../../ops/grep/selection.ts";
import { grepTexts, isOutput, type NamedText, type TextBatch } from "./batch.ts";
import { type Haystack, walkedHaystacks } from "./roots.ts";
import type { FileScanner } from "./scanner.ts";

const BATCH_BYTES = 2 ** 20;
/** Texts are read and then searched in waves, which bounds memory. They start small, so that first results come at once. */
const WAVE_BYTES = [BATCH_BYTES, 32 * BATCH_BYTES] as const;
/** What a file counts for beside its text. */
const FILE_BYTES = 256;
const NO_TEXT = new Uint8Array();

/** Passes the matching lines of an index to the printer without searching them again, and searches the files between them. */
export async function printRuns(
  scanner: FileScanner,
  selection: FileSelection,
  prefix: string,
  runs: AsyncIterable<GrepRun>,
): Promise<void> {
  const { printer } = scanner;
  const { job } = scanner.options;
  const { snapshot, listing } = selection.corpus;
  // Of the file that the printer has begun. `wanted` is how many more of its lines are.
  let [row, size, bytesSearched, wanted] = [NO_ROW, 0, 0, 0];
  const beginFile = (next: number): void => {
    const path = prefix + selection.pathOf(next);
    row = next;
    size = bytesSearched = snapshot.rows.size(row);
    const mayBeOutput = job.outputFile && listing.stamps[(row + 1) * STAMP_WIDTH - 1] === job.outputFile.ino;
    wanted = mayBeOutput && isOutput(job, path) ? 0 : job.search.maxCount;
    printer.begin(path);
  };
  const finishFile = (): void => {
    if (row === NO_ROW) return;
    if (job.print.keepsStats) {
      // It was already counted, as a file without a match.
      printer.stats.searches--;
      printer.stats.bytesSearched -= size;
    }
    printer.finish(bytesSearched);
    row = NO_ROW;
  };
  /** Leaves the last file open, as the next run may have more of it. */
  const printLines = ({ passages: { bytes, bounds, rows, lines, offsets }, from, to }: LineRun): void => {
    for (let i = from; i < to; i++) {
      if (rows[i] !== row) {
        finishFile();
        if (printer.isSatisfied) break;
        beginFile(rows[i]);
      }
      if (wanted === 0) continue;
      const start = bounds[i];
      // The index ends every line, even a last one that the file does not.
      const end = Math.min(bounds[i + 1], start + size - offsets[i]);
      wanted = printer.matched(bytes, start, end, lines[i], offsets[i]) ? wanted - 1 : 0;
      if (wanted === 0) bytesSearched = offsets[i] + end - start;
    }
  };
  for await (const run of runs) {
    if ("passages" in run) {
      printLines(run);
      await scanner.flush();
    } else {
      finishFile();
      if (!printer.isSatisfied) await scanner.search(walkedHaystacks(prefix, run.files));
    }
    if (printer.isSatisfied) break;
  }
  finishFile();
}

/** Searches and prints whole texts in their order, on all cores. */
export async function searchTexts(scanner: FileScanner, texts: readonly NamedText[]): Promise<void> {
  const { job, dowse, io, submatches } = scanner.options;
  const batches = Array.from(
    groupsOf(texts, ({ text }) => text.length + FILE_BYTES, BATCH_BYTES),
    (texts) => ({ job, texts }),
  );
  const placeOf = ({ texts }: TextBatch) =>
    texts.some(({ text }) => text.length > 4 * BATCH_BYTES) ? "away" : placeFor(submatches.matcher);
  for await (const printed of dowse.pool.map(grepTexts, batches, { signal: io.signal, placeOf })) {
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
  for (const wave of batchesOf(files, { sizes: WAVE_BYTES, sizeOf: (file) => sizeOf(file) + FILE_BYTES })) {
    if (scanner.printer.isSatisfied) return;
    const rows = [...new Set(wave.filter(sizeOf).map(({ row }) => row))].sort((a, b) => a - b);
    const texts = await wholeTexts(snapshot, rows, scanner.options.io.signal);
    const named = wave.map(({ path, row }) => ({ path, text: texts.get(row) ?? NO_TEXT }));
    await searchTexts(scanner, named);
  }
}
