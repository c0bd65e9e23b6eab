// Most of a file is statements and declarations that lack the text which a match needs. A list of them parses alike
// with any of them left out, so they are cut before the parser sees the file.
import type { Lexis } from "../../dialect.ts";
import { lex } from "../../lexer.ts";
import { endOfDirective } from "../../skeleton.ts";
import type { ByteRange } from "../types.ts";

/** How a language ends its statements. By default that takes a semicolon or a block. */
export interface StatementSyntax {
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
 * `onKept` is called for each top-level one that stays.
 */
export function cutsOf(
  text: Buffer,
  statements: StatementSyntax,
  isWanted: (start: number, end: number) => boolean,
  onKept?: (declaration: ByteRange) => void,
): ByteRange[] {
  const cuts: ByteRange[] = [];
  const code = lex(text, statements.lexis);
  const source = code.toString("latin1");
  const partners = partnersOf(code, source, statements.hasPreprocessor);
  if (!partners) return cuts;
  const judge: MaskedFile["judge"] = (range, depth, mustStay) => {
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

/** A file whose statements are to be told apart. */
interface MaskedFile extends StatementSyntax {
  /** Comments are spaces, and strings are spaces between quotes. */
  readonly code: Buffer;
  /** The same, with a character for each byte. */
  readonly source: string;
  /** See `partnersOf`. */
  readonly partners: Uint32Array;
  /** Is called for each statement in order, and returns whether to go on with the statements in its blocks. */
  judge(statement: ByteRange, depth: number, mustStay: boolean): boolean;
}

const [LF, SPACE, HASH, AT, BACKSLASH] = Buffer.from("\n #@\\");
const [SEMICOLON, OPEN_BRACE, CLOSE_BRACE, CLOSE_PARENTHESIS] = Buffer.from(";{})");

const tableOf = (test: RegExp): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(test.test(String.fromCharCode(byte))));
const OPENS = tableOf(/[{([]/);
const BRACKET_OR_HASH = tableOf(/[{([\])}#]/);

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

// Statements in a language whose blocks are in braces.

/** How much before a block is looked at for `enum`. */
const HEAD_BYTES = 256;

const ENDS_OPERAND = tableOf(/[\w")\]};]/);

/** What follows the end of a statement, unless that statement goes on. */
const FRESH_START =
  /\s*(?:[#@]|(?!(?:else|while|catch|finally|as|where|from|extends|implements|satisfies|in|instanceof|is|when|with|switch\s*\{)\b)[A-Za-z_])/y;
/** The statements after such a label belong to it. */
const LABEL = /\s*(?:case|default)\b/y;

/** The offset after the line end of the statement at `start`. Where its end is in doubt, the next statement is included. */
function endOfStatement(masked: MaskedFile, start: number, to: number): number {
  const { code, source, partners, endAtLines, hasDeclarators } = masked;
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

function cutBlocks(masked: MaskedFile, start: number, end: number, depth: number): void {
  const { code, source, partners } = masked;
  for (let at = start; at < end; at++) {
    if (code[at] !== OPEN_BRACE && code[at] !== HASH) continue;
    const close = partners[at];
    // An enumeration starts with its constants, without which its members would be read as such.
    const isList = code[at] === OPEN_BRACE && !/\benum\b/.test(source.slice(Math.max(start, at - HEAD_BYTES), at));
    if (isList && source.slice(at, close).includes("\n")) cutBraces(masked, at + 1, close, depth);
    at = Math.max(at, close);
  }
}

function cutBraces(masked: MaskedFile, from = 0, to = masked.code.length, depth = 0): void {
  for (let start = from, end = from; start < to; start = end) {
    end = endOfStatement(masked, start, to);
    if (masked.judge({ start, end }, depth, isAt(LABEL, masked.source, start)))
      cutBlocks(masked, start, end, depth + 1);
  }
}

// Statements in a language whose blocks are indented.

const LATER_CLAUSE = /(?:else|elif|except|finally)\b/y;

/** A line of code with those that its brackets and backslashes join to it. */
interface Line {
  readonly start: number;
  readonly indent: number;
}

function linesOf({ code, partners }: MaskedFile): Line[] {
  const lines: Line[] = [];
  for (let at = 0, start = 0, last = 0; at < code.length; at++) {
    const byte = code[at];
    if (byte === LF && last !== BACKSLASH) [start, last] = [at + 1, 0];
    if (byte <= SPACE) continue;
    if (last === 0) lines.push({ start, indent: at - start });
    last = byte;
    if (OPENS[byte] === 1) at = partners[at];
  }
  return lines;
}

function cutIndented(masked: MaskedFile): void {
  const { code, source, judge } = masked;
  const lines = linesOf(masked);
  const startOf = (line: number): number => lines[line]?.start ?? code.length;

  const endOfBlock = (line: number, to: number, indent: number): number => {
    while (line < to && lines[line].indent > indent) line++;
    return line;
  };
  const endOfStatement = (first: number, to: number): number => {
    const { indent } = lines[first];
    for (let line = first; ; ) {
      const isDecorator = code[lines[line].start + indent] === AT;
      line = endOfBlock(line + 1, to, indent);
      if (line === to || !(isDecorator || isAt(LATER_CLAUSE, source, lines[line].start + indent))) return line;
    }
  };
  const cutList = (from: number, to: number, depth: number): void => {
    for (let first = from, next = from; first < to; first = next) {
      next = endOfStatement(first, to);
      // A block has no brackets, so its first and last statements must stay to mark its ends.
      const isEdge = depth > 0 && (first === from || next === to);
      if (!judge({ start: startOf(first), end: startOf(next) }, depth, isEdge)) continue;
      for (let head = first, after = first; head < next; head = after) {
        after = endOfBlock(head + 1, next, lines[first].indent);
        cutList(head + 1, after, depth + 1);
      }
    }
  };
  cutList(0, lines.length, 0);
}
