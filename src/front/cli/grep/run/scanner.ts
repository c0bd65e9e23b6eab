import type { Pool } from "../../../../base/pool/pool.ts";
import { batchesOf, fileProblem, locate, piecesOf, placeFor } from "../../../../ops/grep/files.ts";
import { Searcher } from "../../../../ops/grep/searcher.ts";
import type { Reading } from "../../../../ops/grep/sink.ts";
import type { Submatches } from "../../../../ops/grep/submatches.ts";
import { TextBuffer } from "../../../../ops/grep/text-buffer.ts";
import type { Io } from "../../io.ts";
import type { BinaryOptions } from "../args/settings.ts";
import { createPrinter } from "../print/create.ts";
import type { Printed, Printer } from "../print/printer.ts";
import { type Batch, type BatchResult, grepBatch, isOutput, type Scan } from "./batch.ts";
import { type Converter, convert } from "./converters.ts";
import type { Messages } from "./messages.ts";
import type { Target } from "./targets.ts";

export interface ScannerParts {
  readonly scan: Scan;
  readonly submatches: Submatches;
  readonly binary: BinaryOptions;
  readonly converter: Converter | undefined;
  readonly messages: Messages;
  readonly io: Io;
  readonly pool: Pool;
}

/** Searches files on disk and streams, and writes what is printed of them in their order. */
export class Scanner {
  readonly parts: ScannerParts;
  /** Everything passes through it, whichever thread printed it first. */
  readonly printer: Printer;
  hasSearched = false;
  #text: TextBuffer | undefined;
  #isSlow = false;

  constructor(parts: ScannerParts) {
    this.parts = parts;
    this.printer = createPrinter(parts.scan.print, parts.submatches);
  }

  /** Writes what the printer and the messages hold, and waits until the reader is ready for more. */
  async flush(): Promise<void> {
    const { io, messages } = this.parts;
    io.signal.throwIfAborted();
    if (this.printer.out.length > 0) await io.stdout.write(this.printer.out.take());
    await messages.flush();
  }

  /** Writes what another printer has made. */
  async append(printed: Printed): Promise<void> {
    this.printer.absorb(printed);
    await this.flush();
    if (printed.bytes.length > 0) await this.parts.io.stdout.write(printed.bytes);
  }

  /** Regular files go to all cores in batches. What a batch cannot hold is streamed on this thread. */
  async search(targets: Iterable<Target>): Promise<void> {
    const { io, pool, submatches } = this.parts;
    const waiting: Target[][] = [];
    const options = { signal: io.signal, placeOf: () => (this.#isSlow ? "away" : placeFor(submatches.matcher)) };
    for await (const result of pool.map(grepBatch, this.#batches(targets, waiting), options)) {
      let rest = await this.#write(result, waiting.shift() as Target[]);
      while (rest.length > 0 && !this.printer.isSatisfied) {
        const [next] = await pool.collect(grepBatch, [this.#batchOf(rest)], options);
        rest = await this.#write(next, rest);
      }
      if (this.printer.isSatisfied) return;
    }
  }

  /** Writes a batch's result, streams the file that it stopped at, and returns the files that are left. */
  async #write({ printed, omissions, done, isSlow }: BatchResult, targets: readonly Target[]): Promise<Target[]> {
    const { messages, submatches } = this.parts;
    for (const { path, reason } of omissions) messages.error(`${path}: ${reason}`);
    await this.append(printed);
    this.#isSlow ||= isSlow;
    // A multiline search takes its text whole, so streaming it would give other callers no turn.
    if (isSlow && submatches.pattern.multiline) return targets.slice(done);
    if (done < targets.length && !this.printer.isSatisfied) await this.#stream(targets[done]);
    return targets.slice(done + 1);
  }

  *#batches(targets: Iterable<Target>, waiting: Target[][]): Generator<Batch> {
    const belongsWith = (first: Target, target: Target): boolean =>
      first.kind === target.kind && this.#isPlain(first) && this.#isPlain(target);
    for (const batch of batchesOf(targets, belongsWith)) {
      this.hasSearched = true;
      waiting.push(batch);
      yield this.#batchOf(batch);
    }
  }

  #batchOf(targets: readonly Target[]): Batch {
    const plain = this.#isPlain(targets[0]) ? targets : [];
    return {
      scan: this.parts.scan,
      reading: this.#readingOf(targets[0]),
      paths: plain.map((target) => target.path),
      ruledOut: plain.map((target) => target.isRuledOut),
    };
  }

  #isPlain({ path, kind }: Target): boolean {
    return (kind === "walked" || kind === "named") && !this.parts.converter?.(path);
  }

  #readingOf(target: Target): Reading {
    const { atNul, isMapped } = this.parts.binary;
    const isPlain = this.#isPlain(target);
    return {
      atNul: atNul === "stop" && target.kind !== "walked" ? "report" : atNul,
      isMapped: isMapped && isPlain,
      isLive: !isPlain,
    };
  }

  async #stream(target: Target): Promise<void> {
    const { scan, submatches, messages, io } = this.parts;
    this.#text ??= new TextBuffer(scan.search.encoding);
    const searcher = new Searcher(submatches, scan.search, this.#readingOf(target), this.#text, this.printer);
    this.printer.begin(target.path);
    try {
      if (target.kind === "walked" && isOutput(scan, target.path)) return;
      await searcher.consume(this.#open(target), () => this.flush());
      this.printer.finish(searcher.bytesSearched);
    } catch (error) {
      io.signal.throwIfAborted();
      messages.error(`${target.path}: ${fileProblem(error)}`);
    }
    await this.flush();
  }

  #open({ path, kind }: Target): AsyncIterable<Uint8Array> {
    const { io, converter } = this.parts;
    if (kind === "stdin") return io.stdin();
    const command = converter?.(path);
    if (command) return convert(command, path, io);
    return piecesOf(locate(io.cwd, path));
  }
}
