// An analysis as lines of text, so that the index stores and searches it as it does a file. Only names are words in it.
//
//   1      empty for a whole parse; else `@`, the status's position in STATUSES, and its reason
//   2, 3   the comments, and the strings: the gap before each offset
//   then two lines for each definition, in the order of the file:
//          its name
//          twice its kind's position, plus 1 for a declaration; its line; its column; the lines of the definition before
//          and after that line; and its container
//
// A number is four bits to a byte, the lowest first: 0x20 plus the bits while more follow, and 0x10 plus the last. A text
// is its UTF-16 units as numbers, to the end of the line. A change to this form must raise EXTRACTOR_VERSION.

import {
  type Analysis,
  type AnalysisStatus,
  DEFINITION_KINDS,
  type Definition,
  type Region,
} from "../model/definitions.ts";
import { lastAtMost, lastAtMostInList } from "../text/binary-search.ts";

export const STATUS_LINE = 1;
export const COMMENTS_LINE = 2;
export const FIRST_NAME_LINE = 4;
/** What the first line of an outline starts with unless the parse was whole. */
export const FAULT_MARK = "@";

const STATUSES = ["errors", "too-large", "too-slow", "crashed"] as const;
const [MORE, LAST, LINE_END] = [0x20, 0x10, 0x0a];

export const isNameLine = (line: number): boolean => line >= FIRST_NAME_LINE && (line - FIRST_NAME_LINE) % 2 === 0;

export type Regions = Pick<Analysis, "comments" | "strings">;

/** Starts are at even positions, and ends at odd ones. */
const isInside = (ranges: Uint32Array, offset: number): boolean => lastAtMost(ranges, offset) % 2 === 0;

/** Where a byte of a file lies. A file in no known language is all code. */
export function regionAt(regions: Regions | undefined, offset: number): Region {
  if (regions && isInside(regions.comments, offset)) return "comment";
  return regions && isInside(regions.strings, offset) ? "string" : "code";
}

class Writer {
  bytes = Buffer.allocUnsafe(4096);
  length = 0;

  number(value: number): void {
    this.#reserve(9);
    let rest = value;
    for (; rest > 15; rest >>>= 4) this.bytes[this.length++] = MORE + (rest & 15);
    this.bytes[this.length++] = LAST + rest;
  }

  units(text: string): void {
    for (let i = 0; i < text.length; i++) this.number(text.charCodeAt(i));
  }

  plain(text: string): void {
    this.#reserve(3 * text.length + 1);
    this.length += this.bytes.write(text, this.length);
  }

  endLine(): void {
    this.#reserve(1);
    this.bytes[this.length++] = LINE_END;
  }

  #reserve(more: number): void {
    if (this.length + more <= this.bytes.length) return;
    const bytes = Buffer.allocUnsafe(2 * (this.length + more));
    this.bytes.copy(bytes, 0, 0, this.length);
    this.bytes = bytes;
  }
}

export function outlineText({ status, comments, strings, definitions }: Analysis): Buffer {
  const out = new Writer();
  if (status.kind !== "whole") {
    out.plain(FAULT_MARK);
    out.number(STATUSES.indexOf(status.kind));
    out.units("reason" in status ? status.reason : "");
  }
  out.endLine();
  for (const offsets of [comments, strings]) {
    for (let i = 0; i < offsets.length; i++) out.number(offsets[i] - (i > 0 ? offsets[i - 1] : 0));
    out.endLine();
  }
  for (const { name, kind, isDeclaration, line, column, firstLine, lastLine, container } of definitions) {
    out.plain(name.includes("\n") ? name.replace(/\r?\n/g, " ") : name);
    out.endLine();
    out.number(2 * DEFINITION_KINDS.indexOf(kind) + Number(isDeclaration));
    out.number(line);
    out.number(column);
    out.number(Math.max(0, line - firstLine));
    out.number(Math.max(0, lastLine - line));
    out.units(container ?? "");
    out.endLine();
  }
  return out.bytes.subarray(0, out.length);
}

/** Reads the lines of an outline from `at` on. Each call takes what its name says, and moves past it. */
export class OutlineReader {
  readonly #bytes: Buffer;
  at: number;

  constructor(bytes: Buffer, at: number) {
    this.#bytes = bytes;
    this.at = at;
  }

  status(): AnalysisStatus {
    if (this.#bytes[this.at++] === LINE_END) return { kind: "whole" };
    const kind = STATUSES[this.#number()];
    const reason = this.#units();
    return kind === "errors" ? { kind } : { kind, reason };
  }

  /** The comments or the strings. */
  ranges(): Uint32Array {
    const offsets: number[] = [];
    for (let offset = 0; this.#bytes[this.at] !== LINE_END; ) {
      offset += this.#number();
      offsets.push(offset);
    }
    this.at++;
    return new Uint32Array(offsets);
  }

  definition(): Definition {
    const start = this.at;
    this.#skipLine();
    const name = this.#bytes.toString("utf8", start, this.at - 1);
    const code = this.#number();
    const line = this.#number();
    const column = this.#number();
    const firstLine = line - this.#number();
    const lastLine = line + this.#number();
    const container = this.#units() || null;
    const kind = DEFINITION_KINDS[code >> 1];
    const isDeclaration = (code & 1) === 1;
    return { name, kind, container, line, column, firstLine, lastLine, isDeclaration };
  }

  /** The next definition if it includes any of these ascending lines. Passing one over makes no object. */
  definitionOver(lines: readonly number[]): Definition | undefined {
    const start = this.at;
    this.#skipLine();
    this.#number();
    const line = this.#number();
    this.#number();
    const first = line - this.#number();
    const next = lastAtMostInList(lines, first - 1) + 1;
    const isOver = next < lines.length && lines[next] <= line + this.#number();
    if (isOver) this.at = start;
    else this.#skipLine();
    return isOver ? this.definition() : undefined;
  }

  #skipLine(): void {
    while (this.#bytes[this.at++] !== LINE_END);
  }

  #number(): number {
    let value = 0;
    for (let shift = 0; ; shift += 4) {
      const byte = this.#bytes[this.at++];
      value |= (byte & 15) << shift;
      if (byte < MORE) return value;
    }
  }

  #units(): string {
    let text = "";
    while (this.#bytes[this.at] !== LINE_END) text += String.fromCharCode(this.#number());
    this.at++;
    return text;
  }
}
