// Which files a recipe may change. The index only narrows: in a work tree, what is edited is read from the disk.

import { isUtf8 } from "node:buffer";
import { groupsOf } from "../../../base/pool/groups.ts";
import type { Pool } from "../../../base/pool/pool.ts";
import { wholeTexts } from "../../../corpus/file-lines.ts";
import { pathInRepository } from "../../../corpus/rows.ts";
import type { CallOptions, Corpus } from "../../../model/corpus.ts";
import { STAMP_WIDTH } from "../../../model/listing.ts";
import type { Pattern } from "../../../model/pattern.ts";
import { FileKind, type Scope } from "../../../model/store.ts";
import { planInAnyEncoding } from "../../../query/plan/planner.ts";
import { compileMatcher } from "../../../regex/matcher.ts";
import { hasGeneratedHeader } from "../../../syntax/generated-header.ts";
import { structuralMatches } from "../../match/find.ts";
import { hashOf, MAX_FILE_BYTES } from "../edits/passes.ts";
import type { Recipe } from "../edits/recipe.ts";
import { findingsOf } from "../edits/structural-editor.ts";
import type { Candidate } from "./plan.ts";
import type { Protection } from "./protection.ts";

/** The edits and stored text of about so much are in memory at a time. */
const ROUND_BYTES = 32 << 20;

export interface Search extends CallOptions {
  readonly corpus: Corpus;
  readonly scope: Scope;
  readonly pool: Pool;
  /** A row's path from the root of its work tree or repository. */
  nameOf(row: number): string;
  /** The same from the directory, as reports show it. */
  pathOf(row: number): string;
  protectionOf(row: number): Protection;
  onOmission(row: number, reason: string, line?: number): void;
}

/** The index drops a byte order mark and transcodes UTF-16. Both show in the size, unless UTF-16 would have the same. */
function isExact({ snapshot: { rows }, listing }: Corpus, row: number, text: Buffer): boolean {
  if (rows.kinds[row] !== FileKind.text || listing.stamps[row * STAMP_WIDTH] !== text.length) return false;
  return !isUtf8(text) || 2 + 2 * text.toString().length !== text.length;
}

/** A file with NULs is never edited, and may have its matches only in the stored text, as UTF-16 without a mark does. */
const isReadFromIndex = ({ root, snapshot }: Corpus, row: number): boolean =>
  !root || snapshot.rows.kinds[row] === FileKind.partlyBinary;

function candidateOf({ corpus, nameOf, protectionOf }: Search, row: number, text: Buffer | undefined): Candidate {
  const stored =
    isReadFromIndex(corpus, row) && text
      ? {
          text,
          isExact: isExact(corpus, row, text),
          hasNuls: corpus.snapshot.rows.kinds[row] === FileKind.partlyBinary,
        }
      : undefined;
  const name = nameOf(row);
  return { row, path: pathInRepository(corpus, row), name, stored, protection: protectionOf(row) };
}

/** The files that may match, in the order of their rows and some at a time. */
export async function* candidateRounds(recipe: Recipe, search: Search): AsyncGenerator<Candidate[]> {
  const { corpus, scope, pool, signal, onOmission } = search;
  if (recipe.kind === "structure") {
    let [round, bytes]: [Candidate[], number] = [[], 0];
    for await (const file of structuralMatches(corpus, recipe.question, scope, pool, search)) {
      const { row, text, matches, omitted, unparsed = [] } = file;
      // What would be left anyway is not missed.
      if (unparsed.length > 0 && search.protectionOf(row)[Number(hasGeneratedHeader(text))] === "edit")
        for (const { line, reason } of unparsed) onOmission(row, reason, line);
      if (omitted) onOmission(row, omitted);
      else if (matches.length > 0)
        round.push({ ...candidateOf(search, row, text), found: { ...findingsOf(text, matches), hash: hashOf(text) } });
      bytes += text.length;
      if (bytes < ROUND_BYTES) continue;
      yield round;
      [round, bytes] = [[], 0];
    }
    yield round;
    return;
  }
  if (recipe.pattern.sources.length === 0) return;
  const { snapshot } = corpus;
  const unit = recipe.pattern.multiline ? "file" : "line";
  const found = await snapshot.candidates(lookupOfPattern(recipe.pattern).plan, scope, { unit, exact: true });
  const sizeOf = (row: number): number => snapshot.rows.size(row);
  const rows = Array.from(found.rows).filter((row) => {
    if (sizeOf(row) > MAX_FILE_BYTES) onOmission(row, `it is larger than ${MAX_FILE_BYTES >> 20} MiB`);
    return sizeOf(row) <= MAX_FILE_BYTES;
  });
  const isStored = (row: number): boolean => isReadFromIndex(corpus, row);
  for (const round of groupsOf(rows, (row) => (isStored(row) ? sizeOf(row) : 0), ROUND_BYTES)) {
    const texts = await wholeTexts(snapshot, round.filter(isStored), signal);
    yield round.map((row) => candidateOf(search, row, texts.get(row)));
  }
}

/** What a file must contain to be a candidate, and so what its repository must. */
export const lookupOfPattern = (pattern: Pattern) =>
  ({ kind: "plan", plan: planInAnyEncoding(compileMatcher(pattern)) }) as const;
