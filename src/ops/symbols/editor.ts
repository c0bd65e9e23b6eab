// What an editor asks: where the name under its cursor is defined and used, and definitions by a name that is being typed.

import { spanningLines } from "../../corpus/line-sets.ts";
import { keyOfDefinition, type LocatedDefinition, OutlineLookup } from "../../corpus/outlines.ts";
import { rowAt } from "../../corpus/rows.ts";
import { includes } from "../../corpus/scopes.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import { anyOf, NO_ROWS, type RepositoryFilter } from "../../model/repository-filter.ts";
import { dialectOf } from "../../syntax/dialects.ts";
import { FIRST_NAME_LINE } from "../../syntax/outline-text.ts";
import { allowedEdits, EditDistance } from "../../text/edit-distance.ts";
import type { Asked, Prepared } from "../operation.ts";
import { countOf } from "../page.ts";
import { Level } from "../search/matching/needle.ts";
import { prefixEditsOf, prefixLookupOf } from "../suggest/suggestion.ts";
import { linesOfDefinitions, usesOf } from "./def-refs.ts";
import { type DraftOptions, type Encoding, type FilePlace, LinePositions } from "./draft.ts";
import {
  checkName,
  levelAsName,
  lookUpName,
  lookupsOfName,
  type Name,
  nameKeyOf,
  readingsOf,
  repositoriesForName,
} from "./name-lookup.ts";
import { type FromOptions, orderDefinitions } from "./order.ts";

interface EditorOptions extends DraftOptions, Pick<CallOptions, "signal"> {
  /** Default: "utf-16". */
  readonly encoding?: Encoding;
}

export interface LocateOptions extends EditorOptions, FromOptions {}

export interface UsesOptions extends EditorOptions {
  /** False leaves out the places that define or declare the name. */
  readonly withDefinitions?: boolean;
}

const pathOfRow = (corpus: Corpus, row: number): string => corpus.snapshot.rows.paths[row].slice(corpus.prefix.length);

/** The rows of the files that the editor has open, in its order. */
const openRowsOf = (corpus: Corpus, { drafts }: DraftOptions): number[] =>
  Array.from(drafts?.keys() ?? [], (path) => rowAt(corpus, corpus.prefix + path)).filter((row) => row >= 0);

async function placesOf(
  corpus: Corpus,
  found: readonly LocatedDefinition[],
  options: EditorOptions,
): Promise<FilePlace[]> {
  const { encoding = "utf-16", signal } = options;
  const lineOf = await linesOfDefinitions(corpus, found, signal);
  // A minified line has thousands of definitions, and is measured once for all.
  const byLine = new Map<Buffer, LinePositions>();
  return found.map(({ row, definition }) => {
    const bytes = lineOf({ row, definition });
    const positions = byLine.get(bytes) ?? new LinePositions(definition.line, bytes, encoding);
    byLine.set(bytes, positions);
    return { path: pathOfRow(corpus, row), ...positions.placeOfDefinition(definition) };
  });
}

/** Those that pass a test, or all if none does. */
function preferring<T>(all: readonly T[], passes: (one: T) => boolean): readonly T[] {
  return all.some(passes) ? all.filter(passes) : all;
}

/** Those whose container or module is the qualifier. If there is none, it names a variable, and all are kept. */
function narrowedTo(
  corpus: Corpus,
  qualifier: string | undefined,
  all: readonly LocatedDefinition[],
): readonly LocatedDefinition[] {
  if (qualifier === undefined) return all;
  return preferring(all, ({ row, definition }) => {
    const path = `${corpus.root}/${corpus.snapshot.rows.paths[row]}`;
    return levelAsName({ text: definition.name, qualifier }, definition, path) !== Level.none;
  });
}

async function definitionsOf(outlines: OutlineLookup, name: string): Promise<LocatedDefinition[]> {
  const resolved = await lookUpName(outlines, name, true);
  return resolved.filter(({ definition }) => definition.name === name);
}

/** Where exactly this name is defined, the likeliest first. Declarations are given only if there is no definition. */
async function locateDefinitions(corpus: Corpus, name: Name, options: LocateOptions): Promise<FilePlace[]> {
  const named = await definitionsOf(new OutlineLookup(corpus, options.signal), name.text);
  const wanted = preferring(narrowedTo(corpus, name.qualifier, named), ({ definition }) => !definition.isDeclaration);
  return placesOf(corpus, orderDefinitions(corpus, wanted, options), options);
}

