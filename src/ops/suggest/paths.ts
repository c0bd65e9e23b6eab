import { includes } from "../../corpus/scopes.ts";
import type { Corpus } from "../../model/corpus.ts";
import { lastAtMost } from "../../text/binary-search.ts";
import { EditDistance } from "../../text/edit-distance.ts";
import { keyOf } from "../../text/words.ts";
import { type PathTable, pathTableOf } from "../search/paths/path-table.ts";
import { asTerm, bestFirst, type Suggestion } from "./suggestion.ts";

/** A key per row, each after a NUL, end to end so that one native search covers them all. */
interface Keys {
  readonly text: string;
  /** Where each NUL is. */
  readonly starts: Uint32Array;
}

const keysByNames = new WeakMap<readonly string[], Keys>();

function keysOf(names: readonly string[]): Keys {
  let keys = keysByNames.get(names);
  if (!keys) {
    const text = `\0${keyOf(names.join("\0"))}\0`;
    const starts = new Uint32Array(names.length);
    for (let i = 1; i < names.length; i++) starts[i] = text.indexOf("\0", starts[i - 1] + 1);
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
export function* pathsStartingWith(corpus: Corpus, prefix: string, edits: number): Generator<string> {
  const table: PathTable = pathTableOf(corpus);
  const { names, firstRow } = table.paths;
  for (const i of startingWith(keysOf(prefix.includes("/") ? names : table.filenames.names), keyOf(prefix), edits)) {
    if (includes(corpus.scope, firstRow + i)) yield names[i];
  }
}

/** The shortest of those paths. */
export function pathSuggestions(corpus: Corpus, prefix: string, edits: number, limit: number): Suggestion[] {
  let best: Suggestion[] = [];
  for (const path of pathsStartingWith(corpus, prefix, edits)) {
    if (path.length >= best[limit - 1]?.text.length || best.some(({ text }) => text === path)) continue;
    best = [...best, { kind: "path", text: path, edits } as const].sort(bestFirst).slice(0, limit);
  }
  return best.map((suggestion) => ({ ...suggestion, text: asTerm(suggestion.text) }));
}
