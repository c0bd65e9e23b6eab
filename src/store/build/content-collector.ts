import type { Omission } from "../../model/page.ts";
import { FileKind } from "../../model/store.ts";
import { type Decoder, decoderFor, transcoder } from "../../text/decode.ts";
import type { FileContents } from "../row-table.ts";
import { type HashIndex, hashOf, joinHashes } from "../segment/hashes.ts";
import type { OnRead } from "./builders.ts";
import { isTextWithNuls, textAmong, unmarkedUtf16 } from "./nul-bytes.ts";
import type { ContentSink } from "./segment-series.ts";

/** A larger file is stored as several contents, so that memory and segments are bounded however large it is. */
export const PART_BYTES = 4 << 20;
/** Indexing a line takes several times its size in memory. */
const MAX_LINE_BYTES = 256 << 20;
/** ripgrep reads this much at once, and searches none of it if it holds a NUL. */
const FIRST_READ_BYTES = 64 << 10;
/** Before that it reads this much, in search of a byte order mark, and does search any whole line in it. */
const MARK_BYTES = 3;
const LINE_END = 0x0a;

/** A file's kind, or why it is left out. */
export type ReadResult = FileKind | string;

/** Cuts one file's bytes into parts of whole lines of text. */
export class PartCutter {
  readonly #addPart: (text: Buffer) => void;
  readonly #hasTextName: () => boolean;
  #decode: Decoder | undefined;
  #hasNul = false;
  #lineStart: Buffer[] = [];
  #lineStartBytes = 0;

  /** A part is valid during its call only. */
  constructor(addPart: (text: Buffer) => void, hasTextName: () => boolean) {
    this.#addPart = addPart;
    this.#hasTextName = hasTextName;
  }

  /** Takes the next PART_BYTES, or fewer at the end. Gives the result as soon as no more is needed. */
  take(piece: Buffer): ReadResult | undefined {
    const [isFirst, isLast] = [!this.#decode, piece.length < PART_BYTES];
    this.#decode ??= decoderFor(piece);
    const text = this.#decode(piece, isLast);
    const nul = this.#hasNul ? -1 : text.indexOf(0);
    if (nul < 0) return this.#cut(this.#hasNul ? textAmong(text) : text, isLast);
    this.#hasNul = true;
    if (isFirst && nul < FIRST_READ_BYTES) {
      const searched = text.subarray(0, Math.min(nul, MARK_BYTES)).lastIndexOf(LINE_END) + 1;
      const isNamedAsText = this.#hasTextName();
      const encoding = searched <= 1 && unmarkedUtf16(piece, isNamedAsText);
      if (encoding) {
        this.#decode = transcoder(encoding, piece);
        return this.#cut(textAmong(this.#decode(piece, isLast)), isLast);
      }
      if (!isTextWithNuls(text, isNamedAsText))
        return searched > 0 ? this.#cut(text.subarray(0, searched), true) : FileKind.binary;
    }
    // The lines that ripgrep may search stay as they are.
    const start = text.lastIndexOf(LINE_END, nul) + 1;
    return this.#cut(Buffer.concat([text.subarray(0, start), textAmong(text.subarray(start))]), isLast);
  }

  #cut(text: Buffer, isLast: boolean): ReadResult | undefined {
    const end = isLast ? text.length : text.lastIndexOf(LINE_END) + 1;
    if (end > 0 || isLast) {
      const lines = text.subarray(0, end);
      const part = this.#lineStartBytes > 0 ? Buffer.concat([...this.#lineStart, lines]) : lines;
      if (part.length > 0) this.#addPart(part);
      [this.#lineStart, this.#lineStartBytes] = [[], 0];
    }
    if (isLast) return this.#hasNul ? FileKind.partlyBinary : FileKind.text;
    this.#lineStart.push(Buffer.from(text.subarray(end)));
    this.#lineStartBytes += text.length - end;
    return this.#lineStartBytes > MAX_LINE_BYTES ? `it has a line of over ${MAX_LINE_BYTES >> 20} MiB` : undefined;
  }
}

export interface ContentTarget {
  /** The contents that are stored already. */
  readonly known: readonly HashIndex[];
  readonly contents: ContentSink;
  readonly onRead?: OnRead;
}

/** Takes files one after another, passes on those of their contents that are new, and notes what each held. */
export class ContentCollector {
  readonly #target: ContentTarget;
  readonly #kinds: number[] = [];
  readonly #partBounds = [0];
  readonly #hashes: Buffer[] = [];
  readonly #unread: Omission[] = [];

  constructor(target: ContentTarget) {
    this.#target = target;
  }

  begin(hasTextName: () => boolean): PartCutter {
    const { known, contents, onRead } = this.#target;
    const addPart = (text: Buffer): void => {
      const hash = hashOf(text);
      const key = known.length > 0 ? joinHashes([hash]) : undefined;
      if (!key || known.every((index) => index.find(key, 0) < 0)) contents.add(hash, text);
      this.#hashes.push(hash);
      onRead?.(0, text.length);
    };
    return new PartCutter(addPart, hasTextName);
  }

  end(path: string, result: ReadResult): void {
    if (typeof result === "string") {
      this.#unread.push({ path, reason: result });
      this.#hashes.length = this.#partBounds[this.#kinds.length];
    }
    this.#kinds.push(typeof result === "string" ? FileKind.omitted : result);
    this.#partBounds.push(this.#hashes.length);
    this.#target.onRead?.(1, 0);
  }

  finish(): FileContents {
    return {
      kinds: Uint8Array.from(this.#kinds),
      partBounds: Uint32Array.from(this.#partBounds),
      hashes: joinHashes(this.#hashes),
      unread: this.#unread,
    };
  }
}
