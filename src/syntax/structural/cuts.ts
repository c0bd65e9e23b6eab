// Most of a file is statements and declarations that lack the text which a match needs. A list of them parses alike
// with any of them left out, so they are cut before the parser sees the file.
import type { Lexis } from "../dialect.ts";
import { lex } from "../lexer.ts";
import { endOfDirective } from "../preprocessor.ts";
import { Ranges } from "../ranges.ts";
import type { ByteRange } from "./types.ts";

/** How a language with braces ends its statements. */
export interface Statements {
  readonly lexis: Lexis;
  /** A line end after an operand ends one, as in Go. Otherwise it takes a semicolon or a block. */
  readonly endAtLines?: boolean;
  /** A block may be followed by names, as in C's `struct { ... } name;`. */
  readonly hasDeclarators?: boolean;
  readonly hasPreprocessor?: boolean;
}

const [LF, SPACE, HASH, SEMICOLON, OPEN_BRACE, CLOSE_BRACE, CLOSE_PARENTHESIS] = Buffer.from("\n #;{})");

/** Deeper blocks are kept whole. */
const MAX_DEPTH = 32;
/** How much before a block is looked at for `enum`. */
const HEAD_BYTES = 256;

const tableOf = (test: RegExp): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(test.test(String.fromCharCode(byte))));
const OPENS = tableOf(/[{([]/);
const BRACKET_OR_HASH = tableOf(/[{([\])}#]/);
const ENDS_OPERAND = tableOf(/[\w")\]};]/);

/** What follows the end of a statement, unless that statement goes on. */
const FRESH_START =
  /\s*(?:[#@]|(?!(?:else|while|catch|finally|as|where|instanceof|is|when|with|switch\s*\{)\b)[A-Za-z_])/y;
/** The statements after such a label belong to it. */
const LABEL = /\s*(?:case|default)\b/y;

const isAt = (pattern: RegExp, text: string, at: number): boolean => {
  pattern.lastIndex = at;
  return pattern.test(text);
};

/** For each opening bracket its closing one, and for each directive its line end. Undefined if they do not pair up. */
function partnersOf(code: Buffer, source: string, hasPreprocessor = false): Uint32Array | undefined {
  const partners = new Uint32Array(code.length);
  const open: number[] = [];
  for (let at = 0; at < code.length; at++) {
    const byte = code[at];
    if (BRACKET_OR_HASH[byte] === 0) continue;
    if (OPENS[byte] === 1) open.push(at);
    else if (byte === HASH) {
      if (hasPreprocessor) at = partners[at] = endOfDirective(code, source, at);
    } else {
      const opening = open.pop();
      // Each closing bracket follows its opening one closely in ASCII.
      if (opening === undefined || (byte - code[opening] - 1) >>> 1 !== 0) return undefined;
      partners[opening] = at;
    }
  }
  return open.length === 0 ? partners : undefined;
}

class Cutter {
  readonly cuts: ByteRange[] = [];

  constructor(
    private readonly statements: Statements,
    /** Masked: comments are spaces, and strings are spaces between quotes. */
    private readonly code: Buffer,
    private readonly source: string,
    private readonly partners: Uint32Array,
    private readonly isWanted: (start: number, end: number) => boolean,
  ) {}

  /** Cuts the unwanted statements of a file or a block, and goes into the blocks of the others. */
  cutList(from: number, to: number, depth: number): void {
    for (let start = from, end = from; start < to; start = end) {
      end = this.endOfStatement(start, to);
      if (this.isWanted(start, end) || isAt(LABEL, this.source, start)) {
        if (depth < MAX_DEPTH) this.cutBlocks(start, end, depth + 1);
      } else {
        const joined = this.cuts.at(-1)?.end === start ? this.cuts.pop() : undefined;
        this.cuts.push({ start: joined?.start ?? start, end });
      }
    }
  }

  private cutBlocks(start: number, end: number, depth: number): void {
    const { code, source, partners } = this;
    for (let at = start; at < end; at++) {
      if (code[at] !== OPEN_BRACE && code[at] !== HASH) continue;
      const close = partners[at];
      // An enumeration starts with its constants, without which its members would be read as such.
      const isList = code[at] === OPEN_BRACE && !/\benum\b/.test(source.slice(Math.max(start, at - HEAD_BYTES), at));
      if (isList && source.slice(at, close).includes("\n")) this.cutList(at + 1, close, depth);
      at = Math.max(at, close);
    }
  }

  /** After its line end. Where that is in doubt, the next statement is taken with it. */
  private endOfStatement(start: number, to: number): number {
    const { code, source, partners } = this;
    const { endAtLines, hasDeclarators } = this.statements;
    let last = 0;
    let isComplete = false;
    for (let at = start; at < to; at++) {
      const byte = code[at];
      if (byte <= SPACE) {
        if (byte !== LF || !isComplete) continue;
        if (endAtLines || isAt(FRESH_START, source, at)) return at + 1;
        isComplete = false;
      } else if (byte === HASH && partners[at] > 0) {
        at = partners[at];
        if (last === 0) return Math.min(to, at + 1);
      } else {
        const isBody = byte === OPEN_BRACE && (!hasDeclarators || last === CLOSE_PARENTHESIS);
        if (OPENS[byte] === 1) at = partners[at];
        last = code[at];
        isComplete = endAtLines ? ENDS_OPERAND[last] === 1 : last === SEMICOLON || (last === CLOSE_BRACE && isBody);
      }
    }
    return to;
  }
}

/** The ranges of a text that hold whole statements or declarations of which none is wanted, ascending and apart. */
export function cutsOf(
  text: Buffer,
  statements: Statements,
  isWanted: (start: number, end: number) => boolean,
): ByteRange[] {
  const code = lex(text, statements.lexis, new Ranges());
  const source = code.toString("latin1");
  const partners = partnersOf(code, source, statements.hasPreprocessor);
  if (!partners) return [];
  const cutter = new Cutter(statements, code, source, partners, isWanted);
  cutter.cutList(0, text.length, 0);
  return cutter.cuts;
}
