// Whether edits add to a file's syntax errors. Parsing the whole file costs more than the rest of a rewrite, so the
// edited declarations are tried alone first.

import { syntaxOf } from "../../../syntax/structural/languages.ts";
import { cutsOf, type StatementSyntax } from "../../../syntax/structural/run/statements.ts";
import { countSyntaxErrors } from "../../../syntax/structural/syntax-errors.ts";
import type { ByteRange } from "../../../syntax/structural/types.ts";
import { countWhile } from "../../../text/binary-search.ts";
import { growthOf, type Splice, spliced } from "../edits/edit.ts";

/** How often, and how much in all, one file is checked to find the edits that break it. */
const MAX_CHECKS = 200;
const MAX_CHECKED_BYTES = 8 << 20;

/** A preprocessor conditional can span declarations, so one that holds it cannot be parsed alone. */
const CONDITIONAL = /#\s*(?:if|el|endif)/;

/** A text without the top-level declarations that no range touches, and those declarations. */
function split(text: Buffer, statements: StatementSyntax, ranges: readonly ByteRange[]): { kept: Buffer; cut: Buffer } {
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
    // If both texts omit the same declarations, the edits moved none of them into or out of a comment, a string or a
    // block.
    const isAlike = isLocal && old.cut.length > before.length / 2 && old.cut.equals(changed.cut);
    if (isAlike && (await errorsIn(changed.kept)) === 0 && (await errorsIn(old.kept)) === 0) return false;
  }
  // The new text comes first, as most files then need no second parse.
  const errors = (await errorsIn(after)) ?? 0;
  return errors > 0 && errors > ((await errorsIn(before)) ?? errors);
}

/** Of ascending edits that together add a syntax error, those that can be made without one. None if that takes too long to tell. */
export async function soundEdits<Edit extends Splice>(
  language: string | null,
  before: Buffer,
  edits: readonly Edit[],
): Promise<Edit[]> {
  let sound: Edit[] = [];
  let checks = Math.min(MAX_CHECKS, MAX_CHECKED_BYTES / before.length);
  async function bisect(faulty: readonly Edit[]): Promise<void> {
    if (faulty.length === 1) return;
    const middle = faulty.length >> 1;
    for (const half of [faulty.slice(0, middle), faulty.slice(middle)]) {
      if (--checks < 0) return;
      const tried = sound.concat(half);
      if (await addsSyntaxErrors(language, before, tried)) await bisect(half);
      else sound = tried;
    }
  }
  await bisect(edits);
  return checks < 0 ? [] : sound;
}
