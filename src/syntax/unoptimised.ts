// V8 optimises a hot WebAssembly function in the background, and a process cannot exit before that ends. For most
// grammars it takes a fraction of a second. Swift's lexer, one function of 435 KB, takes seconds and gains little.
import { setFlagsFromString } from "node:v8";

export const UNOPTIMISED_GRAMMARS = ["swift"];

const OPTIMISING_FLAGS = ["wasm-tier-up", "wasm-dynamic-tiering", "wasm-lazy-compilation"];

/** V8 has no such switch for one module, so the process's flags are off while this one is compiled. */
export function compileUnoptimised(wasm: BufferSource): WebAssembly.Module {
  for (const flag of OPTIMISING_FLAGS) setFlagsFromString(`--no-${flag}`);
  try {
    return new WebAssembly.Module(wasm);
  } finally {
    for (const flag of OPTIMISING_FLAGS.toReversed()) setFlagsFromString(`--${flag}`);
  }
}
