import { loadKernel, reserve } from "../../base/assets.ts";
import type { CharSet } from "../../model/plan.ts";

/** What assembly/main.ts exports. */
interface Kernel {
  readonly memory: WebAssembly.Memory;
  readonly BLOCK: { readonly value: number };
  readonly SETS: { readonly value: number };
  readonly TEXT: { readonly value: number };
  readonly WORD_ENDS: { readonly value: number };
  setFragment(count: number): void;
  chooseHolding(): number;
  chooseNear(keyLength: number, edits: number): number;
}

/** What a fragment has before or after its characters, where it starts or ends a word. */
export const WORD_EDGE: CharSet = [-1, -1];

/** Chooses among the words of a vocabulary block, and gives a bit for each. It holds one list of sets at a time. */
class BlockScanner {
  readonly #kernel = loadKernel<Kernel>("lookup");
  readonly #block = this.#kernel.BLOCK.value;
  readonly #sets = this.#kernel.SETS.value;
  readonly #text = this.#kernel.TEXT.value;
  readonly #wordEnds = this.#kernel.WORD_ENDS.value / 4;
  /** It holds the words of the last block in full. */
  bytes = new Uint8Array(0);
  #numbers = new Int32Array(0);
  #installed: readonly CharSet[] | undefined;

  /** The words that hold up to WINDOW_OVERLAP characters from these sets in a row. */
  holding(block: Uint8Array, fragment: readonly CharSet[]): number {
    this.#take(block, fragment);
    return this.#kernel.chooseHolding();
  }

  /** The words that may be within some edits of a key. `alphabet` is one set: its characters in all cases, and the joiners. */
  near(block: Uint8Array, alphabet: readonly [CharSet], keyLength: number, edits: number): number {
    this.#take(block, alphabet);
    return this.#kernel.chooseNear(keyLength, edits);
  }

  /** Where a word of the last block starts in `bytes`. */
  startOf(word: number): number {
    return word === 0 ? this.#text + 1 : this.#numbers[this.#wordEnds + word - 1];
  }

  endOf(word: number): number {
    return this.#numbers[this.#wordEnds + word] - 1;
  }

  #take(block: Uint8Array, sets: readonly CharSet[]): void {
    if (sets !== this.#installed) this.#install(sets);
    this.bytes.set(block, this.#block);
  }

  #install(sets: readonly CharSet[]): void {
    let at = this.#sets / 4;
    for (const set of sets) {
      if (at + 1 + set.length > this.#numbers.length) {
        this.bytes = reserve(this.#kernel.memory, 4 * (at + 1 + set.length));
        this.#numbers = new Int32Array(this.bytes.buffer);
      }
      this.#numbers[at++] = set.length;
      for (let i = 0; i < set.length; i++) this.#numbers[at++] = set[i];
    }
    this.#kernel.setFragment(sets.length);
    this.#installed = sets;
  }
}

let shared: BlockScanner | undefined;

export function blockScanner(): BlockScanner {
  shared ??= new BlockScanner();
  return shared;
}
