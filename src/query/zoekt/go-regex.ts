// Go's regexes, as Zoekt reads them (`^` and `$` hold at every line), written again in ripgrep's dialect.

import { DowseError } from "../../base/errors.ts";
import type { CharSet } from "../../model/plan.ts";
import { CR, complement, LF, MAX_CHAR, union } from "../../regex/char-set.ts";
import { CONTROLS } from "../../regex/syntax/tokens.ts";
import { inRanges } from "../../text/words.ts";

export interface Translation {
  readonly source: string;
  /** The same, for text that has no line end, such as a name. */
  readonly sourceInLine: string;
  /** Whether its matches cannot be told line by line. */
  readonly isMultiline: boolean;
  /** The one text that it matches, if it is that plain. */
  readonly literal: string | undefined;
  /** Zoekt's test for `case:auto`: a capital is spelled out, or bounds a range of a class, as in `\w`. */
  readonly hasCapitals: boolean;
}

/** Part of a class. The `set` of a Unicode class has only what is asked of it: line ends and capitals. */
interface Members {
  readonly text: string;
  readonly set: CharSet;
}

const MAX_REPEAT = 1000;
const NOTHING = "[^\\x00-\\x{10ffff}]";

/** Each as the pairs of characters that bound its ranges. */
const ASCII_CLASSES = new Map(
  Object.entries({
    "\\d": "09",
    "\\s": "\t\n\f\r  ",
    "\\w": "09AZ__az",
    alnum: "09AZaz",
    alpha: "AZaz",
    ascii: "\0\x7f",
    blank: "\t\t  ",
    cntrl: "\0\x1f\x7f\x7f",
    digit: "09",
    graph: "!~",
    lower: "az",
    print: " ~",
    punct: "!/:@[`{~",
    space: "\t\r  ",
    upper: "AZ",
    word: "09AZ__az",
    xdigit: "09AFaf",
  }),
);

