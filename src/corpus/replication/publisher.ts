// The writer thread's side of replication. A reader gets each snapshot as a lease: the writer keeps the snapshot's files open
// until the reader ends the lease or its port closes, which it does however the reader's thread ends.
import type { MessagePort } from "node:worker_threads";
import { DowseError } from "../../base/errors.ts";
import type { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";
import type { HealingSnapshot } from "../lifecycle/healing-snapshot.ts";
import type { HeldSnapshots } from "../lifecycle/outline-source.ts";
import type { NamedRows } from "../repositories/store.ts";
import {
  type SharedListing,
  type SharedRepositories,
  type SharedSnapshot,
  shareListing,
  shareRepositories,
  shareSnapshot,
  shareTable,
} from "./generation.ts";

/** Brings one of the writer's indexes up to date, and holds it. */
export type OpenIndex = (index: number) => Promise<HeldSnapshots | (HeldSnapshots & NamedRows)>;

export interface Leased {
  readonly lease: number;
  readonly snapshot: SharedSnapshot;
}

export interface Generation extends Leased {
  readonly listing: SharedListing;
  readonly repositories: SharedRepositories | undefined;
}

export interface LeasedOutlines extends Leased {
  readonly pending: Uint8Array | undefined;
}

/** What a reader may ask. It names the lease that it `has`, and gets undefined if that one is still current. */
export interface Writer {
  generation(index: number, has: number | undefined): Promise<Generation | undefined>;
  /** The outlines of a generation, with those of `rows` parsed. */
  outlines(lease: number, rows: Uint32Array | undefined, has: number | undefined): Promise<LeasedOutlines | undefined>;
  /** A snapshot of the same rows, without the damage. */
  repair(lease: number, fault: DowseError["parts"]): Promise<SharedSnapshot>;
  release(lease: number): Promise<void>;
}

export interface WriterCall {
  readonly id: number;
  readonly method: keyof Writer;
  readonly args: readonly unknown[];
}

export type WriterReply = { readonly id: number } & (
  | { readonly result: unknown }
  | { readonly failure: DowseError["parts"] }
  | { readonly error: unknown }
);

type Held = Pick<HeldSnapshots, "snapshot" | "release"> & Partial<HeldSnapshots>;

/** The leases of one reader. */
class Publisher implements Writer {
  readonly #open: OpenIndex;
  readonly #leases = new Map<number, { readonly held: Held; sent: SegmentSnapshot }>();
  readonly #closing = new AbortController();
  #leaseCount = 0;

  constructor(open: OpenIndex) {
    this.#open = open;
  }

  async generation(index: number, has: number | undefined): Promise<Generation | undefined> {
    const held = await this.#open(index);
    // A lease keeps no more than this, so that the rows of each repository are freed as soon as they are replaced.
    const { snapshot, outlines, release } = held;
    const leased = await this.#lease({ snapshot, listing: held.listing, outlines, release }, has);
    if (!leased) return undefined;
    const listing = shareListing(held.listing, this.#heldUnder(has)?.listing);
    return { ...leased, listing, repositories: "catalog" in held ? shareRepositories(held) : undefined };
  }

  async outlines(lease: number, rows: Uint32Array | undefined, has: number | undefined) {
    // Parsing ends with the reader that asked for it. Updates and repairs go on, as the other readers need them too.
    const { snapshot, pending } = await (this.#heldUnder(lease) as HeldSnapshots).outlines(rows, this.#closing.signal);
    const leased = await this.#lease({ snapshot, release: () => snapshot.release() }, has);
    return leased && { ...leased, pending: pending && shareTable(pending) };
  }

  async repair(id: number, fault: DowseError["parts"]): Promise<SharedSnapshot> {
    const lease = this.#leases.get(id) as { held: Held; sent: SegmentSnapshot };
    const damaged = lease.sent;
    lease.sent = await lease.held.snapshot.healing(async (current) => {
      if (current === damaged) throw new DowseError(...fault);
      return current;
    });
    return shareSnapshot(lease.sent);
  }

  async release(lease: number): Promise<void> {
    this.#heldUnder(lease)?.release();
    this.#leases.delete(lease);
  }

  /** Ends the work that only this reader needs, and its leases once `calls` are over. */
  async close(calls: Iterable<Promise<void>>): Promise<void> {
    this.#closing.abort();
    await Promise.all(calls);
    for (const lease of this.#leases.keys()) await this.release(lease);
  }

  #heldUnder(lease: number | undefined): Held | undefined {
    return lease === undefined ? undefined : this.#leases.get(lease)?.held;
  }

  async #lease(held: Held, has: number | undefined): Promise<Leased | undefined> {
    if (held.snapshot.rows === this.#heldUnder(has)?.snapshot.rows) return void held.release();
    const sent = await currentOf(held.snapshot);
    this.#leases.set(++this.#leaseCount, { held, sent });
    return { lease: this.#leaseCount, snapshot: shareSnapshot(sent) };
  }
}

const currentOf = (snapshot: HealingSnapshot): Promise<SegmentSnapshot> => snapshot.healing(async (current) => current);

/** Answers one reader until its port closes. */
export function publishTo(port: MessagePort, open: OpenIndex): void {
  const publisher = new Publisher(open);
  const calls = new Set<Promise<void>>();
  const answer = async ({ id, method, args }: WriterCall): Promise<void> => {
    try {
      port.postMessage({ id, result: await Reflect.apply(publisher[method], publisher, args) } satisfies WriterReply);
    } catch (error) {
      port.postMessage(
        (error instanceof DowseError ? { id, failure: error.parts } : { id, error }) satisfies WriterReply,
      );
    }
  };
  port.on("message", (message: WriterCall) => {
    const call = answer(message).finally(() => calls.delete(call));
    calls.add(call);
  });
  port.on("close", () => publisher.close(calls));
}
