import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import type { ClusterCatalog, Listed } from "../../cluster/catalog/catalog.ts";
import { Crew } from "../../cluster/catalog/crew.ts";
import { type RepositoryRecord, tagOf } from "../../cluster/catalog/record.ts";
import { sweepRemoved } from "../../cluster/write/sweep.ts";
import type { Documents } from "../../model/documents.ts";
import type { Known } from "../repositories/catalog.ts";
import { fetcherFor } from "../repositories/fetching.ts";
import { drain } from "../repositories/indexing.ts";
import { readList } from "../repositories/list-file.ts";
import type { Round, ShareOptions, Sharing } from "../repositories/store.ts";
import { DEFAULT_JOBS, resultOf } from "../repositories/sync.ts";
import type { Indexer } from "./indexer.ts";
import { Lister } from "./lister.ts";
import { Workshop } from "./workshop.ts";

/** So many are synced before the catalog is looked at again, for those that a webhook has asked for meanwhile. */
const ROUND = 64;
/** What its own indexer has left waiting for a whole interval, and at least so long, any other may take. */
const LEAST_OVERDUE_MS = 5 * 60_000;

const isWanted = ({ wanted, served }: RepositoryRecord<Known>): boolean => !!wanted && wanted.token !== served;

function dueAt(record: RepositoryRecord<Known>, everyMs: number): number {
  if (record.known?.isUnreachable) return Number.POSITIVE_INFINITY;
  const planned = record.triedAt === undefined ? 0 : record.triedAt + everyMs;
  return record.wanted && isWanted(record) ? Math.min(record.wanted.at, planned, Date.now()) : planned;
}

/** One indexer's part in keeping a cluster fresh. */
export class Share implements Sharing {
  readonly #catalog: ClusterCatalog<Known>;
  readonly #documents: Documents;
  readonly #indexer: Indexer;
  readonly #folders: string;
  readonly #crew: Crew;
  readonly #lister: Lister;
  #tidiedAt = Date.now();

  constructor(catalog: ClusterCatalog<Known>, documents: Documents, indexer: Indexer, folders: string) {
    this.#catalog = catalog;
    this.#documents = documents;
    this.#indexer = indexer;
    this.#folders = folders;
    this.#lister = new Lister(catalog);
    // The same after a restart, as its clones are.
    this.#crew = new Crew(
      catalog.cluster,
      createHash("sha256").update(`${hostname()} ${folders}`).digest().readInt32LE(),
    );
  }

  async syncShare(everyMs: number, options: ShareOptions): Promise<Round> {
    await this.#crew.join();
    const entries = await readList(this.#documents);
    if (!entries) return { results: [], errors: [] };
    const [results, fetch] = [
      await this.#lister.list(entries, everyMs, options),
      fetcherFor({ entries, asked: entries }),
    ];
    const records = await this.#catalog.records({ ...options, withTimes: true });
    const isDue = (record: RepositoryRecord<Known>): boolean => dueAt(record, everyMs) <= Date.now();
    const due = records
      .filter((record) => isDue(record) && this.#isOwn(record, everyMs))
      .sort((a, b) => Number(isWanted(b)) - Number(isWanted(a)) || dueAt(a, everyMs) - dueAt(b, everyMs));
    if (due.length > 0) options.onStart?.();
    const sync = async ({ tag, known }: Listed<Known>): Promise<void> => {
      const synced = await this.#indexer.sync(tag, isDue, fetch, { ...options, isScheduled: true });
      if (synced) results.push(resultOf(synced.known, known, synced.isChanged));
    };
    await drain(due.slice(0, ROUND), options.jobs ?? DEFAULT_JOBS, sync, () => !!options.finishing?.aborted);
    if (Date.now() > this.#tidiedAt + Math.max(everyMs, LEAST_OVERDUE_MS)) await this.#tidy(records, options);
    const failed = (await this.#catalog.current(options)).flatMap(({ name, problem }) =>
      problem ? { name, reason: problem } : [],
    );
    return { results, errors: [...this.#lister.failures, ...failed] };
  }

  want(repositories: readonly Known[]): Promise<void> {
    const wanted = { token: randomUUID(), at: Date.now() };
    return this.#catalog.changeAll(repositories.map(({ id }) => [tagOf(id), ({ known }) => known && { wanted }]));
  }

  leave(): Promise<void> {
    return this.#crew.leave();
  }

  #isOwn(record: Listed<Known>, everyMs: number): boolean {
    if (record.known.kind === "directory") return existsSync(record.known.location);
    const isOverdue =
      record.triedAt !== undefined && dueAt(record, everyMs) + Math.max(everyMs, LEAST_OVERDUE_MS) < Date.now();
    return isOverdue || this.#crew.isOwn(record.tag);
  }

  async #tidy(records: readonly Listed<Known>[], { signal }: ShareOptions): Promise<void> {
    this.#tidiedAt = Date.now();
    await sweepRemoved(this.#catalog, signal);
    const own = new Set(
      records.flatMap(({ tag, known }) => (known.kind === "directory" || this.#crew.isOwn(tag) ? tag : [])),
    );
    await Workshop.tidy(this.#folders, (tag) => own.has(tag));
  }
}
