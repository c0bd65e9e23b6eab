// A generation is an index at one moment, as plain data that the writer thread sends to the threads that read it. Its large
// tables lie in shared memory, and its files are descriptors of the process, so sending it copies neither. Strings cannot be
// shared: all paths go as one string, of which each reader makes slices, and only when they have changed.
import { memoized } from "../../base/memoized.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Listing } from "../../model/listing.ts";
import type { Commit, Ref, Repository } from "../../model/repositories.ts";
import type { Scope } from "../../model/store.ts";
import type { RowTable } from "../../store/row-table.ts";
import { NO_HASHES } from "../../store/row-table.ts";
import { Segment, type SharedSegment } from "../../store/segment/segment.ts";
import type { Locations } from "../../store/snapshot/placement.ts";
import { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";
import { aboutOf, type RepositoryRecord } from "../repositories/catalog.ts";
import type { NamedRows } from "../repositories/store.ts";

type Table = Uint8Array | Int32Array | Uint32Array | Float64Array;

/** The table, or a copy of it, in shared memory. */
export function shareTable<T extends Table>(table: T): T {
  if (table.buffer instanceof SharedArrayBuffer) return table;
  const type = table.constructor as new (memory: SharedArrayBuffer) => T;
  const copy = new type(new SharedArrayBuffer(table.byteLength));
  copy.set(table);
  return copy;
}

export interface SharedSnapshot {
  readonly table: Omit<RowTable, "listing" | "hashes">;
  readonly segments: readonly SharedSegment[];
  readonly locations: Locations;
}

export const shareSnapshot = memoized(({ table, segments, placement }: SegmentSnapshot): SharedSnapshot => {
  // A placement also lists segments that no row needs, which may be closed.
  const positions = placement.segments.map((segment) => segments.indexOf(segment));
  const { kinds, partBounds, unread, isLegacy } = table;
  return {
    table: { kinds: shareTable(kinds), partBounds: shareTable(partBounds), unread, isLegacy },
    segments: segments.map((segment) => segment.share()),
    locations: {
      segmentOf: shareTable(placement.segmentOf.map((segment) => positions[segment])),
      contentOf: shareTable(placement.contentOf),
    },
  };
});

/** Opens shared snapshots on one thread. A segment stays the same object in all of them, so that its caches stay warm. */
export class SnapshotOpener {
  readonly #pool: Pool;
  readonly #segments = new Map<number, WeakRef<Segment>>();

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  open({ table, segments, locations }: SharedSnapshot, listing: Listing): SegmentSnapshot {
    for (const [id, segment] of this.#segments) if (!segment.deref()) this.#segments.delete(id);
    const opened = segments.map(({ id, name, file, columns }) => {
      // Its first hold is never released, as the file is the writer's to close.
      const segment = this.#segments.get(id)?.deref() ?? new Segment(name, file, columns);
      this.#segments.set(id, new WeakRef(segment));
      return segment;
    });
    return new SegmentSnapshot({ ...table, listing, hashes: NO_HASHES }, opened, this.#pool, locations);
  }
}

export interface SharedListing extends Omit<Listing, "paths"> {
  /** Each is ended by a NUL. Undefined if they are those of the generation that the reader has. */
  readonly paths: string | undefined;
}

const shareListingTables = memoized(({ stamps, skippedByWalk }: Listing) => ({
  stamps: shareTable(stamps),
  skippedByWalk: shareTable(skippedByWalk),
}));

export function shareListing(listing: Listing, previous: Listing | undefined): SharedListing {
  const paths = listing.paths === previous?.paths ? undefined : [...listing.paths, ""].join("\0");
  return { ...listing, ...shareListingTables(listing), paths };
}

/** Unchanged paths stay the same array, by which searching keeps its tables of them. */
export function openListing(shared: SharedListing, previous: Listing | undefined): Listing {
  return { ...shared, paths: shared.paths?.split("\0").slice(0, -1) ?? (previous as Listing).paths };
}

/** A value per row, of which many rows have the same. */
interface DictionaryColumn<Value> {
  readonly values: readonly Value[];
  readonly idOf: Uint32Array;
}

function dictionaryColumn<Value>(rowCount: number, valueAt: (row: number) => Value): DictionaryColumn<Value> {
  const ids = new Map<Value, number>();
  const idOf = new Uint32Array(new SharedArrayBuffer(4 * rowCount));
  for (let row = 0; row < rowCount; row++) {
    const value = valueAt(row);
    idOf[row] = ids.get(value) ?? ids.set(value, ids.size).size - 1;
  }
  return { values: [...ids.keys()], idOf };
}

/** The repository, refs and commit of each row of the named repositories. */
export interface SharedRepositories extends Pick<Corpus, "scope" | "everyRef"> {
  readonly catalog: readonly RepositoryRecord[];
  readonly repositories: readonly Pick<Repository, "id" | "refs" | "start" | "end">[];
  readonly repositoryOf: DictionaryColumn<string>;
  readonly refsOf: DictionaryColumn<readonly Ref[]>;
  readonly lastCommitOf: DictionaryColumn<Commit | undefined>;
}

const repositoriesByListing = new WeakMap<Listing, SharedRepositories>();

export function shareRepositories(rows: NamedRows): SharedRepositories {
  const rowCount = rows.listing.paths.length;
  const shareScope = (scope: Scope): Scope => (scope.mask ? { ...scope, mask: shareTable(scope.mask) } : scope);
  const everyRef = shareScope(rows.everyRef);
  const shared = repositoriesByListing.get(rows.listing) ?? {
    catalog: rows.catalog,
    everyRef,
    scope: rows.scope === rows.everyRef ? everyRef : shareScope(rows.scope),
    repositories: rows.repositories.map(({ id, refs, start, end }) => ({ id, refs, start, end })),
    repositoryOf: dictionaryColumn(rowCount, (row) => rows.repositoryOf(row).id),
    refsOf: dictionaryColumn(rowCount, rows.refsOf),
    lastCommitOf: dictionaryColumn(rowCount, rows.lastCommitOf),
  };
  repositoriesByListing.set(rows.listing, shared);
  return shared;
}

export const openRepositories = memoized((shared: SharedRepositories) => {
  const lookUp =
    <Value>({ values, idOf }: DictionaryColumn<Value>) =>
    (row: number): Value =>
      values[idOf[row]];
  const records = new Map(shared.catalog.map((record) => [record.id, record]));
  const byId = new Map(
    shared.repositories.map((own) => [own.id, { ...aboutOf(records.get(own.id) as RepositoryRecord), ...own }]),
  );
  const { values, idOf } = shared.repositoryOf;
  return {
    ...shared,
    repositories: [...byId.values()],
    repositoryOf: lookUp({ values: values.map((id) => byId.get(id) as Repository), idOf }),
    refsOf: lookUp(shared.refsOf),
    lastCommitOf: lookUp(shared.lastCommitOf),
  };
});
