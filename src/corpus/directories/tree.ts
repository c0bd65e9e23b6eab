import { DowseError, isDamage } from "../../base/errors.ts";
import { runDirectoryOf } from "../../base/home.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions, HeldCorpus } from "../../model/corpus.ts";
import type { Listing } from "../../model/listing.ts";
import { FileKind } from "../../model/store.ts";
import { isMostlyChanged } from "../../sources/listing/stamps.ts";
import { LiveListing } from "../../sources/live-listing.ts";
import { type IndexSummary, summaryOf } from "../../store/commit/summary.ts";
import { TreeIndex } from "../../store/commit/tree-index.ts";
import { storing } from "../../store/files/storage-error.ts";
import type { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";
import { indexOfPath, rangeOfPath } from "../../text/paths.ts";
import type { Home } from "../home.ts";
import { HealingSnapshot, type Repair } from "../lifecycle/healing-snapshot.ts";
import { leaseOf } from "../lifecycle/lease.ts";
import { Mutex } from "../lifecycle/mutex.ts";
import { OutlineKeeper } from "../lifecycle/outline-keeper.ts";
import { directoryCorpus } from "./directory-corpus.ts";

/** How a query comes to see the disk as it is: by events, by checking every file, or not at all. */
export type Freshness = "watch" | "check" | "frozen";

export type Backlog = "small" | "large";

/** Whether the files in a directory are listed, as it is neither ignored nor hidden. */
export const holdsDirectory = ({ directories }: Listing, dir: string): boolean =>
  dir === "" || indexOfPath(directories, dir) >= 0;

/** How long a watched tree must be quiet before its changes are indexed unasked, and stored. */
const QUIET_MS = 2000;
/** Each segment in memory slows every query a little, so this many are stored without waiting for quiet. */
const MAX_PENDING_SEGMENTS = 16;
/** How long files may be left to be read from disk in a tree that is never quiet. */
const MAX_UNINDEXED_MS = 60_000;
/** Watched trees are listed whole. Past this wait, it is quicker to walk just the directory that was asked for. */
const LISTING_PATIENCE_MS = { part: 50, whole: 1000, perFile: 0.5 };
const MARK_EVERY_MS = 3_600_000;

function tellOfIgnoreFiles(live: LiveListing | undefined, under: string, { onIgnoreFile }: CallOptions): void {
  if (onIgnoreFile) for (const problem of live?.misformed.around(under) ?? []) onIgnoreFile(problem);
}

/** An open directory tree: keeps its index true to the disk, and whole. */
export class Tree {
  readonly root: string;
  readonly indexPath: string;
  readonly #home: Home;
  readonly #freshness: Freshness;
  readonly #index: TreeIndex;
  readonly #outlines: OutlineKeeper;
  readonly #turns = new Mutex();
  readonly #closing = new AbortController();
  #live: LiveListing | undefined;
  /** The listing that the index is known to agree with. */
  #indexed: Listing | undefined;
  /** Queries and indexings that are under way beyond their turn. */
  #users = 0;
  #markedAt = 0;
  /** When a corpus first had to leave out changes that are still not indexed. */
  #unindexedSince: number | undefined;
  #quietTimer: NodeJS.Timeout | undefined;
  #background: Promise<void> | undefined;
  /** What went wrong in the background, for the next caller to hear. */
  readonly #notices = new Set<string>();

  constructor(root: string, home: Home, freshness: Freshness, pool: Pool) {
    this.root = root;
    this.#home = home;
    this.#freshness = freshness;
    const directory = home.indexOf(root);
    this.indexPath = directory.path;
    this.#index = new TreeIndex(directory, root, pool);
    const onUnfinished = freshness === "watch" ? () => this.#catchUpSoon() : undefined;
    this.#outlines = new OutlineKeeper(home.outlinesOf(directory), root, pool, onUnfinished);
  }

  get watcher(): LiveListing["watcher"] {
    return this.#live?.watcher ?? "none";
  }

  get isBusy(): boolean {
    return this.#turns.isTaken || this.#users > 0;
  }

  get fileCount(): number {
    return this.#index.snapshot?.rows.paths.length ?? 0;
  }

  /** The directory `under` as it is now. Indexes the tree if need be. */
  async view(under: string, options: CallOptions): Promise<HeldCorpus> {
    const frozen = this.#freshness === "frozen" ? this.#index.snapshot?.hold() : undefined;
    const snapshot = frozen ?? (await this.#turn(options, (turn) => this.#refresh(under, turn)));
    return this.#viewOf(snapshot, this.#repairFor(options), under, options);
  }

  /**
   * The directory `under` as it is now, for a caller that can read files itself: those that changed since they were indexed
   * are omitted. It takes no turn and no lock, and indexes nothing. Undefined if the index is of no use just now.
   */
  async partialView(under: string, options: CallOptions): Promise<HeldCorpus | undefined> {
    this.#closing.signal.throwIfAborted();
    this.#users++;
    try {
      const stored = await this.#storedListing();
      const listing = stored && (await this.#listForGrep(under, stored, options));
      const snapshot = listing && this.#index.withoutChanges(listing)?.hold();
      if (!snapshot || snapshot !== this.#index.snapshot) this.#catchUpInTime();
      if (!snapshot) return undefined;
      this.#markUsed();
      this.#tellNotices(options);
      const repair: Repair = async (damaged, fault) => {
        const whole = await this.#repairFor(options)(damaged, fault);
        const rows = Int32Array.from(damaged.rows.kinds, (kind, row) => (kind === FileKind.omitted ? -1 : row));
        const repaired = whole.restrictedTo(damaged.table.listing, rows);
        whole.release();
        return repaired;
      };
      return this.#viewOf(snapshot, repair, under, options);
    } finally {
      this.#users--;
    }
  }

  /** How much indexing a `corpus` of the directory `under` would wait for. Undefined if the index does not hold it. */
  async backlog(under: string): Promise<Backlog | undefined> {
    if (!(await this.#storedListing())) return undefined;
    const listing = await this.#list(under);
    if (!holdsDirectory(listing, under)) return undefined;
    if (!this.#index.isFarBehind(listing)) return "small";
    this.#catchUpInTime();
    return "large";
  }

  /** Brings the stored index up to date. Queries go on while files are parsed for their `definitions`. */
  async index(definitions: boolean, options: CallOptions): Promise<IndexSummary> {
    const snapshot = await this.#turn(options, async (turn) => {
      await this.#background;
      await this.#index.load();
      this.#live?.distrustEvents();
      await this.#index.update(await this.#list(""), { ...turn, retry: true });
      await this.#index.commit(turn);
      await storing(this.#home.path, () => this.#home.markUsed(this.root));
      return this.#held();
    });
    tellOfIgnoreFiles(this.#live, "", options);
    const text = new HealingSnapshot(snapshot, this.#repairFor(options));
    this.#users++;
    try {
      if (definitions) await text.healing((current) => this.#outlines.complete(current, options));
      return summaryOf(this.root, snapshot.table);
    } finally {
      this.#users--;
      text.release();
    }
  }

  /** Stores what is only in memory, if `store`, and lets go of the tree. Leases stay good. */
  close(store: boolean): Promise<void> {
    this.#closing.abort(new DowseError("closed", `${this.root} was closed while it was in use; try again`));
    clearTimeout(this.#quietTimer);
    return this.#turns.take({}, async () => {
      await this.#background;
      if (store) await this.#commitOrTell({ signal: AbortSignal.timeout(QUIET_MS) }).catch(() => {});
      if (store && this.#index.snapshot) await this.#outlines.store(this.#index.snapshot);
      await this.#outlines.close();
      this.#live?.close();
      this.#index.close();
    });
  }

  /** Takes a turn, and another after a rebuild if the first meets damage. */
  #turn<T>(options: CallOptions, work: (options: CallOptions) => Promise<T>): Promise<T> {
    return this.#turns.take(options, async (turn) => {
      this.#closing.signal.throwIfAborted();
      try {
        return await work(turn);
      } catch (error) {
        if (!isDamage(error)) throw error;
        await this.#discard(error, turn);
        return await work(turn);
      } finally {
        this.#tellNotices(turn);
      }
    });
  }

  /** Takes over the hold on `snapshot`. */
  #viewOf(snapshot: SegmentSnapshot, repair: Repair, under: string, options: CallOptions): HeldCorpus {
    tellOfIgnoreFiles(this.#live, under, options);
    this.#users++;
    const lease = leaseOf(snapshot, repair, this.#outlines, options, () => this.#users--);
    return directoryCorpus(lease, this.root, under);
  }

  #tellNotices({ onNotice }: CallOptions): void {
    if (!onNotice) return;
    for (const notice of this.#notices) onNotice(notice);
    this.#notices.clear();
  }

  #repairFor(options: CallOptions): Repair {
    return (damaged, fault) => this.#turn(options, (turn) => this.#repair(damaged, fault, turn));
  }

  #held(): SegmentSnapshot {
    return (this.#index.snapshot as SegmentSnapshot).hold();
  }

  #list(under: string): Promise<Listing> {
    const previous = this.#index.snapshot?.table.listing;
    const isWhole = !this.#live && !previous;
    if (!this.#live) {
      const watch = this.#freshness === "watch" ? { barrierDir: runDirectoryOf(this.#home.path) } : undefined;
      this.#live = new LiveListing(this.root, previous, {
        watch,
        onWarning: (message) => this.#notices.add(message),
        onBlocked: (message) => this.#turns.announce(message),
      });
      // Where the home lies in the tree, storing a change is itself a change, and would never end.
      if (!this.#home.isListedIn(this.root)) this.#live.onChange = () => this.#awaitQuiet();
    }
    return this.#live.current(isWhole ? "" : under);
  }

  /** Undefined if it takes longer than doing without. */
  async #listForGrep(under: string, known: Listing, options: CallOptions): Promise<Listing | undefined> {
    if (this.#freshness === "frozen") return known;
    if (this.#freshness === "check") {
      // To compare every file and then read most of them is slower than just to read them.
      if (isMostlyChanged(this.root, known, under)) return undefined;
      // What git tracks does not matter to ripgrep. It does to other queries, so they do not share this listing.
      const live = new LiveListing(this.root, known, { withoutGit: true });
      return live.current(under).finally(() => tellOfIgnoreFiles(live, under, options));
    }
    const listing = this.#list(under);
    if (this.watcher !== "watching") return listing;
    const { start, end } = rangeOfPath(known.paths, under);
    const { part, whole, perFile } = LISTING_PATIENCE_MS;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(resolve, (under ? part : whole) + perFile * (end - start), undefined);
      listing.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  /** Takes up the stored index. The background completes it, or rebuilds it if it is damaged. */
  #open(): Promise<void> {
    this.#catchUpSoon();
    return this.#index.load();
  }

  /** Without a turn. Undefined if nothing is stored, or the caller whose turn it is has not opened the index. */
  async #storedListing(): Promise<Listing | undefined> {
    if (!this.#index.snapshot && !this.#turns.isTaken) await this.#open();
    return this.#index.snapshot?.table.listing;
  }

  async #update(under: string, options: CallOptions): Promise<void> {
    const listing = await this.#list(under);
    if (!this.#index.snapshot || listing !== this.#indexed) await this.#index.update(listing, options);
    this.#indexed = listing;
    this.#unindexedSince = undefined;
  }

  async #refresh(under: string, options: CallOptions): Promise<SegmentSnapshot> {
    if (!this.#index.snapshot) await this.#open();
    const isNew = !this.#index.snapshot;
    if (isNew || this.#freshness !== "frozen") await this.#update(under, options);
    if (isNew || this.#freshness !== "watch") await this.#commitOrTell(options);
    else if (this.#index.pendingSegments >= MAX_PENDING_SEGMENTS) this.#commitInBackground();
    else if (!this.#index.isCommitted) this.#catchUpSoon();
    this.#markUsed();
    return this.#held();
  }

  async #discard(fault: DowseError, options: CallOptions): Promise<void> {
    options.onNotice?.(`rebuilding the index of ${this.root}, because ${fault.message}`);
    this.#indexed = undefined;
    await this.#background;
    await this.#index.discard(options);
  }

  async #repair(damaged: SegmentSnapshot, fault: DowseError, options: CallOptions): Promise<SegmentSnapshot> {
    const isInUse = damaged.segments.some((segment) => this.#index.snapshot?.segments.includes(segment));
    if (isInUse) await this.#discard(fault, options);
    this.#indexed = undefined;
    await this.#index.update(damaged.table.listing, options);
    await this.#commitOrTell(options);
    return this.#held();
  }

  /** The answer is right whether or not the index can be stored, so neither a full disk nor another writer holds up a query. */
  async #commitOrTell(options: CallOptions): Promise<void> {
    try {
      await this.#index.commit({ ...options, ifFree: true });
      if (!this.#index.isCommitted) this.#catchUpSoon();
    } catch (error) {
      if (!(error instanceof DowseError && error.code === "storage")) throw error;
      this.#notices.add(error.message);
    }
  }

  #markUsed(): void {
    if (Date.now() - this.#markedAt < MARK_EVERY_MS || !this.#index.isCommitted) return;
    this.#markedAt = Date.now();
    // An index on a read-only disk is still good to read.
    storing(this.#home.path, () => this.#home.markUsed(this.root)).catch(() => {});
  }

  #awaitQuiet(): void {
    if (this.#closing.signal.aborted) return;
    clearTimeout(this.#quietTimer);
    this.#quietTimer = setTimeout(() => this.#catchUp(), QUIET_MS).unref();
  }

  #catchUpSoon(): void {
    if (!this.#quietTimer && this.#freshness === "watch") this.#awaitQuiet();
  }

  #catchUpInTime(): void {
    if (this.#freshness !== "watch" || this.#turns.isTaken) return;
    this.#unindexedSince ??= performance.now();
    if (performance.now() - this.#unindexedSince > MAX_UNINDEXED_MS) this.#catchUp();
    else this.#catchUpSoon();
  }

  /** Whatever fails here fails again for the next query, which has someone to tell. */
  #catchUp(): void {
    clearTimeout(this.#quietTimer);
    this.#quietTimer = this.#unindexedSince = undefined;
    // A first index that its caller gave up on is not taken up again unasked.
    if (!this.#index.snapshot && !this.#home.isIndexed(this.root)) return;
    const options = { signal: this.#closing.signal };
    this.#turn(options, async (turn) => {
      if (!this.#index.snapshot) await this.#index.load();
      await this.#update("", turn);
      this.#commitInBackground();
      this.#outlines.completeInBackground(this.#index.snapshot as SegmentSnapshot);
    }).catch(() => {});
  }

  #commitInBackground(): void {
    this.#background ??= this.#commitOrTell({ signal: this.#closing.signal })
      .catch((error: unknown) => {
        if (!isDamage(error)) return;
        const onNotice = (notice: string): unknown => this.#notices.add(notice);
        this.#turns.take({ onNotice }, (turn) => this.#discard(error, turn)).catch(() => {});
      })
      .finally(() => {
        this.#background = undefined;
      });
  }
}
