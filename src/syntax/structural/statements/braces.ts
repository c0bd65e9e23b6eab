// Statements in a language whose blocks are in braces.
import { isAt, type Masked, OPENS, tableOf } from "./brackets.ts";

const [LF, SPACE, HASH, SEMICOLON, OPEN_BRACE, CLOSE_BRACE, CLOSE_PARENTHESIS] = Buffer.from("\n #;{})");

/** How much before a block is looked at for `enum`. */
const HEAD_BYTES = 256;

const ENDS_OPERAND = tableOf(/[\w")\]};]/);

/** What follows the end of a statement, unless that statement goes on. */
const FRESH_START =
  /\s*(?:[#@]|(?!(?:else|while|catch|finally|as|where|from|extends|implements|satisfies|in|instanceof|is|when|with|switch\s*\{)\b)[A-Za-z_])/y;
/** The statements after such a label belong to it. */
const LABEL = /\s*(?:case|default)\b/y;

/** After its line end. Where that is in doubt, the next statement is taken with it. */
function endOfStatement(masked: Masked, start: number, to: number): number {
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

function cutBlocks(masked: Masked, start: number, end: number, depth: number): void {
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

export function cutBraces(masked: Masked, from = 0, to = masked.code.length, depth = 0): void {
  for (let start = from, end = from; start < to; start = end) {
    end = endOfStatement(masked, start, to);
    if (masked.judge({ start, end }, depth, isAt(LABEL, masked.source, start)))
      cutBlocks(masked, start, end, depth + 1);
  }
}
