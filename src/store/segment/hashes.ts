import { createHash } from "node:crypto";

/** Hashes are kept end to end in arrays of u32, this many for each. */
export const HASH_WIDTH = 5;

/** The name that git gives a blob of these bytes, so that a commit's tree can say what is already stored. */
export function hashOf(text: Uint8Array): Buffer {
  return createHash("sha1").update(`blob ${text.length}\0`).update(text).digest();
}

export function joinHashes(hashes: readonly Uint8Array[]): Uint32Array {
  const joined = new Uint32Array(hashes.length * HASH_WIDTH);
  const bytes = new Uint8Array(joined.buffer);
  for (const [i, hash] of hashes.entries()) bytes.set(hash, i * HASH_WIDTH * 4);
  return joined;
}

/** Finds a hash's position among many. */
export class HashIndex {
  readonly #hashes: Uint32Array;
  /** Positions plus one, at the slot that a hash's own first bits choose. */
  readonly #slots: Int32Array;

  constructor(hashes: Uint32Array) {
    const count = hashes.length / HASH_WIDTH;
    const slots = new Int32Array(2 ** Math.ceil(Math.log2(3 * count + 1)));
    const mask = slots.length - 1;
    for (let i = 0; i < count; i++) {
      let slot = hashes[i * HASH_WIDTH] & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = i + 1;
    }
    this.#hashes = hashes;
    this.#slots = slots;
  }

  /** The position of the `index`th of `others`, or -1. */
  find(others: Uint32Array, index: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    const start = index * HASH_WIDTH;
    for (let slot = others[start] & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const own = (slots[slot] - 1) * HASH_WIDTH;
      let same = 0;
      while (same < HASH_WIDTH && this.#hashes[own + same] === others[start + same]) same++;
      if (same === HASH_WIDTH) return slots[slot] - 1;
    }
    return -1;
  }
}
