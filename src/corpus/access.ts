// Access is enforced here, and nowhere else: whatever answers a question sees only the view that this file leaves.

import { LRUCache } from "lru-cache";
import type { Rows, Scope, Snapshot } from "../model/store.ts";
import { isBelowAny, rangeOfPath } from "../text/paths.ts";
import { within } from "./scopes.ts";
import type { Identity, ServedView } from "./served.ts";

/** For so many different readers the narrowed view is kept, until the rows change. */
const KEPT = 64;

export interface Reader {
  /** Equal for readers who may read the same. */
  readonly key: string;
  mayRead(repository: Identity): boolean;
}

/** What differs from the whole view. */
type Narrowing = Pick<ServedView, "scope" | "named" | "listing" | "repositories"> & { readonly rows: Rows };

/** False where nothing is withheld. */
const narrowingsByRows = new WeakMap<Rows, LRUCache<string, Narrowing | false>>();

function narrowingOf(view: ServedView, reader: Reader): Narrowing | false {
  const repositories = view.repositories.filter((repository) => reader.mayRead(repository));
  const { localOnly } = view.listing;
  const readsAll = repositories.length === view.repositories.length;
  if (readsAll && localOnly.length === 0) return false;
  const { rows } = view.snapshot;
  const readable = new Uint8Array(rows.paths.length).fill(Number(readsAll));
  const names = new Set(repositories.map(({ name }) => name));
  // A view that is not of named repositories is of one directory, which a reader may read whole or not at all.
  const named = view.named?.repositories.filter(({ name }) => names.has(name)) ?? [];
  for (const { start, end } of named) readable.fill(1, start, end);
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
    listing: { ...view.listing, omissions },
    scope: cut(view.scope),
    named: view.named && {
      ...view.named,
      repositories: named,
      everyRef: cut(view.named.everyRef),
    },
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

/** The view as if it had only the repositories that someone may read, and no file that git ignores. */
export function narrowed(view: ServedView, reader: Reader): ServedView {
  const kept = narrowingsByRows.get(view.snapshot.rows) ?? new LRUCache<string, Narrowing | false>({ max: KEPT });
  narrowingsByRows.set(view.snapshot.rows, kept);
  const narrowing = kept.get(reader.key) ?? narrowingOf(view, reader);
  kept.set(reader.key, narrowing);
  if (!narrowing) return view;
  const { rows, ...rest } = narrowing;
  return { ...view, ...rest, snapshot: altered(view.snapshot, { rows }) };
}
