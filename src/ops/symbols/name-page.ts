// The pages of `def` and `refs`.

import { OutlineLookup } from "../../corpus/outlines.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Definition } from "../../model/definitions.ts";
import type { Correction, Page, Snippet } from "../../model/page.ts";
import { dialectOf } from "../../syntax/dialects.ts";
import type { Asked, Prepared } from "../operation.ts";
import type { PageOptions } from "../page.ts";
import { pageOf } from "../page.ts";
import { withoutFilters } from "../scoping.ts";
import { LineContexts, nameSnippet } from "../snippets.ts";
import type { Use } from "./name-lines.ts";
import { linesOfDefinitions, usesOf } from "./name-lines.ts";
import type { NameMatch } from "./name-lookup.ts";
import { checkedReadingsOf, NameLookup, noticeSimilarNames, repositoriesForName } from "./name-lookup.ts";
import type { FromOptions } from "./order.ts";
import { fileRankerOf, orderDefinitions } from "./order.ts";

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
  const resolved = await new NameLookup(corpus, outlines).find(typed, exact);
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
  const lookup = new NameLookup(corpus, outlines);
  const readings = checkedReadingsOf(typed);
  const whole =
    readings.length > 1 &&
    (await lookup.find(typed, true)).some(({ definition }) => definition.name === readings[0].text);
  const asked = readings[whole ? 0 : readings.length - 1].text;
  let uses = await usesOf(corpus, outlines, asked, signal);
  const defined = await lookup.find(asked, exact || uses.size > 0);
  const nearest = uses.size > 0 || exact ? undefined : defined.toSorted((a, b) => a.edits - b.edits)[0];
  const name = nearest?.definition.name ?? asked;
  if (nearest) uses = await usesOf(corpus, outlines, name, signal);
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
