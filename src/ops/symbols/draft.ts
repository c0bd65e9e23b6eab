import type { Pool } from "../../base/pool/pool.ts";
import type { Task } from "../../base/pool/task.ts";
import type { Analysis, Definition } from "../../model/definitions.ts";
import { CR } from "../../regex/char-set.ts";
import { dialectOf, nameCharactersOf } from "../../syntax/dialects.ts";
import { LineIndex } from "../../syntax/lines.ts";
import type { Name } from "./name.ts";
import { type Encoding, LinePositions, lengthIn, type Place } from "./positions.ts";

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
