// Most of a file is statements and declarations that lack the text which a match needs. A list of them parses alike
// with any of them left out, so they are cut before the parser sees the file.
import type { Lexis } from "../dialect.ts";
import { lex } from "../lexer.ts";
import { Ranges } from "../ranges.ts";
import { cutBraces } from "./statements/braces.ts";
import { type Masked, partnersOf } from "./statements/brackets.ts";
import { cutIndented } from "./statements/indented.ts";
import type { ByteRange } from "./types.ts";

/** How a language ends its statements. By default that takes a semicolon or a block. */
export interface Statements {
  readonly lexis: Lexis;
  /** Blocks are indented, as in Python. */
  readonly areIndented?: boolean;
  /** A line end after an operand ends one, as in Go. */
  readonly endAtLines?: boolean;
  /** A block may be followed by names, as in C's `struct { ... } name;`. */
  readonly hasDeclarators?: boolean;
  readonly hasPreprocessor?: boolean;
}

/** Deeper blocks are kept whole. */
const MAX_DEPTH = 32;

/**
 * The ranges of a text that hold whole statements or declarations of which none is wanted, ascending and apart.
 * `onKept` hears of the top-level ones that stay.
 */
export function cutsOf(
  text: Buffer,
  statements: Statements,
  isWanted: (start: number, end: number) => boolean,
  onKept?: (declaration: ByteRange) => void,
): ByteRange[] {
  const cuts: ByteRange[] = [];
  const code = lex(text, statements.lexis, new Ranges());
  const source = code.toString("latin1");
  const partners = partnersOf(code, source, statements.hasPreprocessor);
  if (!partners) return cuts;
  const judge: Masked["judge"] = (range, depth, mustStay) => {
    if (mustStay || isWanted(range.start, range.end)) {
      if (depth === 0) onKept?.(range);
      return depth < MAX_DEPTH;
    }
    const joined = cuts.at(-1)?.end === range.start ? cuts.pop() : undefined;
    cuts.push({ start: joined?.start ?? range.start, end: range.end });
    return false;
  };
  const masked = { ...statements, code, source, partners, judge };
  (statements.areIndented ? cutIndented : cutBraces)(masked);
  return cuts;
}
