import { isAsciiSet } from "../char-set.ts";
import { type Expression, isUnit, mapLeaves, someLeaf } from "../expression.ts";
import { cutToAscii } from "../rust/alphabets.ts";
import type { TextWindow } from "../window.ts";
import { chooseNeedles } from "./choose.ts";
import { fitsNeedle, type Needle, NON_ASCII_NEEDLE } from "./needle.ts";
import { programOf } from "./program.ts";

type TextKind = "ascii" | "mostlyAscii" | "any";

/** Up to this share of a text, it is quicker to give the regex all lines beyond ASCII than to do without ASCII's needles. */
const MOSTLY_ASCII = 1 / 64;

/** An expression that matches the same lines, with no more repeats at one end than it takes: `\w+_id` is `\w_id`. */
function trimmed(node: Expression, end: 0 | -1): Expression {
  switch (node.kind) {
    case "repeat":
      if (node.min === 0) return { kind: "sequence", of: [] };
      return node.min === node.max ? node : { ...node, max: node.min };
    case "group": {
      const of = trimmed(node.of, end);
      return of === node.of ? node : of;
    }
    case "choice": {
      const of = node.of.map((branch) => trimmed(branch, end));
      return of.every((branch, i) => branch === node.of[i]) ? node : { kind: "choice", of };
    }
    case "sequence": {
      const outer = node.of.at(end);
      const part = outer && trimmed(outer, end);
      return part && part !== outer ? { kind: "sequence", of: node.of.with(end, part) } : node;
    }
    default:
      return node;
  }
}

/** The needles of a pattern. Text that is all or mostly ASCII has its own, which are more often exact. */
export class Prefilter {
  /** Whether an exact needle is a whole match, and not only the proof that its line has one. */
  readonly givesSpans: boolean;
  /** Whether it is worth knowing if a text is ASCII. */
  readonly #prefersAscii: boolean;
  /** It matches the same lines as the pattern. */
  readonly expression: Expression;
  readonly #terminator: number;
  readonly #programs: Record<TextKind, { readonly program: Uint8Array | undefined } | undefined> = {
    ascii: undefined,
    mostlyAscii: undefined,
    any: undefined,
  };

  constructor(expression: Expression, terminator: number) {
    this.expression = trimmed(trimmed(expression, 0), -1);
    this.#terminator = terminator;
    this.givesSpans = this.expression === expression;
    this.#prefersAscii = someLeaf(
      expression,
      (leaf) => isUnit(leaf) && !isAsciiSet(leaf.set) && !fitsNeedle(leaf, terminator),
    );
  }

  /** Undefined if no needles are worth looking for. */
  programFor({ kernel, length }: TextWindow): Uint8Array | undefined {
    const beyond = this.#prefersAscii ? kernel.nonAsciiBytes() : Infinity;
    const text = beyond === 0 ? "ascii" : beyond < MOSTLY_ASCII * length ? "mostlyAscii" : "any";
    let entry = this.#programs[text];
    if (!entry) {
      const needles = this.#needlesFor(text);
      entry = { program: needles && programOf(needles) };
      this.#programs[text] = entry;
    }
    return entry.program;
  }

  #needlesFor(text: TextKind): Needle[] | undefined {
    const { expression } = this;
    const terminator = this.#terminator;
    if (text !== "mostlyAscii") return chooseNeedles(text === "any" ? expression : cutToAscii(expression), terminator);
    // A match is all ASCII or holds a byte that is not. What lies beside it may be anything, so the looks stay as they are.
    const needles = chooseNeedles(
      mapLeaves(expression, (leaf) => (isUnit(leaf) ? cutToAscii(leaf) : leaf)),
      terminator,
    );
    return needles && [...needles, NON_ASCII_NEEDLE];
  }
}
