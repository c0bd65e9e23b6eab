import { Container, type SharedColumns } from "../files/container.ts";
import { closeFile, type StoredFile } from "../files/stored-file.ts";
import { CachedChunks } from "./cached-chunks.ts";
import { GRAM_COUNT } from "./format.ts";
import { HashIndex } from "./hashes.ts";
import { SkipTable } from "./numbers.ts";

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
  readonly contentOffsets: Uint32Array;
}
export interface TextColumns {
  readonly textPositions: Uint32Array;
  readonly textLines: Uint32Array;
  readonly textOffsets: Uint32Array;
}
export interface VocabularyColumns {
  readonly vocabularyPositions: Uint32Array;
  readonly vocabularySizes: Uint32Array;
  readonly fences: Uint8Array;
  readonly fenceBounds: Uint32Array;
  readonly fenceShared: Uint8Array;
  readonly keyLengths: Uint32Array;
  readonly letters: Uint32Array;
}
export interface GramColumns {
  readonly grams: Uint32Array;
  readonly gramPositions: Uint32Array;
}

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
    this.contents = this.#readContents();
  }

  get byHash(): HashIndex {
    this.#byHash ??= new HashIndex(this.contents.contentHashes);
    return this.#byHash;
  }

  get text(): TextColumns {
    this.#text ??= {
      textPositions: this.#container.column("textPositions", Uint32Array),
      textLines: this.#container.column("textLines", Uint32Array),
      textOffsets: this.#container.column("textOffsets", Uint32Array),
    };
    return this.#text;
  }

  get vocabulary(): VocabularyColumns {
    this.#vocabulary ??= {
      vocabularyPositions: this.#container.column("vocabularyPositions", Uint32Array),
      vocabularySizes: this.#container.column("vocabularySizes", Uint32Array),
      fences: this.#container.column("fences", Uint8Array),
      fenceBounds: this.#container.column("fenceBounds", Uint32Array),
      fenceShared: this.#container.column("fenceShared", Uint8Array),
      letters: this.#container.column("letters", Uint32Array),
      keyLengths: this.#container.column("keyLengths", Uint32Array),
    };
    return this.#vocabulary;
  }

  get grams(): GramColumns {
    this.#grams ??= {
      grams: this.#container.column("grams", Uint32Array),
      gramPositions: this.#container.column("gramPositions", Uint32Array),
    };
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
      this.contents = this.#readContents();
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

  #readContents(): ContentColumns {
    return {
      contentHashes: this.#container.column("contentHashes", Uint32Array),
      contentSizes: this.#container.column("contentSizes", Uint32Array),
      contentLines: this.#container.column("contentLines", Uint32Array),
      contentOffsets: this.#container.column("contentOffsets", Uint32Array),
    };
  }
}
