import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

/** Where a file of dist/ is, whether the caller runs from the sources or from a bundle. */
export function assetPath(name: string): string {
  return createRequire(import.meta.url).resolve(`#dist/${name}`);
}

/** A new instance, with its own memory, of the kernel that was built from `NAME/assembly/main.ts`. */
export function loadKernel<Exports>(name: string): Exports {
  return new WebAssembly.Instance(new WebAssembly.Module(readFileSync(assetPath(`${name}.wasm`)))).exports as Exports;
}
