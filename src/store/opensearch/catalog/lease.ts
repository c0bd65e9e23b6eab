// A lease keeps two indexers from doing the same work, but correctness does not depend on clocks. It is stored in the
// same document as the head, so the conditional write that publishes also proves that the writer still has the lease.
import { randomUUID } from "node:crypto";
import { DowseError } from "../../../base/errors.ts";
import type { Cluster, SendOptions } from "../connection/cluster.ts";
import { type CatalogDocument, type ClusterCatalog, type DocumentUpdate, packsOf } from "./catalog.ts";

/** A holder that has not renewed for so long is taken for dead. */
export const LEASE_MS = 30_000;
const RENEW_MS = LEASE_MS / 6;

/** An entry of `retired` that is due at once, so that the next sweep deletes whatever no head names. */
const LEFTOVERS = { packs: [], at: 0 };

type Changes<Info> = NonNullable<ReturnType<DocumentUpdate<Info>>>;

export const isLeased = ({ lease }: CatalogDocument<unknown>): boolean => (lease?.until ?? 0) > Date.now();

/** Ends any lease, so that its holder can publish nothing. */
const revoked = <Info>({ lease, retired = [] }: CatalogDocument<Info>): Changes<Info> => ({
  lease: undefined,
  retired: lease ? [...retired, LEFTOVERS] : retired,
});

/** Takes a repository's head away, whoever is syncing it, and has all its packs swept at once. */
export const unpublished = <Info>(): Changes<Info> => ({
  head: undefined,
  lease: undefined,
  triedAt: undefined,
  retired: [LEFTOVERS],
});

/** A second sweep follows later, as an indexer that is syncing it may still write packs. */
export const removed = <Info>(): Changes<Info> => ({
  ...unpublished<Info>(),
  known: undefined,
  retired: [LEFTOVERS, { packs: [], at: Date.now() }],
});

export class LeaseLost extends DowseError {
  constructor() {
    super("storage", "another dowse took over while this one stalled; try again");
  }
}

/** The sole right to change one record's head. */
export class Lease<Info extends { readonly id: string }> {
  /** As it was when the lease was taken. */
  readonly record: CatalogDocument<Info>;
  readonly #catalog: ClusterCatalog<Info>;
  readonly #token: string;
  readonly #lost = new AbortController();
  readonly #renewing = setInterval(() => this.#renew(), RENEW_MS).unref();

  /** Undefined if another holds it, or the record as it is now is not `isWanted`. */
  static async take<Info extends { readonly id: string }>(
    catalog: ClusterCatalog<Info>,
    tag: string,
    isWanted: (record: CatalogDocument<Info>) => boolean,
    signal: AbortSignal | undefined,
  ): Promise<Lease<Info> | undefined> {
    const token = randomUUID();
    const take: DocumentUpdate<Info> = (record) =>
      isLeased(record) || !isWanted(record)
        ? undefined
        : {
            ...revoked(record),
            deaths: record.lease ? (record.deaths ?? 0) + 1 : 0,
            epoch: record.epoch + 1,
            lease: { token, since: Date.now(), until: Date.now() + LEASE_MS },
          };
    const record = await catalog.change(tag, take, { signal }, false);
    return record.lease?.token === token ? new Lease(catalog, record, token) : undefined;
  }

  private constructor(catalog: ClusterCatalog<Info>, record: CatalogDocument<Info>, token: string) {
    this.#catalog = catalog;
    this.record = record;
    this.#token = token;
  }

  /** Aborted once the lease is known to be another's. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** Makes the last changes and ends the lease, in one write. It fails if the lease is no longer this one's. */
  async release(
    change: (record: CatalogDocument<Info>) => Changes<Info>,
    retryAs: SendOptions["retryAs"] = "writing",
  ): Promise<void> {
    const { releasedEpoch } = await this.#end(change, () => undefined, retryAs);
    if (releasedEpoch !== this.record.epoch) throw new LeaseLost();
  }

