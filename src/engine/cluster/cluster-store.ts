import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ClusterCatalog } from "../../cluster/catalog/catalog.ts";
import { aliveIndexers } from "../../cluster/catalog/crew.ts";
import { tagOf } from "../../cluster/catalog/record.ts";
import type { Cluster } from "../../cluster/connection/cluster.ts";
import { storedBytes } from "../../cluster/connection/setup.ts";
import { ClusterDocuments } from "../../cluster/documents.ts";
import { openCluster } from "../../cluster/open.ts";
import { sweepRemoved } from "../../cluster/write/sweep.ts";
import type { ClusterSettings } from "../../model/cluster.ts";
import { NO_ROWS } from "../../model/need.ts";
import type { CallOptions } from "../../model/view.ts";
import type { Pool } from "../../pool/pool.ts";
import type { Home } from "../home.ts";
import type { Described, Known } from "../repositories/catalog.ts";
import { type Entry, keyOf, sourceOf } from "../repositories/entries.ts";
import { fetcherFor } from "../repositories/fetching.ts";
import { drain } from "../repositories/indexing.ts";
import type { NamedHeldView, NamedStore, ViewOptions } from "../repositories/store.ts";
import type { Selection, Selector } from "../repositories/survey.ts";
import { DEFAULT_JOBS, resultOf, type SyncOptions, type SyncResult } from "../repositories/sync.ts";
import type { IndexStatus } from "../status.ts";
import { ClusterView } from "./cluster-view.ts";
import { Indexer } from "./indexer.ts";
import { type Listing, listNow, POLL_MS, unlist } from "./listing.ts";
import { Share } from "./share.ts";
import { cloneIn, Workshop } from "./workshop.ts";

/** The named repositories in OpenSearch, which any number of machines read and sync. */
class ClusterStore implements NamedStore {
  readonly place: string;
  readonly documents: ClusterDocuments;
  readonly sharing: Share;
  readonly #catalog: ClusterCatalog<Known>;
  readonly #view: ClusterView;
  readonly #indexer: Indexer;
  /** Of this machine's workshops. */
  readonly #folders: string;

  constructor(home: Home, cluster: Cluster, pool: Pool) {
    this.place = `${cluster.aliasOf("*")} at ${cluster.address}`;
    this.documents = new ClusterDocuments(cluster);
    this.#catalog = new ClusterCatalog(cluster);
    this.#view = new ClusterView(this.#catalog);
    this.#folders = home.workshopsOf(cluster.aliasOf("repositories"));
    this.#indexer = new Indexer(this.#catalog, this.#folders, pool);
    this.sharing = new Share(this.#catalog, this.documents, this.#indexer, this.#folders);
  }

  catalog({ signal }: CallOptions): Promise<readonly Known[]> {
    return this.#catalog.current({ signal, withTimes: true });
  }

  view(options: ViewOptions): Promise<NamedHeldView> {
    return this.#view.view(options);
  }

  async status(options: CallOptions): Promise<IndexStatus> {
    const { cluster } = this.#catalog;
    const { named, listing } = await this.view({ ...options, need: () => NO_ROWS });
    const totals = (await this.#catalog.records(options)).flatMap(({ known, head }) =>
      head && !known.isUnreachable ? head.totals : [],
    );
    const sumOf = (name: "rows" | "bytes"): number => totals.reduce((sum, one) => sum + one[name], 0);
    const facts = { files: sumOf("rows"), bytes: sumOf("bytes"), indexers: (await aliveIndexers(cluster)).length };
    return {
      directory: cluster.address,
      bytes: await storedBytes(cluster, options),
      definitionBytes: 0,
      trees: [],
      cluster: { repositories: named?.repositories.length ?? 0, ...facts, omissions: listing.omissions },
    };
  }

  cloneOf({ id }: Known): string {
    return cloneIn(join(this.#folders, tagOf(id)));
  }

  async sync(select: Selector, options: SyncOptions): Promise<SyncResult[]> {
    const listing = await listNow(this.#catalog, (catalog) => this.#selectHere(select, catalog, options), options);
    let waiting = await this.#syncFree(listing.chosen, listing, options);
    if (waiting.length > 0) options.onNotice?.(`waiting for another indexer, which is syncing ${waiting[0].name}`);
    // It may have begun before the commit that this sync is for, so each is looked at again.
    for (; waiting.length > 0; waiting = await this.#syncFree(waiting, listing, options)) await setTimeout(POLL_MS);
    await this.#tidy(options);
    return listing.results;
  }

  async forget(isUnwanted: (known: Known) => boolean, options: CallOptions): Promise<string[]> {
    const names = await unlist(this.#catalog, isUnwanted, options);
    await this.#tidy(options);
    return names;
  }

  async close(): Promise<void> {
    await this.sharing.leave();
    await this.#catalog.cluster.close();
  }

  /** A path that this machine lacks, and another has synced, is left to that one. */
  async #selectHere(select: Selector, catalog: readonly Known[], { onNotice }: CallOptions): Promise<Selection> {
    const selection = await select(catalog);
    const others = new Set<Entry>();
    for (const entry of selection.asked.filter((one) => "path" in one && !existsSync(one.path))) {
      const members = catalog.filter((known) => known.entry === keyOf(entry) && known.syncedAt);
      if (members.length === 0) continue;
      others.add(entry);
      onNotice?.(`${sourceOf(entry)} is not on this machine, so it is left to an indexer that has it`);
      await this.sharing.want(members);
    }
    return { ...selection, isElsewhere: (entry) => others.has(entry) };
  }

  /** Adds to the listing's results, and gives those that another indexer is at. */
  async #syncFree(repositories: readonly Described[], listing: Listing, options: SyncOptions): Promise<Described[]> {
    const { chosen, before, selection, results } = listing;
    const [fetch, busy] = [fetcherFor(selection), [] as Described[]];
    // The phases of several would chase each other across one bar.
    const own = chosen.length > 1 ? { ...options, onProgress: undefined } : options;
    let files = chosen.length - repositories.length;
    await drain([...repositories], options.jobs ?? DEFAULT_JOBS, async (repository) => {
      const synced = await this.#indexer.sync(tagOf(repository.id), () => true, fetch, own);
      if (!synced) return void busy.push(repository);
      results.push(resultOf(synced.known, before.get(repository.id), synced.isChanged));
      if (own !== options)
        options.onProgress?.({ phase: "fetching", files: ++files, totalFiles: chosen.length, bytes: 0, totalBytes: 0 });
    });
    const listed = new Set(busy.length > 0 ? (await this.catalog(options)).map(({ id }) => id) : []);
    return busy.filter(({ id }) => listed.has(id));
  }

  async #tidy({ signal }: CallOptions): Promise<void> {
    const tags = new Set((await this.#catalog.records({ signal, withTimes: true })).map(({ tag }) => tag));
    await sweepRemoved(this.#catalog, signal);
    await Workshop.tidy(this.#folders, (tag) => tags.has(tag));
  }
}

export async function openClusterStore(home: Home, settings: ClusterSettings, pool: Pool): Promise<NamedStore> {
  return new ClusterStore(home, await openCluster(settings), pool);
}
