// An editor's unsaved text, and positions in it as the editor counts them.

import { isAscii } from "node:buffer";
import type { Pool } from "../../base/pool/pool.ts";
import type { Task } from "../../base/pool/task.ts";
import type { Analysis, Definition } from "../../model/definitions.ts";
import { CR } from "../../regex/char-set.ts";
import { dialectOf, nameCharactersOf } from "../../syntax/dialects.ts";
import { LineIndex } from "../../syntax/lines.ts";
import type { Name } from "./name-lookup.ts";

/** What a position in a line counts: bytes, UTF-16 units or characters. */
export type Encoding = "utf-8" | "utf-16" | "utf-32";

/** Where a name stands. */
export interface Place {
  /** From 1. */
  readonly line: number;
  /** A half-open range of the line, from 0, in the encoding that was asked for. */
  readonly start: number;
  readonly end: number;
  /** What the name defines here, if anything. */
  readonly defines?: Definition;
}

export interface FilePlace extends Place {
  /** Relative to the directory searched. */
  readonly path: string;
}

function lengthIn(encoding: Encoding, text: string): number {
  if (encoding === "utf-16") return text.length;
  return encoding === "utf-8" ? Buffer.byteLength(text) : [...text].length;
}

/** A long line remembers its position about every so many bytes. */
const CHECKPOINT_BYTES = 256;

const isContinuation = (byte: number): boolean => (byte & 0xc0) === 0x80;

/** Turns the byte offsets of one line into an editor's positions, each in constant time. */
export class LinePositions {
  readonly #line: number;
  readonly #bytes: Buffer;
  readonly #encoding: Encoding;
  readonly #checkpoints = [{ offset: 0, position: 0 }];
  #trimmed: Pick<Place, "start" | "end"> | undefined;

  constructor(line: number, bytes: Buffer, encoding: Encoding) {
    this.#line = line;
    this.#bytes = bytes;
    this.#encoding = encoding;
  }

