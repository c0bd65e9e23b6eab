// What one literal or class matches under its flags.

import type { CharSet } from "../../model/plan.ts";
import { CASE_FOLDS, DIGIT_RANGES, SPACE_RANGES, WORD_RANGES } from "../../text/unicode.generated.ts";
import { casesOf, foldChar } from "../../text/words.ts";
import { ASCII, CR, complement, intersection, LF, MAX_ASCII, MAX_CHAR, setOf, union } from "../char-set.ts";
import { byteIn, literal, type Unit } from "../expression.ts";
import { fromHir, syntaxOf } from "../rust/library.ts";
import { badPart } from "./errors.ts";
import type { RegexFlags, RegexToken } from "./tokens.ts";

const MAX_BYTE = 0xff;
const POSIX_NAMES: Readonly<Record<string, string>> = { d: "digit", s: "space", w: "word" };
const SHORTHANDS: Readonly<Record<string, CharSet>> = { "\\d": DIGIT_RANGES, "\\s": SPACE_RANGES, "\\w": WORD_RANGES };
const asciiCases: Unit[] = [];

function librarySet(text: string, flags: RegexFlags): CharSet {
  return (fromHir(syntaxOf(`(?u${flags.i ? "i" : ""}${flags.x ? "x" : ""})${text}`).hir) as Unit).set;
}

function unicodeClass(text: string, flags: RegexFlags): CharSet {
  const positive = text.toLowerCase();
  const set = SHORTHANDS[positive];
  if (!set) return librarySet(text, flags);
  return text === positive ? set : complement(set, MAX_CHAR);
}

/** The library refuses a class of bytes, so it is asked for the class of the code points with the same numbers. */
function byteClass(text: string, flags: RegexFlags): CharSet {
  const respelled = text.replace(/\\[xuU]\{\w*\}|\\u\w{4}|\\U\w{8}|\\.|[^\0-\x7f]/gsu, (part) => {
    const isUnicode = /^\\p|[^\0-\x7f]|^\\[xu]\{?0*(?:[89a-f]\w|[1-9a-f]\w{2,})\}?$/i.test(part);
    if (isUnicode) throw badPart(text, "Unicode not allowed here");
    const name = POSIX_NAMES[part[1].toLowerCase()];
    return name ? `[[:${part[1] < "a" ? "^" : ""}${name}:]]` : part;
  });
  // Only ASCII letters have cases here.
  const high = intersection(librarySet(respelled, { ...flags, i: false }), [MAX_ASCII + 1, MAX_BYTE]);
  return union(intersection(librarySet(respelled, flags), ASCII), high);
}

function classUnit(text: string, flags: RegexFlags): Unit {
  if (text === ".") {
    const set = complement(setOf(flags.s ? [] : [LF, flags.R ? CR : LF]), flags.u ? MAX_CHAR : MAX_BYTE);
    return { kind: flags.u ? "char" : "byte", set };
  }
  return flags.u ? { kind: "char", set: unicodeClass(text, flags) } : byteIn(byteClass(text, flags));
}

/** As `casesOf`, without the milliseconds that it takes to build its tables. */
function casesOfAscii(char: number): number[] {
  const folded = foldChar(char);
  const cases = [folded];
  for (let at = CASE_FOLDS.indexOf(folded); at >= 0; at = CASE_FOLDS.indexOf(folded, at + 1))
    cases.push(CASE_FOLDS[at - 1]);
  return cases;
}

export function literalUnit(char: number, { i, u }: RegexFlags): Unit {
  if (!i || (!u && char > MAX_ASCII)) return literal(char);
  if (char > MAX_ASCII) return { kind: "char", set: setOf(casesOf(char)) };
  if (!u) return { kind: "char", set: setOf(casesOfAscii(char).filter((other) => other <= MAX_ASCII)) };
  asciiCases[char] ??= { kind: "char", set: setOf(casesOfAscii(char)) };
  return asciiCases[char];
}

export function unitOf(token: Exclude<RegexToken, { kind: "other" }>): Unit {
  if (token.kind === "class") return classUnit(token.text, token.flags);
  const isByte = !token.flags.u && token.char > MAX_ASCII && /^\\x\w\w$/.test(token.text);
  return isByte ? byteIn([token.char, token.char]) : literalUnit(token.char, token.flags);
}
