import { STAMP_WIDTH } from "../../../../model/listing.ts";
import type { Passages } from "../../../../model/store.ts";
import type { IndexedDirectory } from "../../../../ops/grep/indexed.ts";
import type { Root } from "../args/inputs.ts";
import { isOutput } from "./batch.ts";
import type { Narrowed } from "./narrow.ts";
import type { Scanner } from "./scanner.ts";
import { prefixOf, walkedTargets } from "./targets.ts";

/** Prints a directory's matching lines straight from its index, with the files from disk in their places. */
export class StoredLines {
  readonly #scanner: Scanner;
  readonly #root: Root;
  readonly #prefix: string;
  readonly #directory: IndexedDirectory;
  readonly #narrowed: Narrowed;
  /** The row that the printer has begun, or -1. */
  #row = -1;
  #size = 0;
  #bytesSearched = 0;
  /** How many more of its lines are wanted. */
  #wanted = 0;

  constructor(scanner: Scanner, root: Root, directory: IndexedDirectory, narrowed: Narrowed) {
    this.#scanner = scanner;
    this.#root = root;
    this.#prefix = prefixOf(root);
    this.#directory = directory;
    this.#narrowed = narrowed;
  }

  async print(): Promise<void> {
    const { printer, parts } = this.#scanner;
    const { stored } = this.#narrowed;
    const options = { matching: parts.submatches.pattern, signal: parts.io.signal };
    for await (const passages of stored.rows.length > 0 ? this.#directory.corpus.snapshot.read(stored, options) : []) {
      for (let i = this.#feed(passages, 0); i < passages.rows.length; i = this.#feed(passages, i)) {
        if (printer.isSatisfied) return;
        await this.#searchDisk(this.#directory.pathOf(passages.rows[i]));
      }
      await this.#scanner.flush();
    }
    this.#finishRow();
    if (!printer.isSatisfied && this.#narrowed.onDisk.hasBefore()) await this.#searchDisk();
  }

  #searchDisk(before?: string): Promise<void> {
    return this.#scanner.search(walkedTargets(this.#root, this.#narrowed.onDisk.takeBefore(before)));
  }

  /** Prints passages from `first` on, up to one that must wait for a file on disk, and tells where it stopped. */
  #feed({ bytes, bounds, rows, lines, offsets }: Passages, first: number): number {
    const { printer } = this.#scanner;
    for (let i = first; i < rows.length; i++) {
      if (rows[i] !== this.#row && !this.#beginRow(rows[i])) return i;
      if (this.#wanted === 0) continue;
      const start = bounds[i];
      // The index ends every line, even a last one that the file does not.
      const end = Math.min(bounds[i + 1], start + this.#size - offsets[i]);
      this.#wanted = printer.matched(bytes, start, end, lines[i], offsets[i]) ? this.#wanted - 1 : 0;
      if (this.#wanted === 0) this.#bytesSearched = offsets[i] + end - start;
    }
    return rows.length;
  }

  #beginRow(row: number): boolean {
    const { printer, parts } = this.#scanner;
    const path = this.#directory.pathOf(row);
    this.#finishRow();
    if (printer.isSatisfied || this.#narrowed.onDisk.hasBefore(path)) return false;
    this.#row = row;
    this.#size = this.#directory.corpus.snapshot.rows.size(row);
    this.#bytesSearched = this.#size;
    this.#wanted = this.#isOutput(row, path) ? 0 : parts.scan.search.maxCount;
    printer.begin(this.#prefix + path);
    return true;
  }

  #isOutput(row: number, path: string): boolean {
    const { scan } = this.#scanner.parts;
    if (!scan.outputFile) return false;
    const inode = this.#directory.corpus.listing.stamps[(row + 1) * STAMP_WIDTH - 1];
    return inode === scan.outputFile.ino && isOutput(scan, this.#prefix + path);
  }

  #finishRow(): void {
    if (this.#row < 0) return;
    const { printer, parts } = this.#scanner;
    if (parts.scan.print.keepsStats) {
      // Narrowing has already counted it as a file without a match.
      printer.stats.searches--;
      printer.stats.bytesSearched -= this.#size;
    }
    printer.finish(this.#bytesSearched);
    this.#row = -1;
  }
}
