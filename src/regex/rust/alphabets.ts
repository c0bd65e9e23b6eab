// The library takes only UTF-8, and is slow to compile large Unicode classes. So it is given a simpler pattern and a
// rewritten haystack that together have the same matches.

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
import { byteIn, choice, type Expression, isUnit, mapLeaves, sequence } from "../expression.ts";

interface Haystack {
  readonly bytes: Uint8Array;
  /** The offset in the original that an offset in `bytes` stands for. To be asked in any order. */
  original(offset: number): number;
}

export interface Alphabet {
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
export function standInAlphabet(expression: Expression): Alphabet {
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
export function byteAlphabet(expression: Expression): Alphabet {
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
