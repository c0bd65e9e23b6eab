import { isAsciiSet } from "../char-set.ts";
import { type Expression, isUnit, someLeaf } from "../expression.ts";
import { cutToAscii } from "../regex/alphabets.ts";
import type { TextWindow } from "../window.ts";
import { chooseNeedles } from "./choose.ts";
import { programOf } from "./program.ts";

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

/** The needles of a pattern. Text that is all ASCII has its own, which are more often exact. */
export class Prefilter {
  /** Whether an exact needle is a whole match, and not only the proof that its line has one. */
  readonly givesSpans: boolean;
  /** Whether it is worth knowing if a text is ASCII. */
  private readonly prefersAscii: boolean;
  private readonly expression: Expression;
  private readonly terminator: number;
  private readonly programs: ({ readonly program: Uint8Array | undefined } | undefined)[] = [undefined, undefined];

  constructor(expression: Expression, terminator: number) {
    this.expression = trimmed(trimmed(expression, 0), -1);
    this.terminator = terminator;
    this.givesSpans = this.expression === expression;
    this.prefersAscii = someLeaf(expression, (leaf) => isUnit(leaf) && !isAsciiSet(leaf.set));
  }

  /** Undefined if no needles are worth looking for. */
  programFor({ kernel }: TextWindow): Uint8Array | undefined {
    const isAscii = this.prefersAscii && kernel.isAscii() !== 0;
    let entry = this.programs[Number(isAscii)];
    if (!entry) {
      const needles = chooseNeedles(isAscii ? cutToAscii(this.expression) : this.expression, this.terminator);
      entry = { program: needles && programOf(needles) };
      this.programs[Number(isAscii)] = entry;
    }
    return entry.program;
  }
}
