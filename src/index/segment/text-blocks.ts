import { loadKernel } from "../../pool/assets.ts";

/** What assembly/main.ts exports. */
interface Kernel {
  readonly memory: WebAssembly.Memory;
  readonly HEAP: { readonly value: number };
  readonly SLACK: { readonly value: number };
  openBlock(compressed: number, target: number, size: number): void;
  copyLines(first: number, count: number, target: number): number;
  lastOffset(): number;
}

const PAGE_BYTES = 1 << 16;
/** Memory cannot shrink, so a kernel that a huge line made larger than this is not used again. */
const KEPT_KERNEL_BYTES = 32 << 20;
let keptKernel: Kernel | undefined;

/** Collects lines from text blocks, end to end. Only one may be in use at a time. */
export class LineCollector {
  /** The size of the lines so far. */
  length = 0;
  readonly #kernel: Kernel;
  readonly #heap: Uint8Array;
  readonly #compressed: number;
  readonly #text: number;
  readonly #lines: number;

  /** No block's text is over `blockBytes`, and all lines together are not over `totalBytes`. */
  constructor(blockBytes: number, totalBytes: number) {
    const kernel = keptKernel ?? loadKernel<Kernel>("segment");
    const slack = kernel.SLACK.value;
    this.#compressed = kernel.HEAP.value;
    // Text that does not compress grows by a 255th.
    this.#text = this.#compressed + blockBytes + (blockBytes >>> 7) + 2 * slack;
    this.#lines = this.#text + blockBytes + slack;
    const end = this.#lines + totalBytes + slack;
    const missing = end - kernel.memory.buffer.byteLength;
    if (missing > 0) kernel.memory.grow(Math.ceil(missing / PAGE_BYTES));
    keptKernel = end <= KEPT_KERNEL_BYTES ? kernel : undefined;
    this.#kernel = kernel;
    this.#heap = new Uint8Array(kernel.memory.buffer);
  }

  open(block: Uint8Array, textBytes: number): void {
    this.#heap.set(block, this.#compressed);
    this.#kernel.openBlock(this.#compressed, this.#text, textBytes);
  }

  /** Adds `count` lines of the open block from its line `first` on, or all the rest for 0. Returns their offset in it. */
  add(first: number, count: number): number {
    this.length += this.#kernel.copyLines(first, count, this.#lines + this.length);
    return this.#kernel.lastOffset();
  }

  /** Valid until the next collector is made. */
  bytes(): Buffer {
    return Buffer.from(this.#heap.buffer, this.#lines, this.length);
  }
}
