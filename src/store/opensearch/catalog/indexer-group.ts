import type { Cluster } from "../connection/cluster.ts";
import { LEASE_MS } from "./lease.ts";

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
