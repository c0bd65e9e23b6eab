// Access is enforced here, and nowhere else: whatever answers a question sees only the corpus that this file leaves.

import { LRUCache } from "lru-cache";
import type { Corpus } from "../model/corpus.ts";
import type { Repository } from "../model/repositories.ts";
import type { Rows, Scope, Snapshot } from "../model/store.ts";
import { isBelowAny, rangeOfPath } from "../text/paths.ts";
import { within } from "./scopes.ts";

/** For so many different readers the narrowed corpus is kept, until the rows change. */
const KEPT = 64;

export interface Reader {
  /** Equal for readers who may read the same. */
  readonly key: string;
  mayRead(repository: Repository): boolean;
}

/** What differs from the whole corpus. */
type Narrowing = Pick<Corpus, "scope" | "everyRef" | "listing" | "repositories"> & { readonly rows: Rows };

/** False where nothing is withheld. */
const narrowingsByRows = new WeakMap<Rows, LRUCache<string, Narrowing | false>>();

function narrowingOf(corpus: Corpus, reader: Reader): Narrowing | false {
  const repositories = corpus.repositories.filter((repository) => reader.mayRead(repository));
  const { localOnly } = corpus.listing;
  const readsAll = repositories.length === corpus.repositories.length;
  if (readsAll && localOnly.length === 0) return false;
  const { rows } = corpus.snapshot;
  const readable = new Uint8Array(rows.paths.length).fill(Number(readsAll));
  const names = new Set(repositories.map(({ name }) => name));
  for (const { start, end } of repositories) readable.fill(1, start, end);
  for (const path of localOnly) {
    const { start, end } = rangeOfPath(rows.paths, path);
    readable.fill(0, start, end);
  }
  // The range stays, so that all readers share the tables that searching keeps for it.
  const cut = (scope: Scope): Scope => ({ ...scope, mask: within(scope, readable) });
  const withheld = new Set(localOnly);
  const omissions = rows.omissions.filter(({ path }) => (readsAll || isBelowAny(path, names)) && !withheld.has(path));
  return {
    rows: { ...rows, omissions },
    listing: { ...corpus.listing, omissions },
    scope: cut(corpus.scope),
    everyRef: cut(corpus.everyRef),
    repositories,
  };
}

/** A snapshot with some of its parts replaced. */
export const altered = (snapshot: Snapshot, changes: Partial<Snapshot>): Snapshot => ({
  rows: snapshot.rows,
  words: snapshot.words.bind(snapshot),
  completions: snapshot.completions.bind(snapshot),
  candidates: snapshot.candidates.bind(snapshot),
  read: snapshot.read.bind(snapshot),
  ...changes,
});

/** The corpus as if it had only the repositories that someone may read, and no file that git ignores. */
export function narrowed(corpus: Corpus, reader: Reader): Corpus {
  const kept = narrowingsByRows.get(corpus.snapshot.rows) ?? new LRUCache<string, Narrowing | false>({ max: KEPT });
  narrowingsByRows.set(corpus.snapshot.rows, kept);
  const narrowing = kept.get(reader.key) ?? narrowingOf(corpus, reader);
  kept.set(reader.key, narrowing);
  if (!narrowing) return corpus;
  const { rows, ...rest } = narrowing;
  return { ...corpus, ...rest, snapshot: altered(corpus.snapshot, { rows }) };
}
