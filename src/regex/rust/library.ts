// All contact with rregex, which is Rust's regex crate as WebAssembly. Its documented calls take strings. Bytes are
// searched through the functions that it exports as `__wasm`, each of which frees the haystack that it is given.
import { createRequire } from "node:module";
import type { Captures, Class, Hir, Look as HirLook, Match, RRegex } from "rregex";
import type { CharSet } from "../../model/plan.ts";
import { codePoints } from "../../text/words.ts";
import { isSingle, rangesOf } from "../char-set.ts";
import { type Expression, type Look, literal, sequence, type WordEdge } from "../expression.ts";
import { copyBytes } from "../window.ts";

type WasmResult = [value: number, error: number, failed: number];

interface Wasm {
  readonly memory: WebAssembly.Memory;
  /** The JavaScript values that results refer to. */
  readonly __wbindgen_export_2: WebAssembly.Table;
  __externref_table_dealloc(slot: number): void;
  __wbindgen_malloc(size: number, alignment: number): number;
  __wbindgen_free(address: number, size: number, alignment: number): void;
  rregex_shortestMatch(regex: number, haystack: number, length: number): number;
  rregex_findAll(regex: number, haystack: number, length: number): WasmResult;
  rregex_capturesAll(regex: number, haystack: number, length: number): WasmResult;
}

interface Library {
  readonly RRegex: new (source: string) => RRegex & { __destroy_into_raw(): number };
  readonly __wasm: Wasm;
}

const NO_MATCH = 0x100000001;
/** The library keeps a regex's memory even after `free`, so an instance that has grown beyond this is replaced. */
const MAX_MEMORY_BYTES = 48 << 20;
/** V8 may answer any growth of the memory with a full collection, so it is made to grow in steps of this size. */
const GROWTH_BYTES = 8 << 20;

let reserved = 0;
let loaded: Library | undefined;
/** How many instances have been replaced. */
let generation = 0;
let heap = new Uint8Array(0);

function library(): Library {
  loaded ??= createRequire(import.meta.url)("rregex") as Library;
  return loaded;
}

/** Called for new patterns only: two large ones that are in use must not replace each other's instance in turn. */
function replaceIfGrown(): void {
  if (!loaded || loaded.__wasm.memory.buffer.byteLength === reserved) return;
  const { memory, __wbindgen_malloc: allocate, __wbindgen_free: free } = loaded.__wasm;
  if (memory.buffer.byteLength <= MAX_MEMORY_BYTES) {
    free(allocate(GROWTH_BYTES, 1), GROWTH_BYTES, 1);
    reserved = memory.buffer.byteLength;
    return;
  }
  const require = createRequire(import.meta.url);
  delete require.cache[require.resolve("rregex")];
  loaded = undefined;
  heap = new Uint8Array(0);
  generation++;
}

