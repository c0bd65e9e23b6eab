/** Memory is touched only as a cache fills, which takes many different queries. */
let budget = 128 << 20;

/** Each edit leaves entries that nothing will ask for again, so a ring uses no more than the largest index could fill. */
const USEFUL = { bytes: 4 << 20, perIndexByte: 4 };
let largestIndexBytes = 0;

/** Tells the caches how much text an index has that is about to be read. */
export function expectIndexOf(bytes: number): void {
  largestIndexBytes = Math.max(largestIndexBytes, bytes);
}

/** Sets what this thread's caches may take together. It must be called before an index is read. */
export function limitCaches(bytes: number): void {
  budget = bytes;
}

export function cacheBytesFor(kind: "text" | "vocabulary"): number {
  return Math.floor((kind === "text" ? 5 / 8 : 3 / 8) * budget);
}

/**
 * The bookkeeping of a ring buffer, where the newest entries overwrite the oldest. An entry's place is how much had ever been
 * written before it, which also tells whether it has been overwritten. No entry has the place 0.
 */
export class RingCache {
  readonly #capacity: number;
  readonly #unitBytes: number;
  #written: number;
  /** The place at which the ring last started over. */
  #lapStart: number;

  /** Its capacity, sizes and places count units of `unitBytes`. */
  constructor(capacity: number, unitBytes = 1) {
    this.#capacity = capacity;
    this.#unitBytes = unitBytes;
    this.#written = capacity + 1;
    this.#lapStart = capacity + 1;
  }

  /** Where in the ring a place is, or -1 if it has been overwritten. */
  offsetOf(place: number): number {
    if (this.#written - place > this.#capacity) return -1;
    return (place < this.#lapStart ? place + this.#capacity : place) - this.#lapStart;
  }

  /** Takes room, up to the whole ring, and returns its place. */
  add(size: number): number {
    const useful = (USEFUL.bytes + USEFUL.perIndexByte * largestIndexBytes) / this.#unitBytes;
    if (this.#written + size > this.#lapStart + Math.min(this.#capacity, useful)) {
      this.#lapStart += this.#capacity;
      this.#written = this.#lapStart;
    }
    this.#written += size;
    return this.#written - size;
  }
}
