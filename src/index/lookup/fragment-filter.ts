import type { CharSet } from "../../model/plan.ts";
import { loadKernel, reserve } from "../../pool/assets.ts";

/** What assembly/main.ts exports. */
interface Kernel {
  readonly memory: WebAssembly.Memory;
  readonly BLOCK: { readonly value: number };
  readonly SETS: { readonly value: number };
  setFragment(count: number): void;
  chooseWords(): number;
}

const WORD_EDGE: CharSet = [-1, -1];

/** The thread's kernel, which holds one fragment at a time. */
class Chooser {
  readonly #kernel = loadKernel<Kernel>("lookup");
  readonly #block = this.#kernel.BLOCK.value;
  readonly #sets = this.#kernel.SETS.value;
  #bytes = new Uint8Array(0);
  #numbers = new Int32Array(0);
  #fragment: readonly CharSet[] | undefined;

  choose(fragment: readonly CharSet[], block: Uint8Array): number {
    if (fragment !== this.#fragment) this.#install(fragment);
    this.#bytes.set(block, this.#block);
    return this.#kernel.chooseWords();
  }

  #install(fragment: readonly CharSet[]): void {
    let at = this.#sets / 4;
    for (const set of fragment) {
      if (at + 1 + set.length > this.#numbers.length) {
        this.#bytes = reserve(this.#kernel.memory, 4 * (at + 1 + set.length));
        this.#numbers = new Int32Array(this.#bytes.buffer);
      }
      this.#numbers[at++] = set.length;
      for (let i = 0; i < set.length; i++) this.#numbers[at++] = set[i];
    }
    this.#kernel.setFragment(fragment.length);
    this.#fragment = fragment;
  }
}

let chooser: Chooser | undefined;

/** Accepts the words that hold up to WINDOW_OVERLAP characters from given sets in a row. */
export class FragmentFilter {
  readonly #sets: readonly CharSet[];

  constructor(chars: readonly CharSet[], startsWord: boolean, endsWord: boolean) {
    const sets = startsWord ? [WORD_EDGE, ...chars] : chars;
    this.#sets = endsWord ? [...sets, WORD_EDGE] : sets;
  }

  /** A bit for each accepted word of a vocabulary block. */
  choose(block: Uint8Array): number {
    chooser ??= new Chooser();
    return chooser.choose(this.#sets, block);
  }
}
