import type { LinePattern } from "./dialect.ts";
import type { Found, Outline } from "./outline.ts";

/** Adds to the outline what the patterns find in masked code. Of two that find one name, the first counts. */
export function findPatterns(source: string, patterns: readonly LinePattern[], outline: Outline): void {
  let blocks: Map<number, number> | undefined;
  const found: Found[] = [];
  for (const { kind, pattern, rest } of patterns) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
      const nameEnd = pattern.lastIndex;
      const nameStart = nameEnd - match[1].length;
      let end = nameEnd;
      if (rest === "block") {
        blocks ??= blockEnds(source);
        end = blocks.get(endOfMatch(BLOCK_HEAD, source, nameEnd)) ?? nameEnd;
      } else if (rest) {
        end = endOfMatch(rest, source, nameEnd);
      }
      // A match may start with the blanks that were a comment.
      let start = match.index;
      while (start < nameStart && source.charCodeAt(start) <= 32) start++;
      found.push({ kind, nameStart, nameEnd, start, end, container: undefined, isDeclaration: false });
    }
  }
  found.sort((a, b) => a.nameStart - b.nameStart);
  for (let i = 0; i < found.length; i++) if (found[i].nameStart !== found[i - 1]?.nameStart) outline.add(found[i]);
}

/** From a name to the brace of its block: parameters, the rest of their line, and blanks. */
const BLOCK_HEAD = /(?:\s*\([^{};]{0,2000}?\))?(?:[^{};\n]|\n\s*(?=extends|implements|throws|returns)){0,500}\s*\{/y;

function endOfMatch(sticky: RegExp, source: string, from: number): number {
  sticky.lastIndex = from;
  return sticky.test(source) ? sticky.lastIndex : from;
}

/** From the offset after each opening brace to that after its closing one. */
function blockEnds(source: string): Map<number, number> {
  const ends = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: brace, index } of source.matchAll(/[{}]/g)) {
    if (brace === "{") open.push(index + 1);
    else ends.set(open.pop() ?? -1, index + 1);
  }
  return ends;
}
