import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { NamedWriter } from "../../index/named/named-index.ts";
import type { CallOptions } from "../../model/view.ts";
import type { Pool } from "../../pool/pool.ts";
import { compactClone } from "../../sources/git/clone.ts";
import type { Home } from "../home.ts";
import { type IndexStatus, namedStatusOf } from "../status.ts";
import { FileDocuments } from "../user-files/documents.ts";
import { type Known, readCatalog, writeCatalog } from "./catalog.ts";
import { fetcherFor } from "./fetching.ts";
import { drain, indexRepositories, problemOf } from "./indexing.ts";
import { NamedView } from "./named-view.ts";
import type { NamedHeldView, NamedStore } from "./store.ts";
import { type Selection, type Selector, type Survey, survey } from "./survey.ts";
import { afterSync, DEFAULT_JOBS, resultOf, type SyncOptions, type SyncResult } from "./sync.ts";

/** The named repositories in DOWSE_HOME: one index for all, which one process writes at a time. */
export class EmbeddedStore implements NamedStore {
  readonly documents: FileDocuments;
  readonly #home: Home;
  readonly #view: NamedView;

  constructor(home: Home, pool: Pool, storesLater: boolean) {
    this.documents = new FileDocuments(home.path);
    this.#home = home;
    this.#view = new NamedView(home, pool, storesLater);
  }

  async catalog(): Promise<Known[]> {
    return readCatalog(this.#home.repositories);
  }

  view(options: CallOptions): Promise<NamedHeldView> {
    return this.#view.view(options);
  }

  async status(options: CallOptions): Promise<IndexStatus> {
    const view = await this.view(options);
    return namedStatusOf(view, this.#home).finally(() => view.release());
  }

  cloneOf({ id }: Known): string {
    return this.#home.cloneOf(id);
  }

  async sync(select: Selector, options: SyncOptions): Promise<SyncResult[]> {
    const results = await this.#view.writing(options, async (writer) => {
      const catalog = await this.catalog();
      return this.#sync(catalog, await select(catalog), writer, options);
    });
    if (results.some(({ outcome }) => outcome === "removed")) await this.#view.pruneOutlines(options);
    if (options.definitions !== false) await this.#view.completeOutlines(options);
    return results;
  }

  async forget(isUnwanted: (known: Known) => boolean, options: CallOptions): Promise<string[]> {
    const names = await this.#view.writing(options, async (writer) => {
      const catalog = await this.catalog();
      const unwanted = catalog.filter(isUnwanted);
      const ids = unwanted.map(({ id }) => id);
      await this.#forget(ids, new Map(catalog.map((known) => [known.id, known])), writer);
      return unwanted.map(({ name }) => name);
    });
    await this.#view.pruneOutlines(options);
    return names;
  }

  close(): Promise<void> {
    return this.#view.close();
  }

  async #sync(
    known: readonly Known[],
    selection: Selection,
    writer: NamedWriter,
    options: SyncOptions,
  ): Promise<SyncResult[]> {
    const surveyed = await survey(known, selection, options);
    const { before, catalog, chosen, pruned, results } = surveyed;
    // What left the answers does so before any fetch. If this run is cut short, `remove` finds the clones.
    await writeCatalog(this.#home.repositories, catalog.values());
    const unfetched = await this.#fetch(surveyed, selection, options);
    // The catalog goes first, so that whatever is in the index can be named.
    await writeCatalog(this.#home.repositories, catalog.values());

    // One that could not be fetched is indexed too, as its clone stands, in case the index has lost it.
    const indexed = new Set(writer.ids);
    const lacking = [...catalog.values()].filter(
      ({ id, syncedAt, isUnreachable }) => syncedAt && !isUnreachable && !indexed.has(id),
    );
    const due = new Set([...chosen.map(({ id }) => catalog.get(id) as Known), ...lacking]);
    const indexing = { ...options, jobs: options.jobs ?? DEFAULT_JOBS, cloneOf: (one: Known) => this.cloneOf(one) };
    const { changed, problems } = await indexRepositories([...due], writer, indexing);
    for (const { id } of chosen) {
      const now = afterSync(catalog.get(id) as Known, unfetched.get(id) ?? problems.get(id));
      catalog.set(id, now);
      results.push(resultOf(now, before.get(id), changed.has(id)));
    }
    await this.#forget(pruned, catalog, writer);
    const grown = chosen.filter(({ id, kind }) => kind === "git" && changed.has(id) && before.get(id)?.refs?.length);
    // A clone that cannot be compacted is only larger than it need be.
    await drain(grown, indexing.jobs, ({ id }) => compactClone(this.#home.cloneOf(id), options).catch(() => {}));
    return results;
  }

  /** Notes the new refs in the catalog, and tells by id why any could not be fetched. */
  async #fetch({ chosen, catalog }: Survey, selection: Selection, options: SyncOptions): Promise<Map<string, string>> {
    const [fetch, problems] = [fetcherFor(selection), new Map<string, string>()];
    const remotes = chosen.filter(({ kind }) => kind === "git");
    let files = 0;
    await drain([...remotes], options.jobs ?? DEFAULT_JOBS, async (repository) => {
      const { id } = repository;
      try {
        const refs = await fetch(repository, this.#home.cloneOf(id), options);
        catalog.set(id, { ...(catalog.get(id) as Known), refs });
      } catch (error) {
        problems.set(id, problemOf(error, options.signal));
      }
      options.onProgress?.({ phase: "fetching", files: ++files, totalFiles: remotes.length, bytes: 0, totalBytes: 0 });
    });
    return problems;
  }

  /** Takes repositories out of the index, deletes their clones, and writes the catalog. */
  async #forget(ids: readonly string[], catalog: Map<string, Known>, writer: NamedWriter): Promise<void> {
    for (const id of ids) catalog.delete(id);
    await writeCatalog(this.#home.repositories, catalog.values());
    const stale = [...new Set([...ids, ...writer.ids])].filter((id) => !catalog.has(id));
    if (stale.length > 0) await writer.update(async () => async () => new Map(stale.map((id) => [id, undefined])));
    // Also those that a killed run left, which nothing names any more.
    const folder = dirname(this.#home.cloneOf(""));
    const wanted = new Set(Array.from(catalog.values(), (known) => this.cloneOf(known)));
    for (const name of existsSync(folder) ? await readdir(folder) : [])
      if (!wanted.has(join(folder, name))) await rm(join(folder, name), { recursive: true, force: true });
  }
}