/** Where a whole name stands outside comments and strings: in open files, and then in the order of paths. */
async function locateUses(corpus: Corpus, name: string, options: UsesOptions): Promise<FilePlace[]> {
  checkName(name);
  const { encoding = "utf-16", withDefinitions = true, signal } = options;
  const outlines = new OutlineLookup(corpus, signal);
  const uses = await usesOf(outlines, name, signal);
  const leftOut = new Set(withDefinitions ? [] : (await definitionsOf(outlines, name)).map(keyOfDefinition));
  const places: FilePlace[] = [];
  for (const row of new Set([...openRowsOf(corpus, options), ...uses.keys()])) {
    const path = pathOfRow(corpus, row);
    for (const { line, bytes, offsets } of uses.get(row) ?? []) {
      const positions = new LinePositions(line, bytes, encoding);
      for (const offset of offsets) {
        const isLeftOut =
          !withDefinitions && leftOut.has(keyOfDefinition({ row, definition: { line, column: offset + 1 } }));
        if (!isLeftOut) places.push({ path, ...positions.placeOf(name, offset) });
      }
    }
  }
  return places;
}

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
async function startingWith(outlines: OutlineLookup, key: string, edits: number, limit: number) {
  const pending = await outlines.pendingIn(outlines.corpus.scope);
  const unparsed = pending ? await outlines.corpus.snapshot.completions(key, edits, pending, limit) : [];
  const snapshot = await outlines.snapshotWithinBudget(unparsed.flatMap(({ lines }) => [...lines.rows]));
  return outlines.definitionsOfWords(await snapshot.completions(key, edits, outlines.corpus.scope, limit));
}

/** For an empty query: the first definitions of the first files that have any. */
async function firstOf(outlines: OutlineLookup, limit: number): Promise<LocatedDefinition[]> {
  const { scope, snapshot } = outlines.corpus;
  const rows: number[] = [];
  for (let row = scope.start; row < scope.end && rows.length < limit; row++)
    if (includes(scope, row) && dialectOf(snapshot.rows.paths[row]) !== undefined) rows.push(row);

  const { rows: outlined } = await outlines.snapshotWithinBudget(rows);
  const endOf = (row: number): number => Math.min(outlined.lineCount(row) + 1, FIRST_NAME_LINE + 2 * limit);
  return outlines.definitionsAt(spanningLines(rows.map((row) => [row, FIRST_NAME_LINE, endOf(row)])));
}

/** Definitions, among which are the nearest. Each wider search is made only if the narrower ones found too few. */
async function candidates(outlines: OutlineLookup, text: string, key: string, limit: number) {
  const { word, plan } = lookupsOfName(text);
  const found = new Map<string, LocatedDefinition>();
  const add = (more: readonly LocatedDefinition[]): void => {
    for (const one of more) found.set(keyOfDefinition(one), one);
  };
  add(await startingWith(outlines, key, 0, limit));
  if (found.size < limit && key.length >= MIN_PART_CHARS)
    add(await outlines.definitionsAt(await outlines.candidateLines(plan(), outlines.corpus.scope)));
  if (found.size < FEW && word.edits > 0) {
    add(await outlines.definitionsOfWords(await outlines.definedWords(key, word.edits, outlines.corpus.scope)));
    add(await startingWith(outlines, key, prefixLookupOf(key).edits, limit));
  }
  return [...found.values()];
}

const readingOfTyped = (typed: string): Name =>
  readingsOf(typed.slice(0, MAX_TYPED_CHARS).replace(/[\n\0]/g, " ")).at(-1) as Name;

/** The repositories in which `findSymbols` can find something. */
function repositoriesForSymbols(typed: string): RepositoryFilter {
  const { text } = readingOfTyped(typed);
  const { word, filter } = lookupsOfName(text);
  return word.key === "" ? NO_ROWS : anyOf(prefixLookupOf(word.key), filter());
}

/** The definitions whose names are, start with or hold what was typed, in any style, and then those with typos. */
async function findSymbols(corpus: Corpus, typed: string, options: SymbolsOptions): Promise<FilePlace[]> {
  const limit = countOf("limit", options.limit ?? DEFAULT_LIMIT);
  const { text, qualifier } = readingOfTyped(typed);
  const key = nameKeyOf(text);
  if (key === "" && typed.trim() !== "") return [];
  const outlines = new OutlineLookup(corpus, options.signal, PARSED_BYTES);
  const indexed = await (key === "" ? firstOf(outlines, limit) : candidates(outlines, text, key, limit));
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

export const prepareSymbols = ({ q, ...options }: Asked<SymbolsOptions>): Prepared<FilePlace[]> => ({
  filter: () => repositoriesForSymbols(q),
  run: (corpus) => findSymbols(corpus, q, options),
});

export const prepareLocateDefinitions = ({ q, ...options }: Asked<LocateOptions, Name>): Prepared<FilePlace[]> => ({
  filter: () => repositoriesForName(q.text),
  run: (corpus) => locateDefinitions(corpus, q, options),
});

export const prepareLocateUses = ({ q, ...options }: Asked<UsesOptions>): Prepared<FilePlace[]> => ({
  filter: () => repositoriesForName(q),
  run: (corpus) => locateUses(corpus, q, options),
});
