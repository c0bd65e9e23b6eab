// Replaces the matches of a regex, or of a word.
import { DowseError } from "../../../base/errors.ts";
import type { Pattern } from "../../../model/pattern.ts";
import { CR, LF } from "../../../regex/char-set.ts";
import {
  compileAdvising,
  compileMatcher,
  type Matcher,
  parseReplacement,
  type ReplacementPart,
} from "../../../regex/matcher.ts";
import { ACROSS_LINES, AS_TEXT } from "../../../regex/syntax/errors.ts";
import type { ByteRange } from "../../../syntax/structural/types.ts";
import { type Edit, type Editor, FileRefusal, toByteString } from "./edit.ts";

/** Each edit takes a few hundred bytes of memory. */
const MAX_EDITS = 2_000_000;
const NO_CAUSE = [""];

/** The ranges to search: each matching line without its line end, or for a multi-line regex the whole text. */
function haystacksOf(text: Buffer, matcher: Matcher): (readonly [number, number])[] {
  if (matcher.canMatchLineEnd) return [[0, text.length]];
  const lines = matcher.matchingLines(text, 0, text.length);
  return Array.from({ length: lines.length / 3 }, (_, i) => {
    const [start, end] = [lines[3 * i], lines[3 * i + 1]];
    if (text[end - 1] !== LF) return [start, end];
    return [start, text[end - 2] === CR ? end - 2 : end - 1];
  });
}

/** Refuses a file before the matches of a haystack, added to those so far, fill the memory. */
function checkMatchCount(matcher: Matcher, text: Buffer, from: number, to: number, soFar: number): void {
  for (let [start, count] = [from, soFar]; count + to - start >= MAX_EDITS && start <= to; start += MAX_EDITS) {
    count += matcher.spans(text, start, Math.min(to, start + MAX_EDITS)).length / 2;
    if (count > MAX_EDITS) throw new FileRefusal(`it has more than ${MAX_EDITS / 1e6} million matches`);
  }
}

/** Tells, for ascending offsets, whether the line there ends in CRLF. A last line without an end follows the one before. */
function crlfDetector(text: Buffer): (offset: number) => boolean {
  let [lineEnd, isCrlf] = [-1, false];
  return (offset) => {
    if (offset > lineEnd) {
      const found = text.indexOf(LF, offset);
      isCrlf = text[(found < 0 ? text.lastIndexOf(LF) : found) - 1] === CR;
      lineEnd = found < 0 ? text.length : found;
    }
    return isCrlf;
  };
}

const REMEDIES = new Map([
  [AS_TEXT, { command: "to replace plain text, use --word.", program: "to replace plain text, set mode to word." }],
  [ACROSS_LINES, { ...ACROSS_LINES, program: "a structural pattern can span lines" }],
]);

/** ripgrep puts nothing for a group that does not exist. In a file that would delete text, so here it is an error. */
export function checkedReplacement(template: string, pattern: Pattern): ReplacementPart[] {
  return parseReplacement(template, compileAdvising(pattern, REMEDIES), (reference) => {
    const [, digits, rest] = /^\$(\d+)(\D.*)/.exec(reference) ?? [];
    const remedy = digits ? `write \${${digits}}${rest} for group ${digits} and then text` : "write $$ for a dollar";
    throw new DowseError(
      "bad-argument",
      `the replacement has ${reference}, but the regex has no such group; ${remedy}`,
    );
  });
}

export function regexEditor(pattern: Pattern, replacement: readonly ReplacementPart[]): Editor {
  const matcher = compileMatcher(pattern);
  const [forLf, forCrlf] = [(part: string) => part, (part: string) => part.replace(/\r?\n/g, "\r\n")].map((ended) =>
    replacement.map((part) => (typeof part === "string" ? toByteString(ended(part)) : part)),
  );
  return (text) => {
    const isCrlfAt = crlfDetector(text);
    // After the last line end there is no line for an empty match to be in.
    const limit = text.length === 0 || text.at(-1) === LF ? text.length - 1 : text.length;
    const edits: Edit[] = [];
    for (const [from, to] of haystacksOf(text, matcher)) {
      checkMatchCount(matcher, text, from, to, edits.length);
      for (const groups of matcher.captures(text, from, to)) {
        const [start, end] = groups[0] as readonly [number, number];
        if (start > limit) break;
        let inserted = "";
        for (const part of isCrlfAt(start) ? forCrlf : forLf) {
          if (typeof part === "string") inserted += part;
          else if (groups[part]) inserted += text.toString("latin1", ...groups[part]);
        }
        edits.push({ start, end, text: inserted, causes: NO_CAUSE });
      }
    }
    return { edits, skipped: [] };
  };
}

export function matchesOf(text: Buffer, matcher: Matcher): ByteRange[] {
  const matches: ByteRange[] = [];
  for (const [from, to] of haystacksOf(text, matcher)) {
    checkMatchCount(matcher, text, from, to, matches.length);
    const spans = matcher.spans(text, from, to);
    for (let i = 0; i < spans.length; i += 2) matches.push({ start: spans[i], end: spans[i + 1] });
  }
  return matches;
}

/** Of two words that start at one place, the longer is matched. */
export function wholeWords(words: readonly string[]): Pattern {
  const sources = [...new Set(words)].sort((a, b) => b.length - a.length);
  return { sources, fixedStrings: true, boundary: "word", crlf: true };
}
