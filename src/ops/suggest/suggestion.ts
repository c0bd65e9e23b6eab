import { spanningLines } from "../../corpus/line-sets.ts";
import { OutlineLookup } from "../../corpus/outlines.ts";
import { includes } from "../../corpus/scopes.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { DefinitionKind } from "../../model/definitions.ts";
import type { NearWord } from "../../model/repository-filter.ts";
import type { Snapshot, Word } from "../../model/store.ts";
import { lastAtMost } from "../../text/binary-search.ts";
import { EditDistance } from "../../text/edit-distance.ts";
import { keyOf } from "../../text/words.ts";
import type { NameList } from "../search/paths/name-list.ts";
import { type PathTable, pathTableOf } from "../search/paths/path-table.ts";
import { prominenceOf } from "../symbols/order.ts";

export interface Suggestion {
  readonly kind: "name" | "path" | "filter";
  /** What to put in place of the last term. */
  readonly text: string;
  /** Between what was typed and its start. */
  readonly edits: number;
  /** How many files have it, where that is known. */
  readonly files?: number;
  /** For a name that is defined: as what. */
  readonly defines?: DefinitionKind;
}

/** Asks for up to `limit` suggestions that start with a prefix after exactly so many edits. */
export interface PrefixQuery {
  readonly prefix: string;
  readonly edits: number;
  readonly limit: number;
  readonly signal?: AbortSignal;
}

/** Fewer than for a whole name, as so many more names start nearly alike. */
export function prefixEditsOf(prefix: string): number {
  const { length } = keyOf(prefix);
  return length < 4 ? 0 : length < 8 ? 1 : 2;
}

/** The words that start with a key, or nearly so. */
export const prefixLookupOf = (key: string): NearWord => ({
  kind: "word",
  key,
  edits: prefixEditsOf(key),
  isPrefix: true,
});

/** Text as one term of a query. */
export const asTerm = (text: string): string => (/[\s"()*?]|^\//.test(text) ? JSON.stringify(text) : text);

/** A language as the value of `lang:`. */
export const asLanguageValue = (language: string): string => language.toLowerCase().replaceAll(" ", "-");

export const bestFirst = (a: Suggestion, b: Suggestion): number =>
  (b.files ?? 0) - (a.files ?? 0) || a.text.length - b.text.length || (a.text < b.text ? -1 : 1);

/** The index gives the shortest names, so more are fetched than are shown, and ranked by how many files use them. */
const CANDIDATES_PER_PLACE = 2;
/** The kind of a name with more definitions is judged by its first few. */
const SAMPLED_DEFINITIONS = 4;

/** Names that start with a prefix after so many edits: defined ones by how many files use them, then other words. It parses nothing. */
export async function nameSuggestions(
  corpus: Corpus,
  { prefix, edits, limit, signal }: PrefixQuery,
): Promise<Suggestion[]> {
  const key = keyOf(prefix);
  if (key === "") return [];
  const completionsIn = async (snapshot: Snapshot): Promise<Word[]> =>
    (await snapshot.completions(key, edits, corpus.scope, CANDIDATES_PER_PLACE * limit)).filter(
      (word) => word.edits === edits,
    );
  const outlines = new OutlineLookup(corpus, signal);
  const defined: (Suggestion & { readonly word: Word })[] = [];
  for (const word of await completionsIn(await outlines.snapshotWith())) {
    const uses = await corpus.snapshot.words(keyOf(word.spelling), 0, corpus.scope);
    const files = uses.find(({ spelling }) => spelling === word.spelling)?.lines.rows.length;
    defined.push({ kind: "name", text: word.spelling, edits, files, word });
  }
  const suggestions: Suggestion[] = [];
  for (const { word, ...suggestion } of defined.sort(bestFirst).slice(0, limit)) {
    const { rows, bounds, ranges } = word.lines;
    const firsts = Array.from(
      rows.subarray(0, SAMPLED_DEFINITIONS),
      (row, i) => [row, ranges[bounds[i]], ranges[bounds[i]] + 1] as const,
    );
    const definitions = (await outlines.definitionsAt(spanningLines(firsts))).map(({ definition }) => definition);
    definitions.sort((a, b) => prominenceOf(b) - prominenceOf(a));
    suggestions.push({ ...suggestion, defines: definitions[0]?.kind });
  }
  if (suggestions.length === limit) return suggestions;
  const others = (await completionsIn(corpus.snapshot))
    .filter(({ spelling }) => !suggestions.some(({ text }) => text === spelling))
    .map(({ spelling, lines }): Suggestion => ({ kind: "name", text: spelling, edits, files: lines.rows.length }));
  return [...suggestions, ...others.sort(bestFirst)].slice(0, limit);
}

/** A key per row, each after a NUL, end to end so that one native search covers them all. */
interface Keys {
  readonly text: string;
  /** Where each NUL is. */
  readonly starts: Uint32Array;
}

const keysByNames = new WeakMap<NameList, Keys>();

function keysOf(names: NameList): Keys {
  let keys = keysByNames.get(names);
  if (!keys) {
    const text = `\0${keyOf(names.toArray().join("\0"))}\0`;
    const starts = new Uint32Array(names.count);
    for (let i = 1; i < names.count; i++) starts[i] = text.indexOf("\0", starts[i - 1] + 1);
    keys = { text, starts };
    keysByNames.set(names, keys);
  }
  return keys;
}

/** The positions of the names that start within exactly `edits` of a key. */
function* startingWith({ text, starts }: Keys, key: string, edits: number): Generator<number> {
  if (edits === 0) {
    for (let at = text.indexOf(`\0${key}`); at >= 0 && at < text.length - 1; at = text.indexOf(`\0${key}`, at + 1)) {
      yield lastAtMost(starts, at);
    }
    return;
  }
  const distance = new EditDistance(key, edits);
  for (let i = 0; i < starts.length; i++) {
    if (distance.toStartOf(text, starts[i] + 1, starts[i + 1] ?? text.length - 1) === edits) yield i;
  }
}

/** The paths whose file name starts with a prefix after so many edits, or which do themselves if the prefix holds a slash. */
export function* pathsStartingWith(corpus: Corpus, { prefix, edits }: PrefixQuery): Generator<string> {
  const table: PathTable = pathTableOf(corpus);
  const { firstRow } = table.paths;
  for (const i of startingWith(keysOf(prefix.includes("/") ? table.paths : table.filenames), keyOf(prefix), edits)) {
    if (includes(corpus.scope, firstRow + i)) yield table.pathOf(firstRow + i);
  }
}

/** The shortest of those paths. */
export function pathSuggestions(corpus: Corpus, query: PrefixQuery): Suggestion[] {
  const { edits, limit } = query;
  let best: Suggestion[] = [];
  for (const path of pathsStartingWith(corpus, query)) {
    if (path.length >= best[limit - 1]?.text.length || best.some(({ text }) => text === path)) continue;
    best = [...best, { kind: "path", text: path, edits } as const].sort(bestFirst).slice(0, limit);
  }
  return best.map((suggestion) => ({ ...suggestion, text: asTerm(suggestion.text) }));
}
