// Whether edits add to a file's syntax errors. A parse of the whole costs more than all else in a rewrite, so it comes last.

import { cutsOf, type Statements } from "../../syntax/structural/cuts.ts";
import { syntaxOf } from "../../syntax/structural/languages.ts";
import { countSyntaxErrors } from "../../syntax/structural/syntax-errors.ts";
import type { ByteRange } from "../../syntax/structural/types.ts";
import { countWhile } from "../../text/binary-search.ts";
import { growthOf, type Splice, spliced } from "../edits/edit.ts";

/** Such a directive has partners in other declarations. */
const CONDITIONAL = /#\s*(?:if|el|endif)/;

/** A text without the top-level declarations that no range touches, and those declarations. */
function split(text: Buffer, statements: Statements, ranges: readonly ByteRange[]): { kept: Buffer; cut: Buffer } {
  let keptUntil = 0;
  const cuts = cutsOf(text, statements, (start, end) => {
    // What a block may hold depends on its head, so a declaration is kept whole.
    if (start < keptUntil) return true;
    const isTouched = ranges[countWhile(ranges.length, (i) => ranges[i].end < start)]?.start <= end;
    if (isTouched) keptUntil = end;
    return isTouched;
  });
  const removals = cuts.map((range) => ({ ...range, text: "" }));
  return { kept: spliced(text, removals), cut: Buffer.concat(cuts.map(({ start, end }) => text.subarray(start, end))) };
}

function rangesAfter(splices: readonly Splice[]): ByteRange[] {
  let growth = 0;
  return splices.map((splice) => {
    const start = splice.start + growth;
    growth += growthOf(splice);
    return { start, end: start + splice.text.length };
  });
}

/** False also where that cannot be told: without a grammar, or past the parser's limits. */
export async function addsSyntaxErrors(
  language: string | null,
  before: Buffer,
  splices: readonly Splice[],
): Promise<boolean> {
  const syntax = syntaxOf(language);
  if (!syntax) return false;
  const after = spliced(before, splices);
  const errorsIn = (text: Buffer): Promise<number | undefined> => countSyntaxErrors(language, text);
  if (syntax.statements) {
    const old = split(before, syntax.statements, splices);
    const changed = split(after, syntax.statements, rangesAfter(splices));
    const isLocal = ![old, changed].some(({ kept }) => CONDITIONAL.test(kept.toString("latin1")));
    // If the same declarations are left out of both, they are not drawn into a comment, a string or a block, nor out of one.
    const isAlike = isLocal && old.cut.length > before.length / 2 && old.cut.equals(changed.cut);
    if (isAlike && (await errorsIn(changed.kept)) === 0 && (await errorsIn(old.kept)) === 0) return false;
  }
  // The new text comes first, as most files then need no second parse.
  const errors = (await errorsIn(after)) ?? 0;
  return errors > 0 && errors > ((await errorsIn(before)) ?? errors);
}
