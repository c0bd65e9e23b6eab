import { isAscii } from "node:buffer";
import { DowseError } from "../../base/errors.ts";
import { cheapestPath, type Expression, type Leaf, someLeaf } from "../expression.ts";
import { tooLarge } from "../syntax/errors.ts";
import { SHORT_BYTES, viewOf } from "../window.ts";
import { type Alphabet, byteAlphabet, cutToAscii, standInAlphabet } from "./alphabets.ts";
import { groupLabel, print, RustRegex } from "./library.ts";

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
