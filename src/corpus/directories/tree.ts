import { runDirectoryOf } from "../../base/home.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions, Corpus, HeldCorpus } from "../../model/corpus.ts";
import type { Listing } from "../../model/listing.ts";
import { FileKind } from "../../model/store.ts";
import { isMostlyChanged } from "../../sources/listing/stamps.ts";
import { LiveListing } from "../../sources/live-listing.ts";
import { TreeIndex } from "../../store/commit/tree-index.ts";
import { storing } from "../../store/files/directory.ts";
import type { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";
import { indexOfPath, rangeOfPath } from "../../text/paths.ts";
import type { Home } from "../home.ts";
import type { Repair } from "../lifecycle/healing-snapshot.ts";
import { Lifecycle } from "../lifecycle/lifecycle.ts";
import { type HeldSnapshots, OutlineSource } from "../lifecycle/outline-source.ts";
import { type IndexSummary, summaryOf } from "../status.ts";
import { directoryCorpus } from "./directory-corpus.ts";

/** How a query comes to see the disk as it is: by events, by checking every file, or not at all. */
export type Freshness = "watch" | "check" | "frozen";

export type Backlog = "small" | "large";

/** Whether the files in a directory are listed, as it is neither ignored nor hidden. */
export const holdsDirectory = ({ directories }: Listing, dir: string): boolean =>
  dir === "" || indexOfPath(directories, dir) >= 0;

/** How long files may be left to be read from disk in a tree that is never quiet. */
const MAX_UNINDEXED_MS = 60_000;
/** Watched trees are listed whole. Past this wait, it is quicker to walk just the directory that was asked for. */
const LISTING_TIMEOUT_MS = { part: 50, whole: 1000, perFile: 0.5 };
const MARK_EVERY_MS = 3_600_000;

function tellOfIgnoreFiles(live: LiveListing | undefined, under: string, { onIgnoreFile }: CallOptions): void {
  if (onIgnoreFile) for (const problem of live?.misencodedAround(under) ?? []) onIgnoreFile(problem);
}

/** An open directory tree: the source of its index's rows, which it keeps true to the disk. */
export class Tree {
  readonly root: string;
  readonly indexPath: string;
  readonly #home: Home;
  readonly #freshness: Freshness;
  readonly #index: TreeIndex;
  readonly #lifecycle: Lifecycle;
  readonly #outlines: OutlineSource;
  #live: LiveListing | undefined;
  #markedAt = 0;
  /** When a corpus first had to leave out changes that are still not indexed. */
  #unindexedSince: number | undefined;

  constructor(root: string, home: Home, freshness: Freshness, pool: Pool) {
    this.root = root;
    this.#home = home;
    this.#freshness = freshness;
    const directory = home.indexOf(root);
    this.indexPath = directory.path;
    this.#index = new TreeIndex(directory, root, pool);
    const catchUp = (options: CallOptions): Promise<void> => this.#catchUp(options);
    this.#lifecycle = new Lifecycle(this.#index, { catchUp }, freshness === "watch");
    this.#outlines = new OutlineSource(this.#lifecycle, home.outlinesOf(directory), pool, true);
  }

  get watcher(): LiveListing["watcher"] {
    return this.#live?.watcher ?? "none";
  }

  get isBusy(): boolean {
    return this.#lifecycle.isBusy;
  }

  get fileCount(): number {
    return this.#index.snapshot?.rows.paths.length ?? 0;
  }

  /** The directory `under` as it is now. Indexes the tree if need be. */
  async open(under: string, options: CallOptions): Promise<HeldSnapshots & Corpus> {
    const frozen = this.#freshness === "frozen" ? this.#index.snapshot?.hold() : undefined;
    const snapshot = frozen ?? (await this.#lifecycle.update(options, (exclusive) => this.#refresh(under, exclusive)));
    return this.#corpusOf(snapshot, this.#repairFor(options), under, options);
  }

  /**
   * The directory `under` as it is now, for a caller that can read files itself: those that changed since they were indexed
   * are omitted. It waits for no update and no lock, and indexes nothing. Undefined if the index is of no use just now.
   */
  openPartial(under: string, options: CallOptions): Promise<HeldCorpus | undefined> {
    return this.#lifecycle.read(async () => {
      const stored = await this.#storedListing();
      const listing = stored && (await this.#listForGrep(under, stored, options));
      const snapshot = listing && this.#index.withoutChanges(listing)?.hold();
      if (!snapshot || snapshot !== this.#index.snapshot) this.#catchUpInTime();
      if (!snapshot) return undefined;
      this.#markUsed();
      const repair: Repair = async (damaged, fault) => {
        const whole = await this.#repairFor(options)(damaged, fault);
        const rows = Int32Array.from(damaged.rows.kinds, (kind, row) => (kind === FileKind.omitted ? -1 : row));
        const repaired = whole.restrictedTo(damaged.table.listing, rows);
        whole.release();
        return repaired;
      };
      return this.#corpusOf(snapshot, repair, under, options);
    });
  }

  /** How much indexing a query of the directory `under` would wait for. Undefined if the index does not hold it. */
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
    const snapshot = await this.#lifecycle.update(options, async (exclusive) => {
      await this.#lifecycle.stopBackground();
      await this.#index.load();
      this.#live?.distrustEvents();
      await this.#index.update(await this.#list(""), { ...exclusive, retry: true });
      await this.#index.commit(exclusive);
      await storing(this.#home.path, () => this.#home.markUsed(this.root));
      return this.#lifecycle.holdCurrent();
    });
    tellOfIgnoreFiles(this.#live, "", options);
    if (definitions)
      await this.#outlines.complete(this.#lifecycle.hold(snapshot, options, this.#repairFor(options)), options);
    else snapshot.release();
    return summaryOf(this.root, snapshot.table);
  }

  /** Lets go of the tree, after storing what is only in memory if `commit`. Corpora that are held stay good. */
  async close(commit: boolean): Promise<void> {
    await this.#lifecycle.close(commit);
    this.#live?.close();
  }

  /** Takes over the hold on `snapshot`. */
  #corpusOf(snapshot: SegmentSnapshot, repair: Repair, under: string, options: CallOptions): HeldSnapshots & Corpus {
    tellOfIgnoreFiles(this.#live, under, options);
    const text = this.#lifecycle.hold(snapshot, options, repair);
    return directoryCorpus(this.#outlines.join(text, options), this.root, under);
  }

  #repairFor(options: CallOptions): Repair {
    return (damaged, fault) =>
      this.#lifecycle.repair(fault, options, async (exclusive) => {
        await this.#index.update(damaged.table.listing, exclusive);
        await this.#lifecycle.commitNow(exclusive);
        return this.#lifecycle.holdCurrent();
      });
  }

  #list(under: string): Promise<Listing> {
    const previous = this.#index.snapshot?.table.listing;
    const isWhole = !this.#live && !previous;
    if (!this.#live) {
      const watch = this.#freshness === "watch" ? { barrierDir: runDirectoryOf(this.#home.path) } : undefined;
      this.#live = new LiveListing(this.root, previous, {
        watch,
        onWarning: (message) => this.#lifecycle.notify(message),
        onBlocked: (message) => this.#lifecycle.announce(message),
      });
      // Where the home lies in the tree, storing a change is itself a change, and would never end.
      if (!this.#home.isListedIn(this.root)) this.#live.onChange = () => this.#lifecycle.catchUpWhenQuiet();
    }
    return this.#live.current(isWhole ? "" : under);
  }

  /** Undefined if it takes longer than doing without. */
  async #listForGrep(under: string, stored: Listing, options: CallOptions): Promise<Listing | undefined> {
    if (this.#freshness === "frozen") return stored;
    if (this.#freshness === "check") {
      // To compare every file and then read most of them is slower than just to read them.
      if (isMostlyChanged(this.root, stored, under)) return undefined;
      // What git tracks does not matter to ripgrep. It does to other queries, so they do not share this listing.
      const live = new LiveListing(this.root, stored, { withoutGit: true });
      return live.current(under).finally(() => tellOfIgnoreFiles(live, under, options));
    }
    const listing = this.#list(under);
    if (this.watcher !== "watching") return listing;
    const { start, end } = rangeOfPath(stored.paths, under);
    const { part, whole, perFile } = LISTING_TIMEOUT_MS;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(resolve, (under ? part : whole) + perFile * (end - start), undefined);
      listing.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  /** Takes up the stored index. The background completes it, or rebuilds it if it is damaged. */
  #load(): Promise<void> {
    this.#lifecycle.catchUpSoon();
    return this.#index.load();
  }

  /** Waits for no update. Undefined if nothing is stored, or an update is under way that has not loaded the index yet. */
  async #storedListing(): Promise<Listing | undefined> {
    if (!this.#index.snapshot && !this.#lifecycle.isUpdating) await this.#load();
    return this.#index.snapshot?.table.listing;
  }

  async #update(under: string, options: CallOptions): Promise<void> {
    await this.#index.update(await this.#list(under), options);
    this.#unindexedSince = undefined;
  }

  async #refresh(under: string, options: CallOptions): Promise<SegmentSnapshot> {
    if (!this.#index.snapshot) await this.#load();
    const isNew = !this.#index.snapshot;
    if (isNew || this.#freshness !== "frozen") await this.#update(under, options);
    await (isNew ? this.#lifecycle.commitNow(options) : this.#lifecycle.commitEventually(options));
    this.#markUsed();
    return this.#lifecycle.holdCurrent();
  }

  #markUsed(): void {
    if (Date.now() - this.#markedAt < MARK_EVERY_MS || !this.#index.isCommitted) return;
    this.#markedAt = Date.now();
    // An index on a read-only disk is still good to read.
    storing(this.#home.path, () => this.#home.markUsed(this.root)).catch(() => {});
  }

  /** Catches up when the tree is quiet, or at once if it has not been for too long. */
  #catchUpInTime(): void {
    if (this.#freshness !== "watch" || this.#lifecycle.isUpdating) return;
    this.#unindexedSince ??= performance.now();
    if (performance.now() - this.#unindexedSince > MAX_UNINDEXED_MS) this.#lifecycle.catchUpNow();
    else this.#lifecycle.catchUpSoon();
  }

  async #catchUp(options: CallOptions): Promise<void> {
    this.#unindexedSince = undefined;
    // A first index that its caller gave up on is not taken up again unasked.
    if (!this.#index.snapshot && !this.#home.isIndexed(this.root)) return;
    await this.#lifecycle.update(options, async (exclusive) => {
      if (!this.#index.snapshot) await this.#index.load();
      await this.#update("", exclusive);
      this.#lifecycle.commitInBackground();
    });
  }
}
