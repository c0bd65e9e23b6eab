import type { Pattern } from "../../../model/pattern.ts";
import { compileMatcher, type Matcher } from "../../../text/match/matcher.ts";
import { pathFromBytes, pathToBytes } from "../../../text/paths.ts";
import { foldCase, isWordChar } from "../../../text/words.ts";
import { Level } from "./level.ts";

/** A half-open range of UTF-16 units. */
export type Span = [start: number, end: number];

/** Whether a position lies between two word characters. */
function splitsWord(text: string, at: number): boolean {
  if (at === 0 || at >= text.length || !isWordChar(text.codePointAt(at) as number)) return false;
  const pair = text.codePointAt(at - 2) ?? 0;
  return isWordChar(pair > 0xffff ? pair : text.charCodeAt(at - 1));
}

export const isWhole = (text: string, start: number, end: number): boolean =>
  !splitsWord(text, start) && !splitsWord(text, end);

/** Where some text occurs in another, overlaps included. */
export function occurrences(text: string, sought: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + 1)) spans.push([at, at + sought.length]);
  return spans;
}

/** Text to find as it is, in one case or in any. */
export class Literal {
  readonly text: string;
  readonly isSensitive: boolean;
  readonly pattern: Pattern;
  /** In one case, unless case matters. */
  readonly sought: string;

  constructor(text: string, isSensitive: boolean) {
    this.text = text;
    this.isSensitive = isSensitive;
    this.pattern = { sources: [text], fixedStrings: true, case: isSensitive ? "sensitive" : "insensitive" };
    this.sought = isSensitive ? text : foldCase(text);
  }

  spans(text: string): Span[] {
    return occurrences(this.isSensitive ? text : foldCase(text), this.sought);
  }

  /** How well the occurrence that starts here matches. */
  levelAt(text: string, start: number): number {
    if (!isWhole(text, start, start + this.text.length)) return Level.part;
    return text.startsWith(this.text, start) ? Level.word : Level.case;
  }

  /** How well the best occurrence matches, in a line that is known to have one. */
  levelIn(line: string): number {
    const first = line.indexOf(this.text);
    if (first >= 0 && this.levelAt(line, first) === Level.word) return Level.word;
    return this.spans(line).reduce<number>((best, [start]) => Math.max(best, this.levelAt(line, start)), Level.part);
  }
}

export class Regex {
  readonly pattern: Pattern;
  readonly matcher: Matcher;

  constructor(source: string, casing: NonNullable<Pattern["case"]>) {
    this.pattern = { sources: [source], case: casing, crlf: true };
    this.matcher = compileMatcher(this.pattern);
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

export type Needle = Literal | Regex;
