// `def` and `refs`: the lines that define or use a name, and their pages.

import { extname } from "node:path/posix";
import { eachLine, keepRows, linesFrom } from "../../corpus/line-sets.ts";
import { type LocatedDefinition, OutlineLookup } from "../../corpus/outlines.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Definition } from "../../model/definitions.ts";
import { isProseOrData, languageOf } from "../../model/languages.ts";
import type { Correction, Page, Snippet } from "../../model/page.ts";
import type { Pattern } from "../../model/pattern.ts";
import { planOf } from "../../query/planner.ts";
import { compileMatcher, type Matcher } from "../../regex/matcher.ts";
import type { NameCharacters } from "../../syntax/dialect.ts";
import { dialectOf, nameCharactersOf } from "../../syntax/dialects.ts";
import { type Regions, regionAt } from "../../syntax/outline-text.ts";
import type { Asked, Prepared } from "../operation.ts";
import { type PageOptions, pageOf } from "../page.ts";
import { withoutFilters } from "../scoping.ts";
import { LineContexts, nameSnippet } from "../snippets.ts";
import {
  checkedReadingsOf,
  lookUpName,
  type NameMatch,
  noticeSimilarNames,
  repositoriesForName,
} from "./name-lookup.ts";
import { type FromOptions, fileRankerOf, orderDefinitions } from "./order.ts";

/** A line that uses a name, and the byte offsets at which it does. */
interface Use {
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

export async function usesOf(outlines: OutlineLookup, name: string, signal?: AbortSignal): Promise<Map<number, Use[]>> {
  const { snapshot, scope } = outlines.corpus;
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

export interface NameOptions extends PageOptions, FromOptions {}

/** The filters that were typed with the name narrow the corpus as those of `where` do. */
function prepareName(find: typeof findDefinitions, { q, ...options }: Asked<NameOptions>): Prepared<Page> {
  const { rest, where } = withoutFilters(q, options.where);
  return {
    where,
    filter: () => repositoriesForName(rest),
    run: async (corpus) => ({ ...(await find(corpus, rest, { ...options, where })), query: q }),
  };
}

export const prepareDef = (args: Asked<NameOptions>) => prepareName(findDefinitions, args);
export const prepareRefs = (args: Asked<NameOptions>) => prepareName(findReferences, args);

function correctionsOf(term: string, found: readonly NameMatch[]): Correction[] {
  const byWord = new Map<string, { edits: number; rows: Set<number> }>();
  for (const { correction, edits, row } of found) {
    if (correction)
      byWord.set(correction, { edits, rows: (byWord.get(correction)?.rows ?? new Set<number>()).add(row) });
  }
  return Array.from(byWord, ([word, { edits, rows }]) => ({ term, word, edits, files: rows.size })).sort(
    (a, b) => a.edits - b.edits || b.files - a.files || (a.word < b.word ? -1 : 1),
  );
}

/** A page of the files that define a name, or else the nearest names that are defined. */
export async function findDefinitions(corpus: Corpus, typed: string, options: NameOptions = {}): Promise<Page> {
  const { signal, exact = false, from } = options;
  const outlines = new OutlineLookup(corpus, signal);
  const resolved = await lookUpName(outlines, typed, exact);
  const found = orderDefinitions(corpus, resolved, { from, distanceOf: ({ edits }) => edits });
  if (found.length === 0) await noticeSimilarNames(corpus, typed, options);
  const snippetsOf = async (rows: readonly number[]): Promise<Map<number, Snippet[]>> => {
    const byRow = new Map(rows.map((row) => [row, [] as Snippet[]]));
    const shown = found.filter(({ row }) => byRow.has(row));
    const lineOf = await linesOfDefinitions(corpus, shown, signal);
    for (const one of shown) {
      const { line, name, column } = one.definition;
      byRow.get(one.row)?.push({ ...nameSnippet(line, lineOf(one), name, [column - 1]), defines: one.definition });
    }
    return byRow;
  };
  return pageOf(corpus, options, {
    subject: ["def", typed, from],
    query: typed,
    match: found[0]?.match,
    corrections: correctionsOf(typed, found),
    omissions: (await outlines.faults(corpus.scope)).omissions,
    ranks: new Map(Array.from(new Set(found.map(({ row }) => row)), (row, position) => [row, [position]])),
    snippetsOf,
  });
}

async function snippetsOfUses(
  outlines: OutlineLookup,
  name: string,
  uses: ReadonlyMap<number, readonly Use[]>,
): Promise<Map<number, Snippet[]>> {
  const linesByRow = new Map(Array.from(uses, ([row, found]) => [row, found.map(({ line }) => line)]));
  const around = await outlines.definitionsAround(linesByRow);
  const isNamed = (definition: Definition): boolean => definition.name === name;
  const snippetsIn = (row: number, found: readonly Use[]): Snippet[] => {
    const contexts = new LineContexts(around.get(row) ?? [], linesByRow.get(row) ?? []);
    return found.map(({ line, bytes, offsets }) => contexts.annotate(nameSnippet(line, bytes, name, offsets), isNamed));
  };
  return new Map(Array.from(uses, ([row, found]) => [row, snippetsIn(row, found)]));
}

/** A page of the files that use a name outside comments and strings, those that define it first. It goes by name alone. */
async function findReferences(corpus: Corpus, typed: string, options: NameOptions = {}): Promise<Page> {
  const { signal, exact = false, from } = options;
  const outlines = new OutlineLookup(corpus, signal);
  const readings = checkedReadingsOf(typed);
  const whole =
    readings.length > 1 &&
    (await lookUpName(outlines, typed, true)).some(({ definition }) => definition.name === readings[0].text);
  const asked = readings[whole ? 0 : readings.length - 1].text;
  let uses = await usesOf(outlines, asked, signal);
  const defined = await lookUpName(outlines, asked, exact || uses.size > 0);
  const nearest = uses.size > 0 || exact ? undefined : defined.toSorted((a, b) => a.edits - b.edits)[0];
  const name = nearest?.definition.name ?? asked;
  if (nearest) uses = await usesOf(outlines, name, signal);
  if (uses.size === 0) await noticeSimilarNames(corpus, typed, options);
  const definers = new Set(defined.filter(({ definition }) => definition.name === name).map(({ row }) => row));
  const isUnparsed = (row: number): boolean => dialectOf(corpus.snapshot.rows.paths[row]) === undefined;
  const rankOfFile = fileRankerOf(corpus, options);
  // From a given file, the uses near it say more than the definition, which `def` shows.
  const isLate = (row: number): boolean => from === undefined && !definers.has(row);
  const rankOf = (row: number): number[] => [Number(isLate(row)), ...rankOfFile(row), Number(isUnparsed(row))];
  return pageOf(corpus, options, {
    subject: ["refs", typed, from],
    query: typed,
    match: nearest?.match,
    corrections: nearest && uses.size > 0 ? [{ term: asked, word: name, edits: nearest.edits, files: uses.size }] : [],
    omissions: (await outlines.faults(corpus.scope)).omissions,
    ranks: new Map(Array.from(uses.keys(), (row) => [row, rankOf(row)])),
    snippetsOf: (rows) => snippetsOfUses(outlines, name, new Map(rows.map((row) => [row, uses.get(row) ?? []]))),
  });
}
