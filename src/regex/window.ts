import { loadKernel, reserve } from "../base/assets.ts";
import { badArgument } from "../base/errors.ts";
import { WORD_RANGES } from "../text/unicode.generated.ts";
import type { Automaton } from "./automaton.ts";
import { MAX_STATES, ROW_WIDTH, START } from "./automaton-table.ts";

/** See assembly/main.ts. */
interface Kernel {
  readonly memory: WebAssembly.Memory;
  readonly OUTPUT: WebAssembly.Global;
  readonly OUTPUT_WORDS: WebAssembly.Global;
  readonly TABLE: WebAssembly.Global;
  readonly TEXT: WebAssembly.Global;
  readonly PADDING: WebAssembly.Global;
  readonly WORD_RANGES: WebAssembly.Global;
  setWordRangeCount(count: number): void;
  open(length: number, terminator: number): void;
  nonAsciiBytes(): number;
  countLines(from: number, to: number): number;
  holdsNeedle(program: number): number;
  findLines(program: number, minLength: number): number;
  findLongLines(minLength: number): number;
  findAnyLines(): number;
  findSpans(program: number): number;
}

/** Small enough to stay in the processor's cache from one pass to the next, and for its lines to fit the output. */
export const WINDOW_BYTES = 1 << 16;
/** The kernel and the regex library both address their memory with 32 bits. */
const MAX_TEXT_BYTES = 1 << 30;

/** A copy of some text in the kernel's memory. A thread has one, which holds its text until the next `open`. */
export class TextWindow {
  readonly kernel = loadKernel<Kernel>("regex", {
    automaton: { extendTable: (state: number, byte: number) => this.#automaton?.extend(state, byte, this.#table) },
  });
  /** What the last search wrote. */
  output = new Int32Array(0);
  length = 0;
  #memory = new Uint8Array(0);
  readonly #textAddress: number = this.kernel.TEXT.value;
  #programAddress = 0;
  #textCapacity = -1;
  #program: Uint8Array | undefined;
  #automaton: Automaton | undefined;
  #table = new Uint16Array(0);

  constructor() {
    this.#reserve(this.#textAddress);
    new Int32Array(this.#memory.buffer, this.kernel.WORD_RANGES.value).set(WORD_RANGES);
    this.kernel.setWordRangeCount(WORD_RANGES.length / 2);
    const fixedRows = new Uint16Array(this.#memory.buffer, this.kernel.TABLE.value);
    for (let state = 0; state < START; state++) fixedRows.fill(state, ROW_WIDTH * state, ROW_WIDTH * (state + 1));
  }

  open(bytes: Uint8Array, from: number, to: number, terminator: number): void {
    if (to - from > this.#textCapacity) this.#makeRoom(to - from);
    copyBytes(bytes, from, to, this.#memory, this.#textAddress);
    this.length = to - from;
    this.kernel.open(to - from, terminator);
  }

  /** Has the kernel judge lines by this automaton from now on. */
  use(automaton: Automaton): void {
    if (automaton !== this.#automaton) this.#table.set(automaton.rows);
    this.#automaton = automaton;
  }

  holdsNeedle(program: Uint8Array): boolean {
    return this.kernel.holdsNeedle(this.#install(program)) !== 0;
  }

  findLines(program: Uint8Array, minLength: number): number {
    return this.kernel.findLines(this.#install(program), minLength);
  }

  findSpans(program: Uint8Array): number {
    return this.kernel.findSpans(this.#install(program));
  }

  /** The program lies after the text, so it moves when the room for the text grows. */
  #makeRoom(textBytes: number): void {
    if (textBytes >= MAX_TEXT_BYTES) {
      throw badArgument("a line, or with -U a file, of more than 1 GiB cannot be searched; split it");
    }
    this.#textCapacity = (Math.floor(textBytes / WINDOW_BYTES) + 2) * WINDOW_BYTES;
    this.#programAddress = this.#textAddress + this.#textCapacity + this.kernel.PADDING.value;
    this.#program = undefined;
    this.#reserve(this.#programAddress);
  }

  #install(program: Uint8Array): number {
    if (program !== this.#program) {
      this.#reserve(this.#programAddress + program.length);
      this.#memory.set(program, this.#programAddress);
      this.#program = program;
    }
    return this.#programAddress;
  }

  #reserve(size: number): void {
    if (size <= this.#memory.length) return;
    const { memory, OUTPUT, OUTPUT_WORDS, TABLE } = this.kernel;
    this.#memory = reserve(memory, size);
    this.output = new Int32Array(memory.buffer, OUTPUT.value, OUTPUT_WORDS.value);
    this.#table = new Uint16Array(memory.buffer, TABLE.value + 2 * ROW_WIDTH * START, ROW_WIDTH * MAX_STATES);
  }
}

let shared: TextWindow | undefined;

export function textWindow(): TextWindow {
  shared ??= new TextWindow();
  return shared;
}

/** Up to this length, a loop over the bytes is faster than making a view for a native call. */
export const SHORT_BYTES = 64;

export function copyBytes(source: Uint8Array, from: number, to: number, target: Uint8Array, at: number): void {
  if (to - from > SHORT_BYTES) target.set(viewOf(source, from, to), at);
  else for (let i = from, j = at; i < to; i++, j++) target[j] = source[i];
}

/** As `subarray`, which is several times slower on a Buffer. */
export function viewOf(bytes: Uint8Array, from: number, to: number): Uint8Array {
  return new Uint8Array(bytes.buffer, bytes.byteOffset + from, to - from);
}
