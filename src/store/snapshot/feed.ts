import type { Segment } from "../segment/segment.ts";
import type { LineRange } from "../text/read-batch.ts";
import type { ReadBatchBuilder } from "../text/read-batch-builder.ts";
import type { SliceCache } from "../text/slice-cache.ts";
import type { StretchWalk } from "./stretches.ts";

const STRETCHES_AHEAD = 64;

/** Feeds a packer, some stretches behind the walk, so that the cache can look for those together. */
export class Feed {
  readonly #walk: StretchWalk<Segment>;
  readonly #cache: SliceCache | undefined;
  readonly #ahead: LineRange[] = [];
  #next = 0;
  #count = 0;

  constructor(walk: StretchWalk<Segment>, cache: SliceCache | undefined) {
    this.#walk = walk;
    this.#cache = cache;
  }

  /** Returns whether there was anything left to pack. */
  fill(packer: ReadBatchBuilder): boolean {
    while (!packer.isFull && (this.#next < this.#count || this.#walkOn())) {
      const stretch = this.#ahead[this.#next];
      packer.add(stretch);
      if (stretch.from === stretch.to) this.#next++;
    }
    return !packer.isEmpty;
  }

  #walkOn(): boolean {
    const ahead = this.#ahead;
    let count = 0;
    for (; count < STRETCHES_AHEAD && this.#walk.advance(); count++) {
      const { holder, from, to, row, lineShift, offsetShift } = this.#walk.stretch;
      ahead[count] = { holder, from, to, row, lineShift, offsetShift };
    }
    this.#cache?.prefetch(ahead, count);
    this.#next = 0;
    this.#count = count;
    return count > 0;
  }
}
