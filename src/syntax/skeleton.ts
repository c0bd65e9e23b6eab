// Most of a file is function bodies and initializers, which define nothing that others can name. Blanking them makes
// parsing several times as fast, and spares the parser the macros in them.
import type { Skeleton } from "./dialect.ts";
import { blank } from "./lexer.ts";
import { blankDirectives } from "./preprocessor.ts";

/** How much of a statement is looked at to judge its block. */
const MAX_HEAD_BYTES = 2048;

// A regular expression skips to the next of these several times as fast as a loop does.
const PUNCTUATION = /[{}()[\];]/g;
const BRACES = /[{}]/g;

/** Changes masked code in place. */
export function reduceToSkeleton(code: Buffer, skeleton: Skeleton): void {
  if (skeleton.hasPreprocessor) blankDirectives(code, code.toString("latin1"));
  const source = code.toString("latin1");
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
        const close = closingBrace(source, after);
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

function closingBrace(source: string, inside: number): number {
  let depth = 1;
  for (BRACES.lastIndex = inside; BRACES.test(source); ) {
    depth += source[BRACES.lastIndex - 1] === "{" ? 1 : -1;
    if (depth === 0) return BRACES.lastIndex - 1;
  }
  return -1;
}