  /** Ends the lease after a failure, and asks for a sweep: it may have left packs that no head names, even if the lease was lost. */
  async abandon(change: (record: CatalogDocument<Info>) => Changes<Info>): Promise<void> {
    const littered = ({ retired = [] }: CatalogDocument<Info>) => ({ retired: [...retired, LEFTOVERS] });
    await this.#end((record) => ({ ...change(record), ...littered(record) }), littered, "reading");
  }

  #end(
    change: (record: CatalogDocument<Info>) => Changes<Info>,
    ifLost: DocumentUpdate<Info>,
    retryAs: SendOptions["retryAs"],
  ): Promise<CatalogDocument<Info>> {
    clearInterval(this.#renewing);
    const end: DocumentUpdate<Info> = (record) => {
      if (record.lease?.token !== this.#token) return ifLost(record);
      const { head = record.head, retired = record.retired ?? [], ...changes } = change(record);
      const kept = new Set(packsOf(head));
      const packs = packsOf(record.head).filter((pack) => !kept.has(pack));
      const replaced = packs.length > 0 ? [{ packs, at: Date.now() }] : [];
      return { ...changes, head, lease: undefined, releasedEpoch: record.epoch, retired: [...retired, ...replaced] };
    };
    return this.#catalog.change(this.record.tag, end, { retryAs });
  }

  async #renew(): Promise<void> {
    const token = this.#token;
    const renew: DocumentUpdate<Info> = ({ lease }) =>
      lease?.token === token ? { lease: { ...lease, until: Date.now() + LEASE_MS } } : undefined;
    // If the cluster cannot be reached, the work fails by itself.
    const record = await this.#catalog.change(this.record.tag, renew, { retryAs: "reading" }, false).catch(() => {});
    if (record && record.lease?.token !== token) this.#lost.abort(new LeaseLost());
  }
}

const DOCUMENT = "indexers";
const HEARTBEAT_MS = LEASE_MS / 6;

/** Until when each indexer counts as alive. */
interface Heartbeats {
  readonly alive: readonly (readonly [id: number, until: number])[];
}

const aliveOf = (heartbeats: Heartbeats | undefined): Heartbeats["alive"] =>
  heartbeats?.alive.filter(([, until]) => until > Date.now()) ?? [];

export const aliveIndexers = async (cluster: Cluster): Promise<Heartbeats["alive"]> =>
  aliveOf((await cluster.get<Heartbeats>("state", DOCUMENT))?.source);

/** A well-mixed hash of an indexer and a repository. */
function hashOf(id: number, tag: string): number {
  const mixed = Math.imul(id ^ Number.parseInt(tag.slice(-8), 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 0;
}

/**
 * The indexers that are alive. They share repositories by rendezvous hashing, so each keeps its clones, and few
 * change hands when one comes or goes. That only saves work: leases decide who may write.
 */
export class IndexerGroup {
  readonly #cluster: Cluster;
  readonly #id: number;
  #others: readonly number[] = [];
  #beating: NodeJS.Timeout | undefined;

  constructor(cluster: Cluster, id: number) {
    this.#cluster = cluster;
    this.#id = id;
  }

  async join(): Promise<void> {
    if (this.#beating) return;
    await this.#beat(true);
    this.#beating ??= setInterval(() => this.#beat(true).catch(() => {}), HEARTBEAT_MS).unref();
  }

  isOwn(tag: string): boolean {
    const own = hashOf(this.#id, tag);
    return this.#others.every((id) => hashOf(id, tag) <= own);
  }

  /** If that fails, the others notice by themselves. */
  async leave(): Promise<void> {
    clearInterval(this.#beating);
    if (this.#beating) await this.#beat(false).catch(() => {});
  }

  async #beat(isStaying: boolean): Promise<void> {
    await this.#cluster.update<Heartbeats>("state", DOCUMENT, (heartbeats) => {
      const others = aliveOf(heartbeats).filter(([id]) => id !== this.#id);
      this.#others = others.map(([id]) => id);
      return { alive: isStaying ? [...others, [this.#id, Date.now() + LEASE_MS]] : others };
    });
  }
}
