import type { CharSet } from "../model/plan.ts";
import { CASE_FOLDS, WORD_RANGES } from "./unicode.generated.ts";

const UNDERSCORE = 0x5f;
const HYPHEN = 0x2d;

/** Whether a code point lies in a set that is given as the first and last of each range, ascending. */
export function inRanges(ranges: readonly number[], char: number): boolean {
  let low = 0;
  let high = ranges.length >> 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ranges[2 * middle + 1] < char) low = middle + 1;
    else high = middle;
  }
  return ranges[2 * low] <= char;
}

const ASCII_WORD_CHARS = Array.from({ length: 0x80 }, (_, char) => inRanges(WORD_RANGES, char));

/** Whether a code point is ripgrep's `\w`. */
export function isWordChar(char: number): boolean {
  return char < 0x80 ? ASCII_WORD_CHARS[char] : inRanges(WORD_RANGES, char);
}

/** The most cases that any letter has. */
export const MAX_CASES = 4;

interface Cases {
  readonly folded: Map<number, number>;
  readonly byFolded: Map<number, number[]>;
}
let cases: Cases | undefined;

function caseTables(): Cases {
  if (cases) return cases;
  cases = { folded: new Map(), byFolded: new Map() };
  for (let i = 0; i < CASE_FOLDS.length; i += 2) {
    const [char, folded] = [CASE_FOLDS[i], CASE_FOLDS[i + 1]];
    cases.folded.set(char, folded);
    cases.byFolded.set(
      folded,
      [...(cases.byFolded.get(folded) ?? [folded]), char].sort((a, b) => a - b),
    );
  }
  return cases;
}

/** The code point that stands for all cases of this one, as ripgrep's `-i` sees them: the Kelvin sign gives `k`. */
export function foldChar(char: number): number {
  if (char < 0x80) return char >= 0x41 && char <= 0x5a ? char + 0x20 : char;
  return caseTables().folded.get(char) ?? char;
}

/** All cases of a code point, itself included, ascending. */
export function casesOf(char: number): readonly number[] {
  return caseTables().byFolded.get(foldChar(char)) ?? [char];
}

export function codePoints(text: string): number[] {
  return Array.from(text, (char) => char.codePointAt(0) as number);
}

/** Text in one case. It keeps its length in UTF-16 units, so offsets carry over. */
export function foldCase(text: string): string {
  if (!/[\x80-\uffff]/.test(text)) return text.toLowerCase();
  return text.replace(/[A-Z]+|[^\p{ASCII}]/gu, (run) =>
    run < "\x80" ? run.toLowerCase() : String.fromCodePoint(foldChar(run.codePointAt(0) as number)),
  );
}

/** Whether a key leaves this character out. */
export function isJoiner(char: number): boolean {
  return char === UNDERSCORE || char === HYPHEN;
}

/** What all styles of a name share: `parseconfig` for `parseConfig`, `PARSE_CONFIG` and `parse-config`. */
export function keyOf(word: string): string {
  return foldCase(word).replace(/[_-]/g, "");
}

/** What every character of a set becomes in a key, if that is one thing. */
function keyCharOf(set: CharSet): string | undefined {
  const folded = foldChar(set[0]);
  for (let i = 0; i < set.length; i += 2) {
    if (set[i + 1] - set[i] >= MAX_CASES) return undefined;
    for (let char = set[i]; char <= set[i + 1]; char++) if (foldChar(char) !== folded) return undefined;
  }
  return isJoiner(folded) ? "" : String.fromCodePoint(folded);
}

/** The known pieces of the key of these character sets. A set that may fold to several characters ends a piece. */
export function keyPiecesOf(chars: readonly CharSet[]): string[] {
  const pieces = [""];
  for (const set of chars) {
    const char = keyCharOf(set);
    if (char === undefined) pieces.push("");
    else pieces[pieces.length - 1] += char;
  }
  return pieces;
}
