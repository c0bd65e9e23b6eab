import { loadKernel } from "../../base/assets.ts";

/** Lines of a segment, as pairs of a first line and the line after the last, ascending and apart. */
export type Ranges = Uint32Array;

export const NO_LINES: Ranges = new Uint32Array(0);

/** What assembly/main.ts exports. */
interface Kernel {
  readonly memory: WebAssembly.Memory;
  start(lines: number, rangeCount: number): number;
  buffer(size: number): number;
  addLines(count: number): void;
  addRanges(count: number): void;
  addGaps(first: number, size: number): void;
  finish(): number;
}

/** Gathers lines in any order, and gives back those that lie within some ranges. */
class LineSet {
  readonly #kernel = loadKernel<Kernel>("postings");
  #bytes = new Uint8Array(0);
  #numbers = new Uint32Array(0);

  start(size: number, within: Ranges): this {
    this.#putNumbers(within, this.#kernel.start(size, within.length / 2));
    return this;
  }

  addLines(lines: Uint32Array): void {
    this.#putNumbers(lines, this.#kernel.buffer(lines.byteLength));
    this.#kernel.addLines(lines.length);
  }

  /** They may overlap, and come in any order. */
  addRanges(ranges: ArrayLike<number>): void {
    this.#putNumbers(ranges, this.#kernel.buffer(4 * ranges.length));
    this.#kernel.addRanges(ranges.length / 2);
  }

  /** Adds a first line, and those that follow it at these varint gaps. */
  addGaps(first: number, gaps: Uint8Array): void {
    const address = this.#kernel.buffer(gaps.length);
    this.#renewViews();
    this.#bytes.set(gaps, address);
    this.#kernel.addGaps(first, gaps.length);
  }

  finish(): Ranges {
    const size = this.#kernel.finish();
    const address = this.#kernel.buffer(0);
    this.#renewViews();
    return size === 0 ? NO_LINES : this.#numbers.slice(address / 4, (address + size) / 4);
  }

  #putNumbers(numbers: ArrayLike<number>, address: number): void {
    this.#renewViews();
    this.#numbers.set(numbers, address / 4);
  }

  /** Growing the kernel's memory empties the old views. */
  #renewViews(): void {
    if (this.#bytes.length > 0) return;
    this.#bytes = new Uint8Array(this.#kernel.memory.buffer);
    this.#numbers = new Uint32Array(this.#kernel.memory.buffer);
  }
}

let shared: LineSet | undefined;

/** An empty set for the lines below `size`, which keeps only those `within`. A thread has one: finish it before the next. */
export function lineSet(size: number, within: Ranges): LineSet {
  shared ??= new LineSet();
  return shared.start(size, within);
}

/** The lines `within` that any of these lists of ranges has. */
export function keepWithin(size: number, within: Ranges, lists: readonly ArrayLike<number>[]): Ranges {
  const lines = lineSet(size, within);
  for (const ranges of lists) lines.addRanges(ranges);
  return lines.finish();
}

/** How many lines some ranges have. */
export function countOf(ranges: Ranges): number {
  let count = 0;
  for (let i = 0; i < ranges.length; i += 2) count += ranges[i + 1] - ranges[i];
  return count;
}

/** Each line of some ranges. */
export function membersOf(ranges: Ranges): Uint32Array {
  const members = new Uint32Array(countOf(ranges));
  for (let i = 0, count = 0; i < ranges.length; i += 2) {
    for (let line = ranges[i]; line < ranges[i + 1]; line++) members[count++] = line;
  }
  return members;
}

/** The lines that both have. */
export function intersect(a: Ranges, b: Ranges): Ranges {
  const both = new Uint32Array(a.length + b.length);
  let length = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    both[length] = Math.max(a[i], b[j]);
    both[length + 1] = Math.min(a[i + 1], b[j + 1]);
    if (both[length] < both[length + 1]) length += 2;
    if (a[i + 1] < b[j + 1]) i += 2;
    else j += 2;
  }
  return both.subarray(0, length);
}
