import { Container } from "../files/container.ts";
import { closeFile, type StoredFile } from "../files/stored-file.ts";
import { HashIndex } from "./hashes.ts";

export interface SegmentFacts {
  readonly contents: number;
  readonly lines: number;
  readonly textBytes: number;
  readonly textBlocks: number;
  readonly longPostingsStart: number;
}

/** The columns of format.ts, in groups that are needed together. */
export interface ContentColumns {
  readonly contentHashes: Uint32Array;
  readonly contentSizes: Uint32Array;
  readonly contentLines: Uint32Array;
  readonly contentOffsets: Float64Array;
}
export interface TextColumns {
  readonly textPositions: Float64Array;
  readonly textLines: Uint32Array;
  readonly textOffsets: Float64Array;
}
export interface VocabularyColumns {
  readonly vocabularyPositions: Float64Array;
  readonly fences: Uint8Array;
  readonly fenceBounds: Uint32Array;
  readonly fenceShared: Uint8Array;
  readonly keyLengths: Uint32Array;
}
export interface GramColumns {
  readonly grams: Uint32Array;
  readonly gramPositions: Float64Array;
}

/** An open segment. Its columns are read when they are first needed, and its file stays open while it has holders. */
export class Segment {
  /** Its name in the index's directory, unless it is only in memory. */
  readonly name: string;
  readonly file: StoredFile;
  readonly facts: SegmentFacts;
  readonly contents: ContentColumns;
  readonly #container: Container<SegmentFacts>;
  #byHash: HashIndex | undefined;
  #text: TextColumns | undefined;
  #vocabulary: VocabularyColumns | undefined;
  #grams: GramColumns | undefined;
  #holders = 1;

  constructor(name: string, file: StoredFile) {
    const container = new Container<SegmentFacts>(file);
    this.name = name;
    this.file = file;
    this.facts = container.facts;
    this.#container = container;
    this.contents = {
      contentHashes: container.column("contentHashes", Uint32Array),
      contentSizes: container.column("contentSizes", Uint32Array),
      contentLines: container.column("contentLines", Uint32Array),
      contentOffsets: container.column("contentOffsets", Float64Array),
    };
  }

  get byHash(): HashIndex {
    this.#byHash ??= new HashIndex(this.contents.contentHashes);
    return this.#byHash;
  }

  get text(): TextColumns {
    this.#text ??= {
      textPositions: this.#container.column("textPositions", Float64Array),
      textLines: this.#container.column("textLines", Uint32Array),
      textOffsets: this.#container.column("textOffsets", Float64Array),
    };
    return this.#text;
  }

  get vocabulary(): VocabularyColumns {
    this.#vocabulary ??= {
      vocabularyPositions: this.#container.column("vocabularyPositions", Float64Array),
      fences: this.#container.column("fences", Uint8Array),
      fenceBounds: this.#container.column("fenceBounds", Uint32Array),
      fenceShared: this.#container.column("fenceShared", Uint8Array),
      keyLengths: this.#container.column("keyLengths", Uint32Array),
    };
    return this.#vocabulary;
  }

  get grams(): GramColumns {
    this.#grams ??= {
      grams: this.#container.column("grams", Uint32Array),
      gramPositions: this.#container.column("gramPositions", Float64Array),
    };
    return this.#grams;
  }

  hold(): this {
    this.#holders++;
    return this;
  }

  release(): void {
    if (--this.#holders === 0) closeFile(this.file);
  }
}
