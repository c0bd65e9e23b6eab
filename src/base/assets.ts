import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Where a file of dist/ is. This file and the bundles in dist/lib/ lie equally deep, so it holds for both. */
export function assetPath(name: string): string {
  return fileURLToPath(new URL(`../../dist/${name}`, import.meta.url));
}

/** A new instance, with its own memory, of the kernel that was built from `NAME/assembly/main.ts`. */
export function loadKernel<Exports>(name: string, imports?: WebAssembly.Imports): Exports {
  const module = new WebAssembly.Module(readFileSync(assetPath(`${name}.wasm`)));
  return new WebAssembly.Instance(module, imports).exports as Exports;
}

const PAGE_BYTES = 1 << 16;

/** Grows a kernel's memory to at least `size` bytes, which empties all older views of it, and gives a new one. */
export function reserve(memory: WebAssembly.Memory, size: number): Uint8Array<ArrayBuffer> {
  memory.grow(Math.max(0, Math.ceil((size - memory.buffer.byteLength) / PAGE_BYTES)));
  return new Uint8Array(memory.buffer);
}
