// All contact with rregex, which is Rust's regex crate as WebAssembly. Its documented calls take strings. Bytes are
// searched through the functions that it exports as `__wasm`, each of which frees the haystack that it is given.
import { createRequire } from "node:module";
import type { Captures, Hir, Match, RRegex } from "rregex";
import { copyBytes } from "../copy.ts";

type Outcome = [value: number, error: number, failed: number];

interface Wasm {
  readonly memory: WebAssembly.Memory;
  /** The JavaScript values that results refer to. */
  readonly __wbindgen_export_2: WebAssembly.Table;
  __externref_table_dealloc(slot: number): void;
  __wbindgen_malloc(size: number, alignment: number): number;
  rregex_shortestMatch(regex: number, haystack: number, length: number): number;
  rregex_findAll(regex: number, haystack: number, length: number): Outcome;
  rregex_capturesAll(regex: number, haystack: number, length: number): Outcome;
}

interface Library {
  readonly RRegex: new (source: string) => RRegex & { readonly __wbg_ptr: number };
  readonly __wasm: Wasm;
}

const NO_MATCH = 0x100000001;
/** The garbage collector does not see the library's memory, so the oldest regex is freed beyond this many. */
const MAX_LIVE = 64;

let loaded: Library | undefined;
let heap = new Uint8Array(0);
const live: Regex[] = [];

function library(): Library {
  loaded ??= createRequire(import.meta.url)("rregex") as Library;
  return loaded;
}

/** The parsed form of a pattern and the names of its groups. Throws the library's own error. */
export function syntaxOf(source: string): { hir: Hir; groupNames: (string | undefined)[] } {
  const regex = new (library().RRegex)(source);
  try {
    return { hir: regex.syntax(), groupNames: regex.captureNames().map((name) => name ?? undefined) };
  } finally {
    regex.free();
  }
}

function copyIn(wasm: Wasm, bytes: Uint8Array, from: number, to: number): number {
  const address = wasm.__wbindgen_malloc(to - from, 1) >>> 0;
  // Growing the memory empties every view of it.
  if (heap.length === 0) heap = new Uint8Array(wasm.memory.buffer);
  copyBytes(bytes, from, to, heap, address);
  return address;
}

function take<Value>(wasm: Wasm, [value, error, failed]: Outcome): Value {
  const slot = failed ? error : value;
  const taken = wasm.__wbindgen_export_2.get(slot);
  wasm.__externref_table_dealloc(slot);
  if (failed) throw taken;
  return taken;
}

/** A compiled pattern. Haystacks are UTF-8 but for 0xFF bytes, which match nothing. Offsets count from `from`. */
export class Regex {
  private readonly source: string;
  private readonly wasm = library().__wasm;
  private compiled: InstanceType<Library["RRegex"]> | undefined;

  /** Throws the library's own error. */
  constructor(source: string) {
    this.source = source;
    this.address();
  }

  /** Where the first match, or a shorter one, ends; or -1. */
  firstEnd(bytes: Uint8Array, from: number, to: number): number {
    const end = this.wasm.rregex_shortestMatch(this.address(), copyIn(this.wasm, bytes, from, to), to - from);
    return end === NO_MATCH ? -1 : end;
  }

  matches(bytes: Uint8Array, from: number, to: number): Match[] {
    return take(this.wasm, this.wasm.rregex_findAll(this.address(), copyIn(this.wasm, bytes, from, to), to - from));
  }

  captures(bytes: Uint8Array, from: number, to: number): Captures[] {
    return take(this.wasm, this.wasm.rregex_capturesAll(this.address(), copyIn(this.wasm, bytes, from, to), to - from));
  }

  private address(): number {
    if (!this.compiled) {
      this.compiled = new (library().RRegex)(this.source);
      if (live.push(this) > MAX_LIVE) live.shift()?.free();
    }
    return this.compiled.__wbg_ptr;
  }

  private free(): void {
    this.compiled?.free();
    this.compiled = undefined;
  }
}
