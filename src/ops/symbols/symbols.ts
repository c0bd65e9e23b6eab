// Definitions by a name that is still being typed.

import { spanningLines } from "../../corpus/line-sets.ts";
import { keyOfDefinition, type LocatedDefinition, OutlineLookup } from "../../corpus/outlines.ts";
import { includes } from "../../corpus/scopes.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { RepositoryFilter } from "../../model/repository-filter.ts";
import { anyOf, NO_ROWS } from "../../model/repository-filter.ts";
import { dialectOf } from "../../syntax/dialects.ts";
import { FIRST_NAME_LINE } from "../../syntax/outline-text.ts";
import { allowedEdits, EditDistance } from "../../text/edit-distance.ts";
import { countOf } from "../page.ts";
import { prefixEditsOf, prefixLookupOf } from "../suggest/suggestion.ts";
import { type EditorOptions, narrowedTo, openRowsOf, placesOf } from "./locate.ts";
import { type Name, nameKeyOf, readingsOf } from "./name.ts";
import { lookupsOfName } from "./name-lookup.ts";
import { orderDefinitions } from "./order.ts";
import type { FilePlace } from "./positions.ts";

const DEFAULT_LIMIT = 100;
/** A shorter text is part of too many names. */
const MIN_PART_CHARS = 3;
const MAX_TYPED_CHARS = 250;
/** Typos are looked for when fewer definitions than this match as typed. */
const FEW = 10;
/** How much of the files that have no outline yet is parsed for one keystroke. */
const PARSED_BYTES = 1 << 20;

export interface SymbolsOptions extends EditorOptions {
  /** The most definitions. Default: 100. */
  readonly limit?: number;
}

/** The lower, the nearer. The edits of a typo are added. */
const Nearness = { same: 0, style: 1, start: 2, part: 3, typo: 10, startWithTypo: 10.5 } as const;

function nearnessTo(typed: string, key: string): (name: string) => number | undefined {
  const [whole, start] = [allowedEdits(key), prefixEditsOf(key)].map((edits) => new EditDistance(key, edits));
  return (name) => {
    if (name === typed) return Nearness.same;
    const other = nameKeyOf(name);
    if (other.startsWith(key)) return other === key ? Nearness.style : Nearness.start;
    if (key.length >= MIN_PART_CHARS && other.includes(key)) return Nearness.part;
    const edits = whole.to(other);
    if (edits !== undefined) return Nearness.typo + edits;
    const startEdits = start.toStartOf(other);
    return startEdits === undefined ? undefined : Nearness.startWithTypo + startEdits;
  };
}

/** The definitions of the shortest names that start within some edits of a key. */
async function startingWith(corpus: Corpus, outlines: OutlineLookup, key: string, edits: number, limit: number) {
  const pending = await outlines.pendingIn(corpus.scope);
  const unparsed = pending ? await corpus.snapshot.completions(key, edits, pending, limit) : [];
  const snapshot = await outlines.snapshotWithinBudget(unparsed.flatMap(({ lines }) => [...lines.rows]));
  return outlines.definitionsOfWords(await snapshot.completions(key, edits, corpus.scope, limit));
}

/** For an empty query: the first definitions of the first files that have any. */
async function firstOf(corpus: Corpus, outlines: OutlineLookup, limit: number): Promise<LocatedDefinition[]> {
  const { scope, snapshot } = corpus;
  const rows: number[] = [];
  for (let row = scope.start; row < scope.end && rows.length < limit; row++)
    if (includes(scope, row) && dialectOf(snapshot.rows.paths[row]) !== undefined) rows.push(row);

  const { rows: outlined } = await outlines.snapshotWithinBudget(rows);
  const endOf = (row: number): number => Math.min(outlined.lineCount(row) + 1, FIRST_NAME_LINE + 2 * limit);
  return outlines.definitionsAt(spanningLines(rows.map((row) => [row, FIRST_NAME_LINE, endOf(row)])));
}

/** Definitions, among which are the nearest. Each wider search is made only if the narrower ones found too few. */
async function candidates(corpus: Corpus, outlines: OutlineLookup, text: string, key: string, limit: number) {
  const { word, plan } = lookupsOfName(text);
  const found = new Map<string, LocatedDefinition>();
  const add = (more: readonly LocatedDefinition[]): void => {
    for (const one of more) found.set(keyOfDefinition(one), one);
  };
  add(await startingWith(corpus, outlines, key, 0, limit));
  if (found.size < limit && key.length >= MIN_PART_CHARS)
    add(await outlines.definitionsAt(await outlines.candidateLines(plan(), corpus.scope)));
  if (found.size < FEW && word.edits > 0) {
    add(await outlines.definitionsOfWords(await outlines.definedWords(key, word.edits, corpus.scope)));
    add(await startingWith(corpus, outlines, key, prefixLookupOf(key).edits, limit));
  }
  return [...found.values()];
}

const readingOfTyped = (typed: string): Name =>
  readingsOf(typed.slice(0, MAX_TYPED_CHARS).replace(/[\n\0]/g, " ")).at(-1) as Name;

/** The repositories in which `findSymbols` can find something. */
export function repositoriesForSymbols(typed: string): RepositoryFilter {
  const { text } = readingOfTyped(typed);
  const { word, filter } = lookupsOfName(text);
  return word.key === "" ? NO_ROWS : anyOf(prefixLookupOf(word.key), filter());
}

/** The definitions whose names are, start with or hold what was typed, in any style, and then those with typos. */
export async function findSymbols(corpus: Corpus, typed: string, options: SymbolsOptions = {}): Promise<FilePlace[]> {
  const limit = countOf("limit", options.limit ?? DEFAULT_LIMIT);
  const { text, qualifier } = readingOfTyped(typed);
  const key = nameKeyOf(text);
  if (key === "" && typed.trim() !== "") return [];
  const outlines = new OutlineLookup(corpus, options.signal, PARSED_BYTES);
  const indexed = await (key === ""
    ? firstOf(corpus, outlines, limit)
    : candidates(corpus, outlines, text, key, limit));
  // What the open files define is most likely meant, so all of it is compared, however many other names match.
  const open = new Set(openRowsOf(corpus, options));
  const found = [...indexed.filter(({ row }) => !open.has(row)), ...(await outlines.definitionsOfFiles([...open]))];
  const nearnessOf = nearnessTo(text, key);
  const near = new Map<LocatedDefinition, number>();
  for (const one of found) {
    const nearness = key === "" ? Number(!open.has(one.row)) : nearnessOf(one.definition.name);
    if (nearness !== undefined) near.set(one, nearness);
  }
  const ordered = orderDefinitions(corpus, narrowedTo(corpus, qualifier, [...near.keys()]), {
    distanceOf: (one) => near.get(one) ?? 0,
    tieBreakerOf: ({ definition }) => definition.name.length,
  });
  return placesOf(corpus, ordered.slice(0, limit), options);
}