  /** Where the line starts and ends, without the white space around it. */
  get trimmed(): Pick<Place, "start" | "end"> {
    if (!this.#trimmed) {
      const text = this.#bytes.toString();
      const [start, end] = [text.replace(/\S.*/s, ""), text.trimEnd()].map((part) => lengthIn(this.#encoding, part));
      this.#trimmed = { start, end };
    }
    return this.#trimmed;
  }

  placeOf(name: string, offset: number): Place {
    const start = this.#positionAt(offset);
    return { line: this.#line, start, end: start + lengthIn(this.#encoding, name) };
  }

  placeOfDefinition(defines: Definition): Place {
    return { ...this.placeOf(defines.name, defines.column - 1), defines };
  }

  #positionAt(offset: number): number {
    const checkpoints = this.#checkpoints;
    const index = Math.floor(offset / CHECKPOINT_BYTES);
    while (checkpoints.length <= index) {
      const last = checkpoints[checkpoints.length - 1];
      let next = checkpoints.length * CHECKPOINT_BYTES;
      while (next > last.offset && isContinuation(this.#bytes[next])) next--;
      checkpoints.push({ offset: next, position: last.position + this.#lengthOf(last.offset, next) });
    }
    return checkpoints[index].position + this.#lengthOf(checkpoints[index].offset, offset);
  }

  #lengthOf(from: number, to: number): number {
    const bytes = this.#bytes.subarray(from, to);
    return isAscii(bytes) ? bytes.length : lengthIn(this.#encoding, bytes.toString());
  }
}

export interface DraftOptions {
  /** By path, relative to the directory searched. Each stands in for the file at its path, or is a new file there. */
  readonly drafts?: ReadonlyMap<string, Draft>;
}

/** @internal */
export const analyseTask: Task<{ dialect: number; text: Uint8Array }, Analysis> = {
  name: "analyse a draft",
  async run({ dialect, text }) {
    const { analyse } = await import("../../syntax/analyse.ts");
    return analyse(dialect, Buffer.from(text.buffer, text.byteOffset, text.length));
  },
};

/** A larger text is parsed on another thread, so that other questions are answered meanwhile. */
const SMALL_BYTES = 256 << 10;
const WORD_CHARACTERS = String.raw`\p{Alphabetic}\p{M}\p{Nd}\p{Pc}`;
const QUALIFIER = new RegExp(`([${WORD_CHARACTERS}$]+)(?:\\??\\.|::|->|\\\\)$`, "u");
const MAX_QUALIFIER_CHARS = 200;

const inClass = (characters: string): string => characters.replace(/[\\\]^-]/g, "\\$&");

/** The text of a file as an editor holds it, saved or not. It is parsed once, when that is first needed. */
export class Draft {
  /** @internal */
  readonly bytes: Buffer;
  readonly #dialect: number | undefined;
  readonly #pool: Pool;
  readonly #positions = new Map<`${Encoding} ${number}`, LinePositions>();
  #lines: LineIndex | undefined;
  #analysis: Promise<Analysis | undefined> | undefined;

  /** @internal */
  constructor(path: string, text: string, pool: Pool) {
    this.#dialect = dialectOf(path);
    // To an editor a lone CR ends a line too. A NUL would make the text binary, so a space holds its place.
    const lines = text.replace(/^\uFEFF/, "").replace(/\r(?!\n)/g, "\n");
    this.bytes = Buffer.from(lines.replaceAll("\0", " "));
    this.#pool = pool;
  }

  /** The name that a position lies in or just after. The line counts from 1, and the character from 0. */
  nameAt(line: number, position: number, encoding: Encoding): Name | undefined {
    const text = this.#line(line).toString();
    const character = Math.min(position, lengthIn(encoding, text));
    const { anywhere, last } = nameCharactersOf(this.#dialect);
    const names = new RegExp(`[${WORD_CHARACTERS}${inClass(anywhere)}]+(?:[${inClass(last)}](?!=))?`, "gu");
    let [passed, end] = [0, 0];
    for (const { 0: name, index } of text.matchAll(names)) {
      end += lengthIn(encoding, text.slice(passed, index));
      if (end > character) break;
      [passed, end] = [index + name.length, end + lengthIn(encoding, name)];
      if (end < character) continue;
      const before = text.slice(Math.max(0, index - MAX_QUALIFIER_CHARS), index);
      return { text: name, qualifier: QUALIFIER.exec(before)?.[1] };
    }
    return undefined;
  }

  /** Where a line starts, after its indentation. */
  startOf(line: number, encoding: Encoding): number {
    return this.#positionsIn(line, encoding).trimmed.start;
  }

  /** Where a line ends, before any white space. */
  endOf(line: number, encoding: Encoding): number {
    return this.#positionsIn(line, encoding).trimmed.end;
  }

  /** All that it defines, in its order. */
  async outline(): Promise<readonly Definition[]> {
    return (await this.analysis())?.definitions ?? [];
  }

  placeOf(definition: Definition, encoding: Encoding): Place {
    return this.#positionsIn(definition.line, encoding).placeOfDefinition(definition);
  }

  #positionsIn(line: number, encoding: Encoding): LinePositions {
    const key = `${encoding} ${line}` as const;
    const positions = this.#positions.get(key) ?? new LinePositions(line, this.#line(line), encoding);
    this.#positions.set(key, positions);
    return positions;
  }

  #line(line: number): Buffer {
    const bytes = this.bytes;
    this.#lines ??= new LineIndex(bytes.toString("latin1"));
    const start = this.#lines.startOf(line) ?? bytes.length;
    const end = (this.#lines.startOf(line + 1) ?? bytes.length + 1) - 1;
    return bytes.subarray(start, end > start && bytes[end - 1] === CR ? end - 1 : end);
  }

  /** @internal */
  analysis(): Promise<Analysis | undefined> {
    const [dialect, text] = [this.#dialect, this.bytes];
    const placeOf = () => (text.length > SMALL_BYTES ? "away" : "here");
    this.#analysis ??= this.#pool
      .collect(analyseTask, dialect === undefined ? [] : [{ dialect, text }], { placeOf })
      .then(([analysis]) => analysis);
    return this.#analysis;
  }
}
