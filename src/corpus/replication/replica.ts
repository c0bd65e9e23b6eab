// A reading thread's side of replication. It watches nothing, opens no file and repairs nothing, but asks the writer thread.

import type { MessagePort } from "node:worker_threads";
import { DowseError } from "../../base/errors.ts";
import { noteSharedGarbage } from "../../base/pool/garbage.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { Listing } from "../../model/listing.ts";
import type { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";
import { HealingSnapshot } from "../lifecycle/healing-snapshot.ts";
import type { HeldSnapshots } from "../lifecycle/outline-source.ts";
import { openListing, type SharedRepositories, SnapshotOpener } from "./generation.ts";
import type { Generation, Leased, Writer, WriterCall, WriterReply } from "./publisher.ts";

/** About what a generation's shared tables take. */
const GENERATION_BYTES_PER_ROW = 64;

/** One thread's connection to the writer. */
export class WriterClient {
  readonly snapshots: SnapshotOpener;
  readonly #port: MessagePort;
  readonly #calls = new Map<number, (reply: WriterReply) => void>();
  #callCount = 0;

  constructor(port: MessagePort, pool: Pool) {
    this.snapshots = new SnapshotOpener(pool);
    this.#port = port.on("message", (reply: WriterReply) => this.#calls.get(reply.id)?.(reply));
  }

  async call<Method extends keyof Writer>(method: Method, ...args: Parameters<Writer[Method]>) {
    const id = ++this.#callCount;
    this.#port.postMessage({ id, method, args } satisfies WriterCall);
    const reply = await new Promise<WriterReply>((resolve) => this.#calls.set(id, resolve));
    this.#calls.delete(id);
    if ("result" in reply) return reply.result as Awaited<ReturnType<Writer[Method]>>;
    throw "failure" in reply ? new DowseError(...reply.failure) : reply.error;
  }
}

/** A snapshot that the writer keeps open until the last holder here releases it. */
class Lease {
  readonly id: number;
  readonly listing: Listing;
  protected readonly writer: WriterClient;
  #snapshot: SegmentSnapshot;
  #holders = 1;

  constructor(writer: WriterClient, { lease, snapshot }: Leased, listing: Listing) {
    this.id = lease;
    this.listing = listing;
    this.writer = writer;
    this.#snapshot = writer.snapshots.open(snapshot, listing);
  }

  /** A query's snapshot, which the caller must release. */
  hold(): HealingSnapshot {
    this.#holders++;
    const repair = async (_: SegmentSnapshot, fault: DowseError): Promise<SegmentSnapshot> => {
      this.#snapshot = this.writer.snapshots.open(await this.writer.call("repair", this.id, fault.parts), this.listing);
      return this.#snapshot.hold();
    };
    return new HealingSnapshot(this.#snapshot.hold(), repair, () => this.release());
  }

  release(): void {
    if (--this.#holders === 0) this.end();
  }

  protected end(): void {
    void this.writer.call("release", this.id);
  }
}

/** The lease on a generation's text, with the latest on its outlines. */
class GenerationLease extends Lease {
  readonly repositories: SharedRepositories | undefined;
  /** Set when the writer may have outlines that are pending here. */
  mayLackOutlines = false;
  #outlines: { readonly lease: Lease; readonly pending: Uint8Array | undefined } | undefined;

  constructor(writer: WriterClient, generation: Generation, previous: Listing | undefined) {
    super(writer, generation, openListing(generation.listing, previous));
    this.repositories = generation.repositories;
  }

  async outlines(rows: Uint32Array | undefined): ReturnType<HeldSnapshots["outlines"]> {
    const had = this.#outlines;
    const kept = had && { snapshot: had.lease.hold(), pending: had.pending };
    const pending = kept?.pending;
    if (kept && !(pending && (this.mayLackOutlines || rows?.some((row) => pending[row] === 1)))) return kept;
    const next = await this.writer.call("outlines", this.id, rows, had?.lease.id).catch((error: unknown) => {
      kept?.snapshot.release();
      throw error;
    });
    this.mayLackOutlines = false;
    if (!next) return kept as NonNullable<typeof kept>;
    kept?.snapshot.release();
    this.#outlines?.lease.release();
    this.#outlines = { lease: new Lease(this.writer, next, this.listing), pending: next.pending };
    return { snapshot: this.#outlines.lease.hold(), pending: next.pending };
  }

  protected override end(): void {
    this.#outlines?.lease.release();
    super.end();
    noteSharedGarbage(this, GENERATION_BYTES_PER_ROW * this.listing.paths.length);
  }
}

/** One of the writer's indexes, as this thread reads it. */
export class Replica {
  readonly #writer: WriterClient;
  readonly #index: number;
  readonly #stampOf: (() => string) | undefined;
  #current: GenerationLease | undefined;
  #stamp: string | undefined;
  #refreshing: Promise<unknown> = Promise.resolve();

  /** While `stampOf` gives the same, nothing has changed, so a query need not wait for the writer, which may be busy. */
  constructor(writer: WriterClient, index: number, stampOf?: () => string) {
    this.#writer = writer;
    this.#index = index;
    this.#stampOf = stampOf;
  }

  /** The index with every write that finished before this call. The caller must release it. */
  hold(): Promise<HeldSnapshots & Pick<GenerationLease, "repositories">> {
    // One at a time, as each names the lease that the one before it left.
    const holding = this.#refreshing.then(async () => heldSnapshotsOf(await this.#refresh()));
    this.#refreshing = holding.catch(() => {});
    return holding;
  }

  async #refresh(): Promise<GenerationLease> {
    const [last, stamp] = [this.#current, this.#stampOf?.()];
    if (last && stamp !== undefined && stamp === this.#stamp) return last;
    const next = await this.#writer.call("generation", this.#index, last?.id);
    const current = next ? new GenerationLease(this.#writer, next, last?.listing) : (last as GenerationLease);
    if (next) last?.release();
    current.mayLackOutlines = true;
    [this.#current, this.#stamp] = [current, stamp];
    return current;
  }
}

function heldSnapshotsOf(generation: GenerationLease): Awaited<ReturnType<Replica["hold"]>> {
  const text = generation.hold();
  const held = [text];
  return {
    snapshot: text,
    listing: generation.listing,
    repositories: generation.repositories,
    async outlines(rows) {
      // A query that fails may release its corpus while this call is still under way.
      const during = generation.hold();
      const outlines = await generation.outlines(rows).finally(() => during.release());
      if (text.isHeld) held.push(outlines.snapshot);
      else outlines.snapshot.release();
      return outlines;
    },
    release() {
      for (const snapshot of held.splice(0)) snapshot.release();
    },
  };
}
