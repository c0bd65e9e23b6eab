const [UNSEEN, SEEN] = [0, -1];

/** The vocabulary gets half of the budget, up to this. */
const MAX_VOCABULARY_BYTES = 64 << 20;
/** Memory is touched only as a cache fills, which takes a large tree and queries that return to the same places. */
let budget = 320 << 20;

/** Sets what this thread's caches may take together. It must be called before an index is read. */
export function limitCaches(bytes: number): void {
  budget = bytes;
}

export function cacheBytesFor(kind: "text" | "vocabulary"): number {
  const vocabulary = Math.floor(Math.min(budget / 2, MAX_VOCABULARY_BYTES));
  return kind === "text" ? budget - vocabulary : vocabulary;
}

/** Where a cache has each of a segment's blocks of one kind. */
export type Places = Float64Array;

/** Notes that a block is being read, and tells whether it was before. */
export function isReadAgain(places: Places, block: number): boolean {
  if (places[block] !== UNSEEN) return true;
  places[block] = SEEN;
  return false;
}

/**
 * Keeps account of blocks in a ring of memory, where the newest overwrite the oldest. Its users let a block in on its
 * second reading, so that a single query, or a process that runs only one, pays nothing for it.
 */
export class RingCache {
  readonly #capacity: number;
  /** How many bytes ever went into the ring. A place is this count at the time, so it also tells whether it is overwritten. */
  #written: number;
  /** That count when the ring last started over. */
  #lapStart: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
    this.#written = capacity;
    this.#lapStart = capacity;
  }

  /** A block's offset in the ring, or -1. */
  find(places: Places, block: number): number {
    const place = places[block];
    if (place <= 0 || this.#written - place > this.#capacity) return -1;
    return (place < this.#lapStart ? place + this.#capacity : place) - this.#lapStart;
  }

  /** Takes room for a block, and returns its offset in the ring. */
  add(places: Places, block: number, size: number): number {
    if (this.#written + size > this.#lapStart + this.#capacity) {
      this.#lapStart += this.#capacity;
      this.#written = this.#lapStart;
    }
    places[block] = this.#written;
    this.#written += size;
    return places[block] - this.#lapStart;
  }
}
