// The rows of some repositories, fetched and joined as the embedded index joins its own.

import { LRUCache } from "lru-cache";
import type { Ref } from "../../../model/repositories.ts";
import type { Rows } from "../../../model/store.ts";
import { type JoinedRows, joinRows, type Member } from "../../named/joined-rows.ts";
import { rowsOfRefs } from "../../named/repository-rows.ts";
import type { RowTable } from "../../row-table.ts";
import { rowsOf } from "../../snapshot/placed-snapshot.ts";
import { Placement } from "../../snapshot/placement.ts";
import { decode, type Pack, type PackLocations, type PublishedRows, pageId } from "../format/blobs.ts";
import type { BlobReader } from "./blob-reader.ts";
import { type PublishedRepository, totalWeightOf, weightOf } from "./repository-chooser.ts";

const MAX_JOINED_TABLES = 16;

/** What a snapshot is made of. */
export interface PlacedRows {
  readonly rows: Rows;
  readonly placement: Placement<Pack>;
}

export interface LoadedRows extends JoinedRows {
  readonly text: PlacedRows;
  outlines(): PlacedRows;
}

export interface Loadable extends PublishedRepository {
  readonly about: Member["about"];
  /** The refs of its head that are shown. */
  readonly refs: readonly Ref[];
  /** Changes with its head, and with what is said about it. */
  readonly key: string;
}

interface Fetched extends PublishedRows {
  readonly packs: ReadonlyMap<string, Pack>;
}

/** A repository as if it had only these refs. */
function onRefs(repository: Fetched, refs: readonly Ref[]): Fetched {
  if (refs.length === repository.rows.refs.length) return repository;
  const { rows, positions } = rowsOfRefs(repository.rows, refs);
  const cut = ({ packs, partBounds, segmentOf, contentOf }: PackLocations): PackLocations => {
    const [parts, bounds]: number[][] = [[], [0]];
    for (const row of positions) {
      for (let part = partBounds[row]; part < partBounds[row + 1]; part++) parts.push(part);
      bounds.push(parts.length);
    }
    const pick = (column: Int32Array): Int32Array => Int32Array.from(parts, (part) => column[part]);
    return { packs, partBounds: Uint32Array.from(bounds), segmentOf: pick(segmentOf), contentOf: pick(contentOf) };
  };
  return { packs: repository.packs, rows, text: cut(repository.text), outlines: cut(repository.outlines) };
}

function placed({ table }: JoinedRows, repositories: readonly Fetched[], of: "text" | "outlines"): PlacedRows {
  const locations = repositories.map((repository) => repository[of]);
  const count = locations.reduce((sum, { segmentOf }) => sum + segmentOf.length, 0);
  const [segmentOf, contentOf] = [new Int32Array(count), new Int32Array(count)];
  const partBounds = new Uint32Array(table.kinds.length + 1);
  const packs: Pack[] = [];
  let row = 0;
  for (const [i, located] of locations.entries()) {
    const first = partBounds[row];
    for (let part = 0; part < located.segmentOf.length; part++)
      segmentOf[first + part] = packs.length + located.segmentOf[part];
    contentOf.set(located.contentOf, first);
    for (let own = 1; own < located.partBounds.length; own++) partBounds[++row] = first + located.partBounds[own];
    for (const name of located.packs) packs.push(repositories[i].packs.get(name) as Pack);
  }
  const placement = new Placement({ ...table, partBounds } satisfies RowTable, packs, { segmentOf, contentOf });
  return { rows: rowsOf(placement), placement };
}

const pieceIdsOf = ({ head: { rows } }: Loadable): string[] =>
  Array.from({ length: rows.blobs }, (_, i) => pageId(rows.pack, i));

const packNamesOf = ({ text, outlines }: PublishedRows): string[] => [...text.packs, ...outlines.packs];

/** Keeps the rows that were last needed, as single repositories and joined, each up to about twice a query's budget. */
export class LoadedRowsCache {
  readonly #reader: BlobReader;
  readonly #repositories: LRUCache<string, Fetched>;
  readonly #joined: LRUCache<string, LoadedRows>;
  /** Its paths serve again if a commit has only changed files. */
  #last: LoadedRows | undefined;

  constructor(reader: BlobReader, budget: number) {
    this.#reader = reader;
    this.#repositories = new LRUCache({ maxSize: 2 * budget });
    this.#joined = new LRUCache({ max: MAX_JOINED_TABLES, maxSize: 2 * budget });
  }

  /** The repositories must be in the order of their names. */
  async of(items: readonly Loadable[], signal: AbortSignal | undefined): Promise<LoadedRows> {
    const key = items.map((item) => item.key).join();
    const cached = this.#joined.get(key);
    if (cached) return cached;
    const repositories = (await this.#fetch(items, signal)).map((repository, i) => onRefs(repository, items[i].refs));
    const members = items.map(({ about }, i) => ({ about, rows: repositories[i].rows }));
    const joined = joinRows(members, [], this.#last);
    let outlines: PlacedRows | undefined;
    this.#last = {
      ...joined,
      text: placed(joined, repositories, "text"),
      outlines() {
        outlines ??= placed(joined, repositories, "outlines");
        return outlines;
      },
    };
    this.#keep(this.#joined, key, this.#last, 1 + totalWeightOf(items));
    return this.#last;
  }

  /** One repository may be larger than the budget, and is held all the same. */
  #keep<Value extends object>(cache: LRUCache<string, Value>, key: string, value: Value, size: number): void {
    cache.set(key, value, { size: Math.min(size, cache.maxSize) });
  }

  async #fetch(items: readonly Loadable[], signal: AbortSignal | undefined): Promise<Fetched[]> {
    const found = new Map(items.map((item) => [item, this.#repositories.get(item.head.rows.pack)]));
    const missing = items.filter((item) => !found.get(item));
    const pieces = await this.#reader.blobs(missing.flatMap(pieceIdsOf), signal);
    const decoded = missing.map(({ head }) => decode<PublishedRows>(Buffer.concat(pieces.splice(0, head.rows.blobs))));
    const blobs = (await this.#reader.blobs(decoded.flatMap(packNamesOf), signal)).values();
    for (const [i, item] of missing.entries()) {
      const packs = new Map(packNamesOf(decoded[i]).map((name) => [name, decode<Pack>(blobs.next().value as Buffer)]));
      const repository = { ...decoded[i], packs };
      found.set(item, repository);
      this.#keep(this.#repositories, item.head.rows.pack, repository, weightOf(item));
    }
    return [...found.values()] as Fetched[];
  }
}
