// Statements in a language whose blocks are indented.
import { isAt, type Masked, OPENS } from "./brackets.ts";

const [LF, SPACE, AT, BACKSLASH] = Buffer.from("\n @\\");

const LATER_CLAUSE = /(?:else|elif|except|finally)\b/y;

/** A line of code with those that its brackets and backslashes join to it. */
interface Line {
  readonly start: number;
  readonly indent: number;
}

function linesOf({ code, partners }: Masked): Line[] {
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

export function cutIndented(masked: Masked): void {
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
