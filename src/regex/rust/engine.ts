import { isAscii } from "node:buffer";
import { DowseError } from "../../base/errors.ts";
import type { CharSet } from "../../model/plan.ts";
import { lastAtMost, lastAtMostInList } from "../../text/binary-search.ts";
import { WORD_RANGES } from "../../text/unicode.generated.ts";
import { inRanges } from "../../text/words.ts";
import {
  ASCII,
  ENCODABLE,
  encodingsOf,
  intersection,
  isAsciiSet,
  isSingle,
  MAX_ASCII,
  readChar,
  setOf,
  union,
  utf8Length,
  writeChar,
} from "../char-set.ts";
import {
  byteIn,
  cheapestPath,
  choice,
  type Expression,
  isUnit,
  type Leaf,
  mapLeaves,
  sequence,
  someLeaf,
} from "../expression.ts";
import { tooLarge } from "../syntax/errors.ts";
import { SHORT_BYTES, viewOf } from "../window.ts";
import { groupLabel, print, RustRegex } from "./library.ts";

// The library takes only UTF-8, and is slow to compile large Unicode classes. So it is given a simpler pattern and a
// rewritten haystack that together have the same matches.

interface Haystack {
  readonly bytes: Uint8Array;
  /** The offset in the original that an offset in `bytes` stands for. To be asked in any order. */
  original(offset: number): number;
}

interface Alphabet {
  readonly expression: Expression;
  rewrite(bytes: Uint8Array): Haystack;
}

const INVALID = 0xff;

/** The same pattern, for haystacks that are all ASCII. */
export function cutToAscii(expression: Expression): Expression {
  return mapLeaves(expression, (leaf) => {
    if (leaf.kind === "word") return { ...leaf, unicode: false };
    return isUnit(leaf) && !isAsciiSet(leaf.set) ? byteIn(intersection(leaf.set, ASCII)) : leaf;
  });
}

/** Cuts the code points from 0x80 up into ranges, and gives one stand-in to all that no set tells apart. */
function partition(sets: readonly CharSet[]): { starts: number[]; standIns: number[] } {
  const edges = new Set([...sets, ENCODABLE].flatMap((set) => set.map((char, i) => char + (i & 1))));
  const starts = [...edges].filter((char) => inRanges(ENCODABLE, char) && char > MAX_ASCII).sort((a, b) => a - b);
  const singles = new Set(sets.filter(isSingle).map(([char]) => char));
  const classes = sets.filter((set) => !isSingle(set));
  const bySignature = new Map<string, number>();
  const standIns = starts.map((char) => {
    if (singles.has(char)) return char;
    const signature = utf8Length(char) + classes.map((set) => Number(inRanges(set, char))).join("");
    if (!bySignature.has(signature)) bySignature.set(signature, char);
    return bySignature.get(signature) as number;
  });
  return { starts, standIns };
}

/**
 * Replaces each non-ASCII character by a stand-in of the same length, so that `\w` needs three members beyond ASCII
 * and not 140,000. Bytes that are not UTF-8 become 0xFF.
 */
function standInAlphabet(expression: Expression): Alphabet {
  const sets = new Map<CharSet | string, CharSet>();
  const keyOf = (set: CharSet): CharSet | string => (set.length > 16 ? set : set.join());
  mapLeaves(expression, (leaf) => {
    if (leaf.kind === "word" && leaf.unicode) sets.set(WORD_RANGES, WORD_RANGES);
    if (isUnit(leaf) && !isAsciiSet(leaf.set)) sets.set(keyOf(leaf.set), leaf.set);
    return leaf;
  });
  const { starts, standIns } = partition([...sets.values()]);
  const used = union(ASCII, setOf(standIns));
  for (const [key, set] of sets) sets.set(key, intersection(set, used));
  return {
    expression: mapLeaves(expression, (leaf) =>
      isUnit(leaf) ? { kind: "char", set: sets.get(keyOf(leaf.set)) ?? leaf.set } : leaf,
    ),
    rewrite(source) {
      const bytes = new Uint8Array(source);
      for (let at = 0; at < bytes.length; at++) {
        if (bytes[at] <= MAX_ASCII) continue;
        const char = readChar(bytes, at, bytes.length);
        if (char < 0) {
          bytes[at] = INVALID;
        } else {
          writeChar(bytes, at, standIns[lastAtMostInList(starts, char)]);
          at += utf8Length(char) - 1;
        }
      }
      return { bytes, original: (offset) => offset };
    },
  };
}

