import type { Cluster } from "../connection/cluster.ts";
import { LEASE_MS } from "./lease.ts";

const DOCUMENT = "indexers";
const BEAT_MS = LEASE_MS / 6;

/** Until when each indexer counts as alive. */
interface Beats {
  readonly alive: readonly (readonly [id: number, until: number])[];
}

const aliveOf = (beats: Beats | undefined): Beats["alive"] =>
  beats?.alive.filter(([, until]) => until > Date.now()) ?? [];

export const aliveIndexers = async (cluster: Cluster): Promise<Beats["alive"]> =>
  aliveOf((await cluster.get<Beats>("state", DOCUMENT))?.source);

/** A number that depends on both, with no likeness between neighbours. */
function draw(id: number, tag: string): number {
  const mixed = Math.imul(id ^ Number.parseInt(tag.slice(-8), 16), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 0;
}

/**
 * The indexers that are alive. A repository falls to the one that draws highest for it, so each keeps its clones, and few
 * change hands when one comes or goes. That only saves work: leases decide who may write.
 */
export class Crew {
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
    this.#beating ??= setInterval(() => this.#beat(true).catch(() => {}), BEAT_MS).unref();
  }

  isOwn(tag: string): boolean {
    const own = draw(this.#id, tag);
    return this.#others.every((id) => draw(id, tag) <= own);
  }

  /** If that fails, the others notice by themselves. */
  async leave(): Promise<void> {
    clearInterval(this.#beating);
    if (this.#beating) await this.#beat(false).catch(() => {});
  }

  async #beat(isStaying: boolean): Promise<void> {
    await this.#cluster.update<Beats>("state", DOCUMENT, (beats) => {
      const others = aliveOf(beats).filter(([id]) => id !== this.#id);
      this.#others = others.map(([id]) => id);
      return { alive: isStaying ? [...others, [this.#id, Date.now() + LEASE_MS]] : others };
    });
  }
}
