import { cacheBytesFor, RingCache } from "../files/ring-cache.ts";
import { type StoredFile, spansOf, visitChunks } from "../files/stored-file.ts";
import { decompress } from "../text/kernel.ts";
import { CHECKSUM_BYTES } from "./format.ts";

/** Copying a larger chunk costs about as much as reading it. */
const MAX_CACHED_BYTES = 64 << 10;
/** Places must fit a u32, so the cache starts afresh here. */
const LAST_PLACE = 2 ** 31;
let shared: RingCache | undefined;
let ring: ArrayBuffer | undefined;

/** Small chunks that follow each other in a file. Those that were read last are kept in memory. */
export class CachedChunks {
  readonly #positions: Uint32Array;
  readonly #sizes: Uint32Array | undefined;
  readonly #file: StoredFile;
  /** Per chunk, its place in `#cache`. */
  readonly #places: Uint32Array;
  #cache: RingCache | undefined;

  /** `positions` say where each starts and the last ends. With `sizes` they are compressed, and have those sizes once read. */
  constructor(file: StoredFile, positions: Uint32Array, sizes?: Uint32Array) {
    this.#positions = positions;
    this.#sizes = sizes;
    this.#file = file;
    this.#places = new Uint32Array(positions.length - 1);
  }

  /** Visits some chunks, in any order. A payload is valid during its visit only, and a visit must not read chunks. */
  visit(chunks: Uint32Array, visit: (payload: Uint8Array) => void): void {
    const positions = this.#positions;
    const sizes = this.#sizes;
    shared ??= new RingCache(cacheBytesFor("vocabulary"));
    const cache = shared;
    if (this.#cache && this.#cache !== cache) this.#places.fill(0);
    this.#cache = cache;
    const missing: number[] = [];
    for (let i = 0; i < chunks.length; i++) {
      const chunk = chunks[i];
      const offset = cache.offsetOf(this.#places[chunk]);
      const size = sizes ? sizes[chunk] : positions[chunk + 1] - positions[chunk] - CHECKSUM_BYTES;
      if (offset < 0) missing.push(chunk);
      else visit(new Uint8Array(ring as ArrayBuffer, offset, size));
    }
    if (missing.length === 0) return;
    visitChunks(this.#file, spansOf(positions, missing), (stored, i) => {
      const payload = sizes ? decompress(stored, sizes[missing[i]]) : stored;
      if (cache === shared && payload.length <= Math.min(MAX_CACHED_BYTES, cacheBytesFor("vocabulary"))) {
        ring ??= new ArrayBuffer(cacheBytesFor("vocabulary"));
        this.#places[missing[i]] = cache.add(payload.length);
        new Uint8Array(ring, cache.offsetOf(this.#places[missing[i]])).set(payload);
        if (this.#places[missing[i]] > LAST_PLACE) shared = undefined;
      }
      visit(payload);
    });
  }
}