/** The parsed form of a pattern and the names of its groups. Throws the library's own error. */
export function syntaxOf(source: string): { hir: Hir; groupNames: (string | undefined)[] } {
  replaceIfGrown();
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

function take<Value>(wasm: Wasm, [value, error, failed]: WasmResult): Value {
  const slot = failed ? error : value;
  const taken = wasm.__wbindgen_export_2.get(slot);
  wasm.__externref_table_dealloc(slot);
  if (failed) throw taken;
  return taken;
}

/** A compiled pattern. Haystacks are UTF-8 but for 0xFF bytes, which match nothing. Offsets count from `from`. */
export class RustRegex {
  readonly #source: string;
  /** Only numbers are kept, so that a replaced instance can be collected. */
  #address = 0;
  #generation = -1;

  /** Throws the library's own error. */
  constructor(source: string) {
    this.#source = source;
    replaceIfGrown();
    this.#compile();
  }

  /** Where the first match, or a shorter one, ends; or -1. */
  firstEnd(bytes: Uint8Array, from: number, to: number): number {
    const wasm = this.#compile();
    const end = wasm.rregex_shortestMatch(this.#address, copyIn(wasm, bytes, from, to), to - from);
    return end === NO_MATCH ? -1 : end;
  }

  matches(bytes: Uint8Array): Match[] {
    const wasm = this.#compile();
    return take(wasm, wasm.rregex_findAll(this.#address, copyIn(wasm, bytes, 0, bytes.length), bytes.length));
  }

  captures(bytes: Uint8Array): Captures[] {
    const wasm = this.#compile();
    return take(wasm, wasm.rregex_capturesAll(this.#address, copyIn(wasm, bytes, 0, bytes.length), bytes.length));
  }

  /** Makes sure that the current instance holds this regex. */
  #compile(): Wasm {
    const current = library();
    if (this.#generation !== generation) {
      this.#address = new current.RRegex(this.#source).__destroy_into_raw();
      this.#generation = generation;
    }
    return current.__wasm;
  }
}

// Converts between an `Expression` and the regex library's forms: its parsed tree, and its pattern syntax.

const WORD_EDGES: Readonly<Record<string, WordEdge>> = {
  Word: "\\b",
  WordNegate: "\\B",
  WordStart: "\\<",
  WordEnd: "\\>",
  WordStartHalf: "\\b{start-half}",
  WordEndHalf: "\\b{end-half}",
};

function lookOf({ "@variant": name }: HirLook): Look {
  if (name === "Start" || name === "End") return { kind: "text", at: name === "Start" ? "\\A" : "\\z" };
  if (name.endsWith("LF"))
    return { kind: "line", at: name.startsWith("Start") ? "^" : "$", crlf: name.endsWith("CRLF") };
  return { kind: "word", at: WORD_EDGES[name.replace(/Ascii|Unicode/, "")], unicode: name.includes("Unicode") };
}

function setOfClass({ "@values": [{ ranges }] }: Class): CharSet {
  const charOf = (end: string | number): number => (typeof end === "number" ? end : (end.codePointAt(0) as number));
  const set: number[] = [];
  for (const { start, end } of ranges) set.push(charOf(start), charOf(end));
  return set;
}

/** Converts the library's parsed form, which never holds raw bytes. */
export function fromHir({ kind }: Hir): Expression {
  switch (kind["@variant"]) {
    case "Empty":
      return sequence([]);
    case "Literal":
      return sequence(codePoints(Buffer.from(kind["@values"][0]["@values"][0]).toString()).map(literal));
    case "Class":
      return { kind: "char", set: setOfClass(kind["@values"][0]) };
    case "Look":
      return lookOf(kind["@values"][0]);
    case "Repetition": {
      const [{ min, max, greedy, sub }] = kind["@values"];
      return { kind: "repeat", min, max: max ?? Infinity, greedy, of: fromHir(sub) };
    }
    case "Capture":
      return { kind: "group", index: kind["@values"][0].index, of: fromHir(kind["@values"][0].sub) };
    case "Concat":
      return sequence(kind["@values"][0].map(fromHir).flatMap((part) => (part.kind === "sequence" ? part.of : part)));
    case "Alternation":
      return { kind: "choice", of: kind["@values"][0].map(fromHir) };
  }
}

const escaped = (char: number): string => `\\x{${char.toString(16)}}`;

function printSet(set: CharSet): string {
  if (set.length === 0) return "[a&&b]";
  if (isSingle(set)) return escaped(set[0]);
  const ranges = rangesOf(set).map(([first, last]) => escaped(first) + (first < last ? `-${escaped(last)}` : ""));
  return `[${ranges.join("")}]`;
}

/** What a group is called in a printed pattern. The library tells which groups took part only by name. */
export const groupLabel = (index: number): string => `g${index}`;

/** A pattern that means this expression. A raw byte is printed as the code point of the same number. */
export function print(node: Expression): string {
  switch (node.kind) {
    case "char":
    case "byte":
      return printSet(node.set);
    case "text":
      return node.at;
    case "line":
      return `(?m${node.crlf ? "R" : ""}:${node.at})`;
    case "word":
      return node.unicode ? node.at : `(?-u:${node.at})`;
    case "group":
      return `(?<${groupLabel(node.index)}>${print(node.of)})`;
    case "repeat": {
      const operand = node.of.kind === "group" ? print(node.of) : `(?:${print(node.of)})`;
      return `${operand}{${node.min},${node.max === Infinity ? "" : node.max}}${node.greedy ? "" : "?"}`;
    }
    case "sequence":
      return node.of.map((child) => (child.kind === "choice" ? `(?:${print(child)})` : print(child))).join("");
    case "choice":
      return node.of.map(print).join("|");
  }
}
