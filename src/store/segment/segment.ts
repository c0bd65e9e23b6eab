import { type ColumnsOf, Container, type SharedColumns } from "../files/container.ts";
import { cacheBytesFor, RingCache } from "../files/ring-cache.ts";
import { closeFile, type StoredFile, spansOf, visitChunks } from "../files/stored-file.ts";
import { decompress } from "../text/piece-collector.ts";
import { CHECKSUM_BYTES, GRAM_COUNT } from "./format.ts";
import { HashIndex } from "./hashes.ts";
import { SkipTable } from "./numbers.ts";

/** Copying a larger chunk costs about as much as reading it. */
const MAX_CACHED_BYTES = 64 << 10;
/** Places must fit a u32, so the cache starts afresh here. */
const LAST_PLACE = 2 ** 31;
let shared: RingCache | undefined;
let ring: ArrayBuffer | undefined;

/** Small chunks that follow each other in a file. Those that were read last are kept in memory. */
class CachedChunks {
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

export interface SegmentFacts {
  readonly contents: number;
  readonly lines: number;
  readonly textBytes: number;
  readonly textBlocks: number;
  readonly longPostingsStart: number;
}

// The columns of format.ts, in groups that are needed together.
const [U8, U32] = [Uint8Array, Uint32Array];
const CONTENT = { contentHashes: U32, contentSizes: U32, contentLines: U32, contentOffsets: U32 };
const TEXT = { textPositions: U32, textLines: U32, textOffsets: U32 };
const FENCES = { fences: U8, fenceBounds: U32, fenceShared: U8 };
const VOCABULARY = { vocabularyPositions: U32, vocabularySizes: U32, ...FENCES, keyLengths: U32, letters: U32 };
const GRAMS = { grams: U32, gramPositions: U32 };

export type ContentColumns = ColumnsOf<typeof CONTENT>;
export type TextColumns = ColumnsOf<typeof TEXT>;
export type VocabularyColumns = ColumnsOf<typeof VOCABULARY>;
export type GramColumns = ColumnsOf<typeof GRAMS>;

/** What another thread needs to read a segment, for as long as the thread that opened it holds it. */
export interface SharedSegment {
  /** Its id on that thread. */
  readonly id: number;
  readonly name: string;
  readonly file: StoredFile;
  readonly columns: SharedColumns<SegmentFacts>;
}

let opened = 0;

/** An open segment. Its columns are read when they are first needed, and its file stays open while it has holders. */
export class Segment {
  /** Its name in the index's directory, unless it is only in memory. */
  readonly name: string;
  readonly file: StoredFile;
  readonly facts: SegmentFacts;
  contents: ContentColumns;
  /** No other segment that this thread opens has it. */
  readonly id = ++opened;
  readonly #container: Container<SegmentFacts>;
  #byHash: HashIndex | undefined;
  #text: TextColumns | undefined;
  #vocabulary: VocabularyColumns | undefined;
  #grams: GramColumns | undefined;
  #gramSkips: SkipTable | undefined;
  #lineSkips: SkipTable | undefined;
  #vocabularyBlocks: CachedChunks | undefined;
  #gramLists: CachedChunks | undefined;
  #shared: SharedColumns<SegmentFacts> | undefined;
  #holders = 1;

  constructor(name: string, file: StoredFile, shared?: SharedColumns<SegmentFacts>) {
    this.#container = new Container(file, shared);
    this.name = name;
    this.file = file;
    this.facts = this.#container.facts;
    this.contents = this.#container.columns(CONTENT);
  }

  get byHash(): HashIndex {
    this.#byHash ??= new HashIndex(this.contents.contentHashes);
    return this.#byHash;
  }

  get text(): TextColumns {
    this.#text ??= this.#container.columns(TEXT);
    return this.#text;
  }

  get vocabulary(): VocabularyColumns {
    this.#vocabulary ??= this.#container.columns(VOCABULARY);
    return this.#vocabulary;
  }

  get grams(): GramColumns {
    this.#grams ??= this.#container.columns(GRAMS);
    return this.#grams;
  }

  /** The position in `grams` of the first that is at least this one. */
  findGram(gram: number): number {
    this.#gramSkips ??= new SkipTable(this.grams.grams, GRAM_COUNT);
    return this.#gramSkips.lastAtMost(gram - 1) + 1;
  }

  /** The text block that holds a line. */
  findBlock(line: number): number {
    this.#lineSkips ??= new SkipTable(this.text.textLines, this.facts.lines);
    return this.#lineSkips.lastAtMost(line);
  }

  get vocabularyBlocks(): CachedChunks {
    const { vocabularyPositions, vocabularySizes } = this.vocabulary;
    this.#vocabularyBlocks ??= new CachedChunks(this.file, vocabularyPositions, vocabularySizes);
    return this.#vocabularyBlocks;
  }

  get gramLists(): CachedChunks {
    this.#gramLists ??= new CachedChunks(this.file, this.grams.gramPositions);
    return this.#gramLists;
  }

  share(): SharedSegment {
    if (!this.#shared) {
      this.#shared = this.#container.share({ ...this.contents });
      this.contents = this.#container.columns(CONTENT);
      this.#byHash = undefined;
    }
    return { id: this.id, name: this.name, file: this.file, columns: this.#shared };
  }

  hold(): this {
    this.#holders++;
    return this;
  }

  release(): void {
    if (--this.#holders === 0) closeFile(this.file);
  }
}
