import { loadKernel } from "../../base/assets.ts";

/** What assembly/main.ts exports. */
export interface TextKernel {
  readonly memory: WebAssembly.Memory;
  readonly HEAP: { readonly value: number };
  readonly SLACK: { readonly value: number };
  openBlock(compressed: number, target: number, size: number): void;
  decodeBlock(): void;
  setPieces(cuts: number, starts: number, bounds: number, lines: number): void;
  takePieces(first: number, end: number): void;
  cutSlices(
    first: number,
    end: number,
    target: number,
    segment: number,
    line: number,
    count: number,
    offset: number,
  ): number;
  gather(pieces: number, count: number, bounds: number, target: number): void;
}

export const loadTextKernel = (): TextKernel => loadKernel<TextKernel>("text");

/** Room for a vocabulary block, in either form. */
const SMALL_BLOCK_BYTES = 16 << 10;
let small: { readonly kernel: TextKernel; readonly heap: Uint8Array; readonly start: number } | undefined;

/** All of a small block, valid until the next call. */
export function decompress(stored: Uint8Array, size: number): Uint8Array {
  if (!small) {
    const kernel = loadTextKernel();
    kernel.memory.grow(1);
    small = { kernel, heap: new Uint8Array(kernel.memory.buffer), start: kernel.HEAP.value };
  }
  const { kernel, heap, start } = small;
  heap.set(stored, start);
  kernel.openBlock(start, start + SMALL_BLOCK_BYTES, size);
  kernel.decodeBlock();
  return new Uint8Array(heap.buffer, start + SMALL_BLOCK_BYTES, size);
}
