// Most of a file is function bodies and initializers, which define nothing that others can name. Blanking them makes
// parsing several times as fast, and spares the parser the macros in them.

import type { Skeleton } from "./dialect.ts";
import { blank } from "./lexer.ts";
import { blankDirectives } from "./preprocessor.ts";
import { sourceOf } from "./source.ts";

/** How much of a statement is looked at to judge its block. */
const MAX_HEAD_BYTES = 2048;
/** How many blocks are entered for the sake of one nested definition. Each costs a look ahead to it. */
const MAX_NESTING = 16;

// A regular expression skips to the next of these several times as fast as a loop does.
const PUNCTUATION = /[{}()[\];]/g;
const BRACES = /[{}]/g;

/** Changes masked code in place. `masked` has a character for each of its bytes. */
export function reduceToSkeleton(code: Buffer, masked: string, skeleton: Skeleton): void {
  if (skeleton.hasPreprocessor) blankDirectives(code, masked);
  const source = skeleton.hasPreprocessor ? sourceOf(code) : masked;
  const endOfEmptied = blockEnder(source, skeleton.nested);
  let head = 0;
  let parentheses = 0;
  let isInBrackets = false;
  for (PUNCTUATION.lastIndex = 0; PUNCTUATION.test(source); ) {
    const after = PUNCTUATION.lastIndex;
    const mark = source[after - 1];
    if (mark === "{") {
      const isValue = parentheses > 0 && !skeleton.groupsInParentheses;
      const headStart = Math.max(head, after - MAX_HEAD_BYTES);
      if (isValue || !skeleton.opensScope.test(source.slice(headStart, after - 1).trimStart())) {
        const close = endOfEmptied(after);
        if (close === undefined) {
          [head, parentheses] = [after, 0];
          continue;
        }
        // A block that is never closed, as in a file that is being edited: the parser makes what it can of the rest.
        if (close < 0) return;
        blank(code, after, close);
        PUNCTUATION.lastIndex = close + 1;
      }
      if (!isValue) head = PUNCTUATION.lastIndex;
    } else if (mark === "(") {
      parentheses++;
    } else if (mark === ")") {
      parentheses = Math.max(0, parentheses - 1);
    } else if (mark === "[" || mark === "]") {
      isInBrackets = mark === "[";
    } else if (mark === "}" || !isInBrackets) {
      head = after;
      parentheses = 0;
    }
  }
}

/** For blocks in their order: where one closes, -1 if it never does, and undefined if a nested definition comes first. */
function blockEnder(source: string, nested: RegExp | undefined): (inside: number) => number | undefined {
  let [next, entered] = [nested ? -1 : source.length, 0];
  return (inside) => {
    if (nested && next < inside) {
      nested.lastIndex = inside;
      [next, entered] = [nested.exec(source)?.index ?? source.length, 0];
    }
    const limit = entered < MAX_NESTING ? next : source.length;
    const close = closingBrace(source, inside, limit);
    if (close >= 0 || limit === source.length) return close;
    entered++;
    return undefined;
  };
}

function closingBrace(source: string, inside: number, limit: number): number {
  let depth = 1;
  for (BRACES.lastIndex = inside; BRACES.test(source) && BRACES.lastIndex <= limit; ) {
    depth += source[BRACES.lastIndex - 1] === "{" ? 1 : -1;
    if (depth === 0) return BRACES.lastIndex - 1;
  }
  return -1;
}
