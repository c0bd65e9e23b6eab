/** Memory is touched only as a cache fills, which takes many different queries. */
let budget = 128 << 20;

/** Sets what this thread's caches may take together. It must be called before an index is read. */
export function limitCaches(bytes: number): void {
  budget = bytes;
}

export function cacheBytesFor(kind: "text" | "vocabulary"): number {
  return Math.floor((kind === "text" ? 5 / 8 : 3 / 8) * budget);
}

/**
 * Keeps account of a ring of memory, where the newest things overwrite the oldest. A thing's place is how much had ever
 * gone into the ring before it, which also tells whether it is overwritten. Nothing has the place 0.
 */
export class RingCache {
  readonly #capacity: number;
  #written: number;
  /** The place at which the ring last started over. */
  #lapStart: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
    this.#written = capacity + 1;
    this.#lapStart = capacity + 1;
  }

  /** Where in the ring a place is, or -1 if it is no more. */
  offsetOf(place: number): number {
    if (this.#written - place > this.#capacity) return -1;
    return (place < this.#lapStart ? place + this.#capacity : place) - this.#lapStart;
  }

  /** Takes room, up to the whole ring, and returns its place. */
  add(size: number): number {
    if (this.#written + size > this.#lapStart + this.#capacity) {
      this.#lapStart += this.#capacity;
      this.#written = this.#lapStart;
    }
    this.#written += size;
    return this.#written - size;
  }
}
