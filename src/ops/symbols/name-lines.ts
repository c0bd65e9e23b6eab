// Finds the lines that use a name, and those that define it.

import { extname } from "node:path/posix";
import { eachLine, keepRows, linesFrom } from "../../corpus/line-sets.ts";
import type { LocatedDefinition, OutlineLookup } from "../../corpus/outlines.ts";
import type { Corpus } from "../../model/corpus.ts";
import { isProseOrData, languageOf } from "../../model/languages.ts";
import type { Pattern } from "../../model/pattern.ts";
import { planOf } from "../../query/planner.ts";
import { compileMatcher, type Matcher } from "../../regex/matcher.ts";
import type { NameCharacters } from "../../syntax/dialect.ts";
import { dialectOf, nameCharactersOf } from "../../syntax/dialects.ts";
import { type Regions, regionAt } from "../../syntax/outline-text.ts";

/** A line that uses a name, and the byte offsets at which it does. */
export interface Use {
  readonly line: number;
  readonly bytes: Buffer;
  readonly offsets: readonly number[];
}

/**
 * Whether a whole word is a whole name too: `el` is none in `$el`, nor `save` in `save!`, nor `run-all` in `run-all-tests`,
 * but `save` is in `save!=x`.
 */
function isWholeName(bytes: Buffer, start: number, end: number, { anywhere, last }: NameCharacters): boolean {
  const [before, after, afterThat] = [start - 1, end, end + 1].map((at) => String.fromCharCode(bytes[at] ?? 0));
  if ((before === "-" || after === "-") && /\w-\w/.test(bytes.toString("latin1", start, end))) {
    const beforeThat = String.fromCharCode(bytes[start - 2] ?? 0);
    if (/\w-/.test(beforeThat + before) || /-\w/.test(after + afterThat)) return false;
  }
  return !anywhere.includes(before) && !anywhere.includes(after) && (!last.includes(after) || afterThat === "=");
}

/** Of the files in no known language, those without an extension may well be scripts. */
function isCode(path: string): boolean {
  const language = languageOf(path);
  return language ? dialectOf(path) !== undefined || !isProseOrData(language) : extname(path) === "";
}

/** Where a line, which starts at `lineStart` of its file, has a whole name in code. */
function offsetsOfUses(
  matcher: Matcher,
  bytes: Buffer,
  lineStart: number,
  characters: NameCharacters,
  regions: Regions | undefined,
): number[] {
  const spans = matcher.spans(bytes, 0, bytes.length);
  return spans.filter(
    (start, i) =>
      i % 2 === 0 &&
      isWholeName(bytes, start, spans[i + 1], characters) &&
      regionAt(regions, lineStart + start) === "code",
  );
}

export async function usesOf(
  corpus: Corpus,
  outlines: OutlineLookup,
  name: string,
  signal?: AbortSignal,
): Promise<Map<number, Use[]>> {
  const { snapshot, scope } = corpus;
  const { paths } = snapshot.rows;
  const pattern: Pattern = { sources: [name], fixedStrings: true, boundary: "word" };
  const matcher = compileMatcher(pattern);
  const candidates = keepRows(await snapshot.candidates(planOf(matcher), scope, { exact: true }), (row) =>
    isCode(paths[row]),
  );
  const regions = await outlines.regions(candidates.rows);
  const uses = new Map<number, Use[]>();
  for await (const batch of snapshot.read(candidates, { matching: pattern, signal })) {
    let [passage, lastRow, characters] = [0, -1, nameCharactersOf(undefined)];
    eachLine(batch, (row, line, bytes) => {
      if (row !== lastRow) [lastRow, characters] = [row, nameCharactersOf(dialectOf(paths[row]))];
      const offsets = offsetsOfUses(matcher, bytes, batch.offsets[passage++], characters, regions.get(row));
      if (offsets.length === 0) return;
      if (!uses.has(row)) uses.set(row, []);
      uses.get(row)?.push({ line, bytes, offsets });
    });
  }
  return uses;
}

/** Reads the lines that the names of some definitions are on. */
export async function linesOfDefinitions(
  corpus: Corpus,
  found: Iterable<LocatedDefinition>,
  signal?: AbortSignal,
): Promise<(one: LocatedDefinition) => Buffer> {
  const wanted = new Map<number, Set<number>>();
  for (const { row, definition } of found) wanted.set(row, (wanted.get(row) ?? new Set<number>()).add(definition.line));
  const lines = linesFrom(new Map(Array.from(wanted, ([row, numbers]) => [row, [...numbers]])));
  const texts = new Map<string, Buffer>();
  for await (const batch of corpus.snapshot.read(lines, { signal })) {
    eachLine(batch, (row, line, bytes) => texts.set(`${row} ${line}`, bytes));
  }
  return ({ row, definition }) => texts.get(`${row} ${definition.line}`) as Buffer;
}
