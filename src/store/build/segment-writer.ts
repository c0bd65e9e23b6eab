import { loadKernel } from "../../base/assets.ts";
import { countLines } from "../../regex/lines.ts";
import { CASE_FOLDS, WORD_RANGES } from "../../text/unicode.generated.ts";
import { ContainerWriter } from "../files/container.ts";
import type { Sink } from "../files/directory.ts";
import { TEXT_BLOCK_BYTES } from "../segment/format.ts";
import { MARK_NUMBERS, SYMBOLS } from "../segment/grams.ts";
import { joinHashes } from "../segment/hashes.ts";
import type { ContentColumns, GramColumns, SegmentFacts, TextColumns, VocabularyColumns } from "../segment/segment.ts";

interface Variable {
  readonly value: number;
}

/** What assembly/main.ts exports. Addresses are offsets into `memory`. */
export interface BuildKernel {
  readonly memory: WebAssembly.Memory;
  /** Starts a segment. All addresses from `allocate` become invalid. */
  reset(): void;
  allocate(size: number): number;
  footprint(): number;
  /** Where `compress` and the `next` functions leave their chunk. */
  readonly output: Variable;
  compress(start: number, end: number): number;
  tokenize(start: number, end: number, block: number, firstLine: number): number;
  startEncoding(): void;
  nextLongPostings(): number;
  nextVocabularyBlock(): number;
  readonly blockSize: Variable;
  readonly fence: Variable;
  readonly fenceShared: Variable;
  readonly keyLengths: Variable;
  readonly capitals: Variable;
  readonly smallLetters: Variable;
  nextGramList(): number;
  readonly gram: Variable;
}

type Tables = Record<"SYMBOLS" | "MARK_NUMBERS" | "WORD_RANGES" | "CASE_FOLDS" | "UNICODE_TABLE_BYTES", Variable>;

/** Its memory only grows, and is given back when the kernel is collected. */
export function newBuildKernel(): BuildKernel {
  const kernel = loadKernel<BuildKernel & Tables>("build");
  const { buffer } = kernel.memory;
  new Uint8Array(buffer, kernel.SYMBOLS.value).set(SYMBOLS);
  new Uint8Array(buffer, kernel.MARK_NUMBERS.value).set(MARK_NUMBERS);
  const table = ({ value }: Variable): Int32Array =>
    new Int32Array(buffer, value, kernel.UNICODE_TABLE_BYTES.value / 4).fill(-1);
  table(kernel.WORD_RANGES).set(WORD_RANGES);
  table(kernel.CASE_FOLDS).set(CASE_FOLDS);
  return kernel;
}

const LINE_END = 0x0a;

/** Writes one segment, as segment/format.ts describes it. Text goes out as it comes in; words wait in the kernel. */
export class SegmentWriter {
  readonly #kernel: BuildKernel;
  readonly #container: ContainerWriter;
  #heap: Buffer;
  /** The area of the kernel's memory that text is copied to, and how much of it awaits a full block. */
  #input = 0;
  #inputCapacity = 0;
  #waiting = 0;
  readonly #hashes: Uint8Array[] = [];
  readonly #sizes: number[] = [];
  readonly #contentLines = [0];
  readonly #contentOffsets = [0];
  readonly #textPositions: number[];
  readonly #textLines = [0];
  readonly #textOffsets = [0];

  constructor(kernel: BuildKernel, sink: Sink) {
    kernel.reset();
    this.#kernel = kernel;
    this.#heap = Buffer.from(kernel.memory.buffer);
    this.#container = new ContainerWriter(sink);
    this.#textPositions = [this.#container.position];
  }

  get textBytes(): number {
    return this.#contentOffsets[this.#sizes.length];
  }

  /** Adds a content, which is not empty. */
  add(hash: Uint8Array, text: Uint8Array): void {
    const size = text.length + (text[text.length - 1] === LINE_END ? 0 : 1);
    this.#reserveInput(this.#waiting + size);
    const heap = this.#memory();
    const start = this.#input + this.#waiting;
    heap.set(text, start);
    heap[start + size - 1] = LINE_END;
    this.#contentLines.push(this.#contentLines[this.#sizes.length] + countLines(heap, start, start + size));
    this.#contentOffsets.push(this.textBytes + size);
    this.#hashes.push(hash);
    this.#sizes.push(text.length);
    this.#addFullBlocks(start + size);
  }

