import { isAscii } from "node:buffer";
import type { Skeleton } from "./dialect.ts";
import { MAX_PARSED_CHARACTERS } from "./limits.ts";

/** The text that the parser reads, and the way back from its UTF-16 units to the file's bytes. */
export interface ParserInput {
  readonly text: string;
  offsetOf(index: number): number;
}

const SPACE = 32;

/** Undefined if it is too large. */
export function parserInput(code: Buffer, skeleton: Skeleton | undefined): ParserInput | undefined {
  if (!skeleton && isAscii(code)) {
    return code.length > MAX_PARSED_CHARACTERS ? undefined : terminated(code.toString("latin1"), (index) => index);
  }
  const decoded = decode(code, skeleton !== undefined);
  if (!decoded) return undefined;
  const { units, offsets } = decoded;
  let text = stringOf(units);
  for (const noise of skeleton?.noise ?? []) if (blankMatches(noise, text, units)) text = stringOf(units);
  return terminated(text, (index) => offsets[index]);
}

/** Some scanners count on a last line feed: without it, Kotlin's never returns from a final `@`. */
function terminated(text: string, offsetOf: (index: number) => number): ParserInput {
  const { length } = text;
  return { text: text.endsWith("\n") ? text : `${text}\n`, offsetOf: (index) => offsetOf(Math.min(index, length)) };
}

const stringOf = (units: Uint16Array): string => Buffer.from(units.buffer, 0, units.byteLength).toString("utf16le");

/** Blanks the matches of a regex, but for what its groups hold. Returns whether there were any. */
function blankMatches(noise: RegExp, text: string, units: Uint16Array): boolean {
  let found = false;
  noise.lastIndex = 0;
  for (let match = noise.exec(text); match; match = noise.exec(text)) {
    let from = match.index;
    for (const kept of match.indices?.slice(1) ?? []) {
      if (!kept) continue;
      units.fill(SPACE, from, kept[0]);
      from = kept[1];
    }
    units.fill(SPACE, from, noise.lastIndex);
    found = true;
  }
  return found;
}

/** A byte that is not UTF-8 becomes a letter, as it most often is in its own encoding. */
const STRAY_BYTE = 0xe9;

/** Buffers start small, since little is left of a huge generated file once its blanks are squeezed. */
const USUAL_SKELETON_CHARACTERS = 1 << 16;

function copied<List extends Uint16Array | Uint32Array>(list: List, larger: List): List {
  larger.set(list);
  return larger;
}

/** With `squeezes`, a run of blanks becomes one: a line feed if it holds any, else a space. */
function decode(code: Buffer, squeezes: boolean): { units: Uint16Array; offsets: Uint32Array } | undefined {
  let room = Math.min(code.length, squeezes ? USUAL_SKELETON_CHARACTERS : MAX_PARSED_CHARACTERS);
  let units = new Uint16Array(room + 2);
  let offsets = new Uint32Array(room + 2);
  let length = 0;
  for (let at = 0; at < code.length; ) {
    if (length >= room) {
      if (length >= MAX_PARSED_CHARACTERS) return undefined;
      room = Math.min(4 * room, MAX_PARSED_CHARACTERS);
      units = copied(units, new Uint16Array(room + 2));
      offsets = copied(offsets, new Uint32Array(room + 2));
    }
    offsets[length] = at;
    let unit = code[at++];
    if (unit <= SPACE && squeezes) {
      if (unit !== 10) unit = SPACE;
      for (; at < code.length && code[at] <= SPACE; at++) if (code[at] === 10) unit = 10;
    } else if (unit >= 0x80) {
      const size = sequenceSize(code, at - 1);
      unit = size === 1 ? STRAY_BYTE : unit & (0xff >> (size + 1));
      for (let i = 1; i < size; i++) unit = (unit << 6) | (code[at++] & 0x3f);
      if (unit > 0xffff) {
        units[length++] = 0xd7c0 + (unit >> 10);
        offsets[length] = at - size;
        unit = 0xdc00 + (unit & 0x3ff);
      }
    }
    units[length++] = unit;
  }
  offsets[length] = code.length;
  return { units: units.subarray(0, length), offsets };
}

/** The bytes of the character at `at`, or 1 if it is malformed. */
function sequenceSize(code: Buffer, at: number): number {
  const lead = code[at];
  const size = lead < 0xc2 || lead > 0xf4 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  for (let i = 1; i < size; i++) if ((code[at + i] & 0xc0) !== 0x80) return 1;
  return size;
}