const REPETITION = /(?:[*+?]|\{(0|[1-9]\d*)(?:,(0|[1-9]\d*)?)?\})\??/y;
const GROUP = /\((?:\?P?<\w+>|(?!\?))/y;
const FLAGS = /\(\?([imsU]*)(?:-([imsU]+))?([:)])/y;
const QUOTED = /\\Q(.*?)(?:\\E|$)/sy;
const LOOK = /[$^]|\\[AzbB]/y;
const ESCAPE =
  /\\(?:(0[0-7]{0,2}|[1-7][0-7]{1,2})|x(?:([\da-fA-F]{2})|\{([\da-fA-F]+)\})|([atnvfr])|([\0-/:-@[-`{-\x7f]))/y;
const UNICODE_CLASS = /\\([pP])(?:\{(\^?)([\w -]+)\}|([A-Za-z]))/y;

const isCapital = (char: number): boolean => char >= 0x41 && char <= 0x5a;
const negated = ({ text, set }: Members): Members => ({ text: `[^${text}]`, set: complement(set, MAX_CHAR) });

function spelled(char: number): string {
  const text = String.fromCodePoint(char);
  if (/[\p{C}\p{Z}]/u.test(text) && text !== " ") return `\\x{${char.toString(16)}}`;
  return /[-\\.+*?()|[\]{}^$&~]/.test(text) ? `\\${text}` : text;
}

function membersOf(set: CharSet): Members {
  let text = "";
  for (let i = 0; i < set.length; i += 2)
    text += spelled(set[i]) + (set[i] < set[i + 1] ? `-${spelled(set[i + 1])}` : "");
  return { text, set };
}

class Translator implements Translation {
  source = "";
  sourceInLine = "";
  isMultiline = false;
  literal: string | undefined = "";
  hasCapitals = false;
  readonly #go: string;
  #at = 0;
  #depth = 0;
  #spellsReturn = false;
  /** What a repetition would apply to. */
  #last: "nothing" | "atom" | "repetition" = "nothing";

  constructor(go: string) {
    this.#go = go;
    while (this.#at < go.length) this.#step();
    if (this.#depth > 0) throw this.#error("missing closing )");
    // A pattern that spells out a carriage return means it as text, and not as a part of the line end.
    if (this.#spellsReturn) this.source = `(?-R)${this.source}`;
  }

  #step(): void {
    if (this.#repetition() || this.#group() || this.#look()) return;
    const quoted = this.#take(QUOTED);
    if (quoted) for (const char of quoted[1]) this.#char(char.codePointAt(0) as number);
    else if (this.#take(/\|/y)) this.#write("|", "nothing");
    else if (this.#take(/\./y)) this.#write(".", "atom");
    else {
      const members = this.#take(/\[/y) ? this.#brackets() : this.#shorthand();
      if (members) this.#class(members);
      else this.#char(this.#takeChar());
    }
  }

  #repetition(): boolean {
    const found = this.#take(REPETITION);
    if (!found) return false;
    const [text, min = "0", max = min] = found;
    if (this.#last === "nothing") throw this.#error(`missing argument to repetition operator ${text}`);
    if (this.#last === "repetition") throw this.#error(`invalid nested repetition operator ${text}`);
    if (+min > +max || +max > MAX_REPEAT) throw this.#error(`invalid repeat count ${text}`);
    this.#write(text, "repetition");
    return true;
  }

  #group(): boolean {
    if (this.#take(/\)/y)) {
      if (--this.#depth < 0) throw this.#error("unexpected )");
      this.#write(")", "atom");
      return true;
    }
    if (this.#go[this.#at] !== "(") return false;
    const found = this.#take(GROUP) ?? this.#take(FLAGS);
    if (!found)
      throw this.#error("unsupported group; Go's regexes have no look-around, and only the flags i, m, s and U");
    const [, set = "", cleared = "", end = ":"] = found;
    const on = [...new Set(set)].filter((flag) => !cleared.includes(flag)).join("");
    const flags = on + (cleared && `-${[...new Set(cleared)].join("")}`);
    this.isMultiline ||= on.includes("s") || cleared.includes("m");
    if (end === ":") this.#depth++;
    if (flags || end === ":") this.#write(`(?${flags}${end}`, "nothing");
    return true;
  }

  #look(): boolean {
    const text = this.#take(LOOK)?.[0];
    if (text === "\\A" || text === "\\z") {
      this.isMultiline = true;
      this.#write(text, "atom", text === "\\A" ? "(?m:^)" : "(?m:$)");
    } else if (text) this.#write(text.length > 1 ? `(?-u:${text})` : text, "atom");
    return text !== undefined;
  }

  #brackets(): Members {
    const isNegated = this.#take(/\^/y);
    let all: Members = { text: "", set: [] };
    do {
      if (this.#at >= this.#go.length) throw this.#error("missing closing ]");
      const { text, set } = this.#posixClass() ?? this.#shorthand() ?? this.#range();
      all = { text: all.text + text, set: union(all.set, set) };
    } while (!this.#take(/\]/y));
    return isNegated ? negated(all) : all;
  }

  #range(): Members {
    const low = this.#takeChar();
    const high = this.#take(/-(?=[^\]])/y) ? this.#takeChar() : low;
    if (high < low) throw this.#error("invalid character class range");
    return membersOf([low, high]);
  }

  #posixClass(): Members | undefined {
    const found = this.#take(/\[:(\^?)(.*?):\]/sy);
    return found && this.#asciiClass(found[2], found[1] !== "");
  }

  #asciiClass(name: string, isNegated: boolean): Members {
    const bounds = ASCII_CLASSES.get(name);
    if (!bounds) throw this.#error(`invalid character class [:${name}:]`);
    const members = membersOf(Array.from(bounds, (char) => char.charCodeAt(0)));
    return isNegated ? negated(members) : members;
  }

  #shorthand(): Members | undefined {
    const perl = this.#take(/\\[dsw]/iy)?.[0];
    if (perl) return this.#asciiClass(perl.toLowerCase(), perl !== perl.toLowerCase());
    const found = this.#take(UNICODE_CLASS);
    if (!found) return undefined;
    const [, letter, caret, long, name = long] = found;
    const set =
      name === "Any" ? [0, MAX_CHAR] : /^Cc?$/.test(name) ? [0, 0x1f] : /^L(u|atin)?$/.test(name) ? [0x41, 0x5a] : [];
    const members = { text: `\\p{${name}}`, set };
    return (letter === "P") === (caret === "^") ? members : negated(members);
  }

  #takeChar(): number {
    if (this.#go[this.#at] !== "\\") return (this.#take(/./suy) as RegExpExecArray)[0].codePointAt(0) as number;
    const typed = this.#go.slice(this.#at, this.#at + 2);
    const [, octal, short, hex = short, control, mark] = this.#take(ESCAPE) ?? [];
    const char = octal
      ? Number.parseInt(octal, 8)
      : hex
        ? Number.parseInt(hex, 16)
        : (CONTROLS[control] ?? mark?.charCodeAt(0));
    if (!(char <= MAX_CHAR)) throw this.#error(`invalid escape sequence ${typed}`);
    return char;
  }

  #char(char: number): void {
    const { literal } = this;
    const isLineEnd = char === LF || char === CR;
    this.isMultiline ||= isLineEnd;
    this.#spellsReturn ||= char === CR;
    this.hasCapitals ||= isCapital(char);
    this.#write(spelled(char), "atom", isLineEnd ? NOTHING : undefined);
    if (literal !== undefined && !isLineEnd) this.literal = literal + String.fromCodePoint(char);
  }

  #class({ text, set }: Members): void {
    const isOnlyLineEnds =
      set.length > 0 && set.every((char, i) => (char === LF || char === CR) && char === set[i ^ 1]);
    this.isMultiline ||= isOnlyLineEnds || inRanges(set, LF);
    this.hasCapitals ||= set.some(isCapital);
    this.#write(`[${text}]`, "atom", isOnlyLineEnds ? NOTHING : undefined);
  }

  #write(text: string, what: "nothing" | "atom" | "repetition", inLine = text): void {
    this.source += text;
    this.sourceInLine += inLine;
    this.literal = undefined;
    this.#last = what;
  }

  #take(shape: RegExp): RegExpExecArray | undefined {
    shape.lastIndex = this.#at;
    const found = shape.exec(this.#go) ?? undefined;
    this.#at += found?.[0].length ?? 0;
    return found;
  }

  #error(reason: string): DowseError {
    const remedy = "a term is a regex, so put a backslash before punctuation that is meant as text";
    return new DowseError("bad-regex", `error parsing regexp \`${this.#go}\`: ${reason}; ${remedy}`);
  }
}

export const translateGoRegex = (source: string): Translation => new Translator(source);
