import type { MatchKind } from "../../../model/page.ts";
import type { Pattern } from "../../../model/pattern.ts";
import { LONG_WORD_BYTES, type Plan } from "../../../model/plan.ts";
import { planOf } from "../../../query/planner.ts";
import { compileAdvising, compileMatcher, type Matcher } from "../../../regex/matcher.ts";
import { ACROSS_LINES, AS_TEXT } from "../../../regex/syntax/errors.ts";
import { pathFromBytes, pathToBytes } from "../../../text/paths.ts";
import { codePoints, foldCase, isWordChar, keyOf } from "../../../text/words.ts";

/** How well something matches. Higher is better, so `and` is a minimum and `or` a maximum. */
export const Level = { none: 0, twoEdits: 1, oneEdit: 2, part: 3, style: 4, case: 5, word: 6 } as const;

const KINDS: readonly MatchKind[] = ["typo", "typo", "typo", "part", "style", "case", "word"];

export const kindOf = (level: number): MatchKind => KINDS[level];
export const levelOfEdits = (edits: number): number => Level.part - edits;
export const editsOf = (level: number): number => Math.max(0, Level.part - level);

/** A name this short is part of so many words that the whole vocabulary is searched for it. */
export const SHORT_NAME_CHARS = 2;

/** A half-open range of UTF-16 units. */
export type Span = [start: number, end: number];

const isWordAt = (text: string, at: number): boolean => isWordChar(text.codePointAt(at) ?? 0);

function isWordBefore(text: string, at: number): boolean {
  return isWordAt(text, (text.codePointAt(at - 2) ?? 0) > 0xffff ? at - 2 : at - 1);
}

const splitsWord = (text: string, at: number): boolean => isWordAt(text, at) && isWordBefore(text, at);

/** Whether a hyphen joins one more word to either end of a range. */
function isInLongerRun(text: string, start: number, end: number): boolean {
  return (text[start - 1] === "-" && isWordBefore(text, start - 1)) || (text[end] === "-" && isWordAt(text, end + 1));
}

export const isWhole = (text: string, start: number, end: number): boolean =>
  !splitsWord(text, start) && !splitsWord(text, end);

/** Where some text occurs in another, overlaps included. */
export function occurrences(text: string, sought: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + 1)) spans.push([at, at + sought.length]);
  return spans;
}

/** Up to this many names, a search for each is quicker than a look at every word. */
const FEW_NAMES = 16;

/** Returns what finds where any of these names stands whole, in a time that does not grow with their number. */
export function wholeNameFinder(names: readonly string[]): (text: string) => Span[] {
  if (names.length <= FEW_NAMES)
    return (text) => names.flatMap((name) => occurrences(text, name).filter(([from, to]) => isWhole(text, from, to)));
  const known = new Set(names);
  const lengths = [...new Set(names.map(({ length }) => length))];
  return (text) => {
    const spans: Span[] = [];
    for (let start = 0; start < text.length; start++) {
      if (splitsWord(text, start)) continue;
      for (const length of lengths) {
        const end = start + length;
        if (end <= text.length && !splitsWord(text, end) && known.has(text.slice(start, end))) spans.push([start, end]);
      }
    }
    return spans;
  };
}

/** What a term looks for in text. It is compiled when first used, as a name is mostly found without that. */
export abstract class Needle {
  abstract readonly pattern: Pattern;
  abstract readonly matcher: Matcher;
  #linePlan: Plan | undefined;

  /** What a line must contain to match. */
  get linePlan(): Plan {
    this.#linePlan ??= planOf(this.matcher);
    return this.#linePlan;
  }

  abstract spans(text: string): Span[];
}

/** Text to find as it is, in one case or in any. */
export class Literal extends Needle {
  readonly text: string;
  readonly isSensitive: boolean;
  readonly pattern: Pattern;
  /** In one case, unless case matters. */
  readonly sought: string;
  /** Whether it is something that the vocabulary lists: words, perhaps joined by hyphens. */
  readonly isName: boolean;
  /** What all styles of a name share. Empty for other text. */
  readonly key: string;
  #matcher: Matcher | undefined;

  constructor(text: string, isSensitive: boolean) {
    super();
    this.text = text;
    this.isSensitive = isSensitive;
    this.pattern = { sources: [text], fixedStrings: true, case: isSensitive ? "sensitive" : "insensitive" };
    this.sought = isSensitive ? text : foldCase(text);
    const isWord = (part: string): boolean => part !== "" && codePoints(part).every(isWordChar);
    this.isName = Buffer.byteLength(text) < LONG_WORD_BYTES && text.split("-").every(isWord);
    this.key = this.isName ? keyOf(text) : "";
  }

  get isShortName(): boolean {
    return this.key !== "" && codePoints(this.text).length <= SHORT_NAME_CHARS;
  }

  get matcher(): Matcher {
    this.#matcher ??= compileMatcher(this.pattern);
    return this.#matcher;
  }

  spans(text: string): Span[] {
    return occurrences(this.isSensitive ? text : foldCase(text), this.sought);
  }

  /** How well the occurrence that starts here matches. */
  levelAt(text: string, start: number): number {
    const end = start + this.text.length;
    // As in the vocabulary, `max-age` is only a part of `s-max-age`, though `age` is a word of it.
    const isPartOfRun = this.isName && this.text.includes("-") && isInLongerRun(text, start, end);
    if (isPartOfRun || !isWhole(text, start, end)) return Level.part;
    return text.startsWith(this.text, start) ? Level.word : Level.case;
  }

  /** How well the best occurrence matches, in a line that is known to have one. */
  levelIn(line: string): number {
    const first = line.indexOf(this.text);
    if (first >= 0 && this.levelAt(line, first) === Level.word) return Level.word;
    return this.spans(line).reduce<number>((best, [start]) => Math.max(best, this.levelAt(line, start)), Level.part);
  }
}

const QUOTE_IT = "to match the whole pattern as text, put it in double quotes.";
const REMEDIES = new Map([
  [AS_TEXT, { command: QUOTE_IT, program: QUOTE_IT }],
  [ACROSS_LINES, { ...ACROSS_LINES, command: "use `dowse grep -U` to match across lines" }],
]);

export class Regex extends Needle {
  readonly pattern: Pattern;
  readonly matcher: Matcher;

  constructor(source: string, casing: NonNullable<Pattern["case"]>, multiline = false) {
    super();
    this.pattern = { sources: [source], case: casing, crlf: true, multiline };
    this.matcher = compileAdvising(this.pattern, REMEDIES);
  }

  spans(text: string): Span[] {
    const bytes = pathToBytes(text);
    const offsets = this.matcher.spans(bytes, 0, bytes.length);
    let [byte, unit] = [0, 0];
    const unitAt = (offset: number): number => {
      unit += bytes.length === text.length ? offset - byte : pathFromBytes(bytes.subarray(byte, offset)).length;
      byte = offset;
      return unit;
    };
    return Array.from({ length: offsets.length / 2 }, (_, i) => [unitAt(offsets[2 * i]), unitAt(offsets[2 * i + 1])]);
  }
}