  /** The sink is the caller's to close. */
  finish(): void {
    if (this.#waiting > 0) this.#addBlock(this.#input, this.#input + this.#waiting);
    const kernel = this.#kernel;
    const facts: SegmentFacts = {
      contents: this.#sizes.length,
      lines: this.#contentLines[this.#sizes.length],
      textBytes: this.textBytes,
      textBlocks: this.#textLines.length - 1,
      longPostingsStart: this.#container.position,
    };
    const stored: ContentColumns & TextColumns = {
      contentHashes: joinHashes(this.#hashes),
      contentSizes: Uint32Array.from(this.#sizes),
      contentLines: Uint32Array.from(this.#contentLines),
      contentOffsets: Uint32Array.from(this.#contentOffsets),
      textPositions: Uint32Array.from(this.#textPositions),
      textLines: Uint32Array.from(this.#textLines),
      textOffsets: Uint32Array.from(this.#textOffsets),
    };
    kernel.startEncoding();
    this.#addChunks(kernel.nextLongPostings);
    this.#container.finish(facts, { ...stored, ...this.#addVocabulary(), ...this.#addGrams() });
  }

  /** Growing the kernel's memory empties the old view. */
  #memory(): Buffer {
    if (this.#heap.length === 0) this.#heap = Buffer.from(this.#kernel.memory.buffer);
    return this.#heap;
  }

  #reserveInput(size: number): void {
    if (size <= this.#inputCapacity) return;
    const old = this.#input;
    this.#inputCapacity = Math.max(size, 2 * this.#inputCapacity);
    this.#input = this.#kernel.allocate(this.#inputCapacity) >>> 0;
    this.#memory().copyWithin(this.#input, old, old + this.#waiting);
  }

  #addFullBlocks(end: number): void {
    let start = this.#input;
    while (end - start >= TEXT_BLOCK_BYTES) {
      const text = new Uint8Array(this.#memory().buffer, start, end - start);
      // A long line gets a block of its own, so that its short neighbours stay cheap to read.
      const size = text.lastIndexOf(LINE_END, TEXT_BLOCK_BYTES - 1) + 1 || text.indexOf(LINE_END) + 1;
      this.#addBlock(start, start + size);
      start += size;
    }
    this.#memory().copyWithin(this.#input, start, end);
    this.#waiting = end - start;
  }

  #addBlock(start: number, end: number): void {
    const block = this.#textLines.length - 1;
    this.#addOutput(this.#kernel.compress(start, end));
    this.#textPositions.push(this.#container.position);
    this.#textOffsets.push(this.#textOffsets[block] + end - start);
    this.#textLines.push(this.#kernel.tokenize(start, end, block, this.#textLines[block]));
  }

  #addOutput(size: number): void {
    this.#container.addChunk(new Uint8Array(this.#memory().buffer, this.#kernel.output.value >>> 0, size));
  }

  /** Adds all chunks that `next` makes, and returns their positions. */
  #addChunks(next: () => number, onChunk?: () => void): Uint32Array {
    const positions = [this.#container.position];
    for (let size = next(); size > 0; size = next()) {
      this.#addOutput(size);
      positions.push(this.#container.position);
      onChunk?.();
    }
    return Uint32Array.from(positions);
  }

  #addVocabulary(): VocabularyColumns {
    const kernel = this.#kernel;
    const fences: Uint8Array[] = [];
    const fenceBounds = [0];
    const fenceShared: number[] = [];
    const keyLengths: number[] = [];
    const letters: number[] = [];
    const sizes: number[] = [];
    const vocabularyPositions = this.#addChunks(kernel.nextVocabularyBlock, () => {
      const fence = kernel.fence.value >>> 0;
      const length = this.#heap.readUInt16LE(fence);
      fenceBounds.push(fenceBounds[fences.length] + length);
      fences.push(Buffer.copyBytesFrom(this.#heap, fence + 2, length));
      fenceShared.push(kernel.fenceShared.value);
      keyLengths.push(kernel.keyLengths.value);
      sizes.push(kernel.blockSize.value);
      letters.push(kernel.capitals.value, kernel.smallLetters.value);
    });
    return {
      vocabularyPositions,
      vocabularySizes: Uint32Array.from(sizes),
      fences: Buffer.concat(fences),
      fenceBounds: Uint32Array.from(fenceBounds),
      fenceShared: Uint8Array.from(fenceShared),
      keyLengths: Uint32Array.from(keyLengths),
      letters: Uint32Array.from(letters),
    };
  }

  #addGrams(): GramColumns {
    const grams: number[] = [];
    const gramPositions = this.#addChunks(this.#kernel.nextGramList, () => grams.push(this.#kernel.gram.value));
    return { grams: Uint32Array.from(grams), gramPositions };
  }
}
