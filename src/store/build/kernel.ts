import { loadKernel } from "../../base/assets.ts";
import { CASE_FOLDS, WORD_RANGES } from "../../text/unicode.generated.ts";
import { MARK_NUMBERS, SYMBOLS } from "../segment/grams.ts";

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