/** Makes each byte the code point of the same number. It cannot express Unicode word boundaries. */
function byteAlphabet(expression: Expression): Alphabet {
  return {
    expression: mapLeaves(expression, (leaf) =>
      leaf.kind === "char" && !isAsciiSet(leaf.set)
        ? choice(encodingsOf(leaf.set).map((ranges) => sequence(ranges.map(byteIn))))
        : leaf,
    ),
    rewrite(source) {
      const bytes = Buffer.from(Buffer.from(source.buffer, source.byteOffset, source.length).toString("latin1"));
      // Where each widened byte ends, after a 0 for those that come before the first.
      const ends = new Uint32Array(bytes.length - source.length + 1);
      for (let at = 0, count = 0; at < source.length; at++) {
        if (source[at] > MAX_ASCII) ends[++count] = at + count + 1;
      }
      return { bytes, original: (offset) => offset - lastAtMost(ends, offset) };
    },
  };
}

export type MatchSpan = readonly [start: number, end: number];

const isRawByte = (leaf: Leaf): boolean => leaf.kind === "byte";
const isUnicodeEdge = (leaf: Leaf): boolean => leaf.kind === "word" && leaf.unicode;

const holdsInsideChar = (leaf: Leaf): boolean =>
  leaf.kind === "word" && !leaf.unicode && (leaf.at === "\\B" || leaf.at.endsWith("half}"));

/** Whether there are matches that start or end between the bytes of one character, as empty ones do in ripgrep. */
const splitsChars = (expression: Expression): boolean =>
  someLeaf(expression, isRawByte) || cheapestPath(expression, (leaf) => (holdsInsideChar(leaf) ? 0 : 1)) === 0;

function isAsciiRange(bytes: Uint8Array, from: number, to: number): boolean {
  if (to - from > SHORT_BYTES) return isAscii(viewOf(bytes, from, to));
  let bits = 0;
  for (let i = from; i < to; i++) bits |= bytes[i];
  return bits < 0x80;
}

function compile(expression: Expression): RustRegex {
  const source = print(expression);
  try {
    return new RustRegex(source);
  } catch (cause) {
    throw tooLarge(cause);
  }
}

/** Runs an expression on any bytes. Nothing is compiled, or loaded, until a haystack needs it. */
export class RustEngine {
  readonly #expression: Expression;
  #ascii: RustRegex | undefined;
  #general: { readonly alphabet: Alphabet; readonly regex: RustRegex } | undefined;

  constructor(expression: Expression) {
    this.#expression = expression;
    if (someLeaf(expression, isRawByte) && someLeaf(expression, isUnicodeEdge)) {
      throw new DowseError(
        "bad-regex",
        "a pattern cannot have both raw bytes and Unicode word boundaries; write (?-u:\\b)",
        { remedy: { command: "or use --no-unicode" } },
      );
    }
  }

  /** Where the first match in bytes[from, to), or a shorter one, ends; or -1. */
  firstEnd(bytes: Uint8Array, from: number, to: number): number {
    if (isAsciiRange(bytes, from, to)) {
      const end = this.#forAscii().firstEnd(bytes, from, to);
      return end < 0 ? end : from + end;
    }
    const { alphabet, regex } = this.#forAnyText();
    const haystack = alphabet.rewrite(viewOf(bytes, from, to));
    const end = regex.firstEnd(haystack.bytes, 0, haystack.bytes.length);
    return end < 0 ? end : from + haystack.original(end);
  }

  spans(bytes: Uint8Array, from: number, to: number): number[] {
    const { regex, text, place } = this.#prepare(bytes, from, to);
    const spans: number[] = [];
    for (const { start, end } of regex.matches(text)) spans.push(place(start), place(end));
    return spans;
  }

  captures(bytes: Uint8Array, from: number, to: number, groupCount: number): (MatchSpan | undefined)[][] {
    const { regex, text, place } = this.#prepare(bytes, from, to);
    return regex.captures(text).map(({ get, name }) =>
      Array.from({ length: groupCount }, (_, index) => {
        const match = index === 0 ? get[0] : name[groupLabel(index)];
        return match && [place(match.start), place(match.end)];
      }),
    );
  }

  #prepare(bytes: Uint8Array, from: number, to: number) {
    const text = viewOf(bytes, from, to);
    if (isAsciiRange(bytes, from, to)) return { regex: this.#forAscii(), text, place: (at: number) => from + at };
    const { alphabet, regex } = this.#forAnyText();
    const haystack = alphabet.rewrite(text);
    return { regex, text: haystack.bytes, place: (at: number) => from + haystack.original(at) };
  }

  #forAscii(): RustRegex {
    this.#ascii ??= compile(cutToAscii(this.#expression));
    return this.#ascii;
  }

  #forAnyText(): { readonly alphabet: Alphabet; readonly regex: RustRegex } {
    if (!this.#general) {
      const byBytes = splitsChars(this.#expression) && !someLeaf(this.#expression, isUnicodeEdge);
      const alphabet = (byBytes ? byteAlphabet : standInAlphabet)(this.#expression);
      this.#general = { alphabet, regex: compile(alphabet.expression) };
    }
    return this.#general;
  }
}
