import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { NamedWriter } from "../../index/named/named-index.ts";
import { DowseError } from "../../model/errors.ts";
import type { CallOptions } from "../../model/view.ts";
import { compactClone, fetchRemote } from "../../sources/git/clone.ts";
import type { Environment } from "../../sources/git/run.ts";
import type { Credentials } from "../../sources/git/url.ts";
import { credentialsFor } from "../../sources/hosts/credentials.ts";
import { comparePaths } from "../../text/paths.ts";
import type { Home } from "../home.ts";
import { type Described, type Known, writeCatalog } from "./catalog.ts";
import { discover } from "./discovery.ts";
import { type Entry, keyOf, nameOf } from "./entries.ts";
import { drain, indexRepositories, problemOf } from "./indexing.ts";
import { named, reconcile } from "./reconcile.ts";

export const DEFAULT_JOBS = 4;
/** A timer cannot wait for 25 days. */
const MAX_TIMEOUT_MS = 24 * 86_400_000;

export interface SyncOptions extends CallOptions {
  /** Removes the repositories that are unreachable. */
  readonly prune?: boolean;
  /** How many are fetched at a time. Default: 4. */
  readonly jobs?: number;
  /** The time limit for fetching one. Default: 30 minutes. */
  readonly timeoutMs?: number;
  /** False returns once text is searchable. */
  readonly definitions?: boolean;
  /** Where tokens and git's settings come from. Default: this process's environment. */
  readonly env?: Environment;
}

export function checkSyncOptions({ jobs = DEFAULT_JOBS, timeoutMs = 1 }: SyncOptions): void {
  if (!Number.isInteger(jobs) || jobs < 1)
    throw new DowseError("bad-argument", `jobs must be a whole number from 1, not ${jobs}`);
  if (!(timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS))
    throw new DowseError("bad-argument", `timeout must be above 0 and at most 24 days, not ${timeoutMs / 1000} s`);
}

/** How one repository fared, or one source that could not be listed. */
export interface SyncResult {
  readonly name: string;
  readonly outcome: "added" | "updated" | "unchanged" | "failed" | "unreachable" | "removed";
  /** Why it failed or is unreachable. Its old results are kept. */
  readonly reason?: string;
  readonly renamedFrom?: string;
}

/** What is to be synced. */
export interface Selection {
  readonly entries: readonly Entry[];
  /** Only these entries are asked, and of their repositories only those of this name or below it are fetched. */
  readonly asked: readonly Entry[];
  readonly name?: string;
  /** A secret that was typed with the one asked entry's URL. */
  readonly credentials?: Credentials;
}

export const sourceOf = (entry: Entry): string =>
  "owner" in entry ? `${entry.url}/${entry.owner}` : "path" in entry ? entry.path : entry.url;

const originOf = (url: string): string | undefined => (URL.canParse(url) ? new URL(url).origin : undefined);

/** Takes repositories out of the index, deletes their clones, and writes the catalog. Directories are the user's, and stay. */
export async function forget(
  ids: readonly string[],
  catalog: Map<string, Known>,
  writer: NamedWriter,
  home: Home,
): Promise<void> {
  for (const id of ids) catalog.delete(id);
  await writeCatalog(home.repositories, catalog.values());
  const stale = [...new Set([...ids, ...writer.ids])].filter((id) => !catalog.has(id));
  if (stale.length > 0) await writer.update(async () => async () => new Map(stale.map((id) => [id, undefined])));
  // Also those that a killed run left, which nothing names any more.
  const [folder, wanted] = [dirname(home.cloneOf("")), new Set(Array.from(catalog.keys(), (id) => home.cloneOf(id)))];
  for (const name of existsSync(folder) ? await readdir(folder) : [])
    if (!wanted.has(join(folder, name))) await rm(join(folder, name), { recursive: true, force: true });
}

/** One run of `sync`, under the index's lock. */
export class Sync {
  readonly #home: Home;
  readonly #selection: Selection;
  readonly #options: SyncOptions & { readonly env: Environment; readonly jobs: number };
  readonly #results: SyncResult[] = [];
  readonly #problems = new Map<string, string>();

  constructor(home: Home, selection: Selection, options: SyncOptions) {
    this.#home = home;
    this.#selection = selection;
    this.#options = { ...options, env: options.env ?? process.env, jobs: options.jobs ?? DEFAULT_JOBS };
  }

  async run(known: readonly Known[], writer: NamedWriter): Promise<SyncResult[]> {
    const { entries, asked, name } = this.#selection;
    const [yields, listed] = [await this.#discover(), new Set(entries.map(keyOf))];
    const { catalog, reachable, refused } = reconcile(known, yields, listed);
    for (const refusal of refused) this.#results.push({ ...refusal, outcome: "failed" });
    // One that was renamed since the last sync still answers to the name by which it was asked for.
    const wanted = name === undefined ? undefined : new Set(named([...known, ...reachable], name).map(({ id }) => id));
    const chosen = reachable.filter(({ id }) => wanted?.has(id) ?? true);
    const before = new Map(known.map((repository) => [repository.id, repository]));
    // Those that are not synced now stay as they fared last.
    for (const { id } of reachable)
      catalog.set(id, {
        ...(catalog.get(id) as Known),
        problem: before.get(id)?.isUnreachable ? undefined : before.get(id)?.problem,
      });
    // If this run is cut short, answers name what they lack, and `remove` finds the clones.
    if (chosen.some(({ id }) => !before.has(id))) await writeCatalog(this.#home.repositories, catalog.values());
    await this.#fetch(chosen, catalog);
    // The catalog goes first, so that whatever is in the index can be named.
    await writeCatalog(this.#home.repositories, catalog.values());

    // One that could not be fetched is indexed too, as its clone stands, in case the index has lost it.
    const indexed = new Set(writer.ids);
    const lacking = [...catalog.values()].filter(({ id, syncedAt }) => syncedAt && !indexed.has(id));
    const due = new Set([...chosen.map(({ id }) => catalog.get(id) as Known), ...lacking]);
    const cloneOf = ({ id }: Known): string => this.#home.cloneOf(id);
    const { changed, problems } = await indexRepositories([...due], writer, { ...this.#options, cloneOf });
    for (const { id } of chosen)
      this.#record(catalog, id, before.get(id), changed.has(id), this.#problems.get(id) ?? problems.get(id));

    // One whose entry could not be listed now may be back, for all that is known.
    const isWhole = name !== undefined || asked === entries;
    const isConcerned = ({ entry }: Known): boolean => yields.has(entry) || (isWhole && !listed.has(entry));
    const all = [...catalog.values()].filter((one) => one.isUnreachable && isConcerned(one));
    const unreachable = name === undefined ? all : named(all, name);
    const { prune } = this.#options;
    for (const one of unreachable)
      this.#results.push({ name: one.name, outcome: prune ? "removed" : "unreachable", reason: one.problem });
    await forget(prune ? unreachable.map(({ id }) => id) : [], catalog, writer, this.#home);
    await this.#compact(
      chosen.filter(({ id, kind }) => kind === "git" && changed.has(id) && before.get(id)?.refs?.length),
    );
    return this.#results.sort((a, b) => comparePaths(a.name, b.name));
  }

  /** The repositories of each asked entry that can be listed. Those of another stay as they are. */
  async #discover(): Promise<Map<string, Described[]>> {
    const { asked, credentials } = this.#selection;
    const yields = new Map<string, Described[]>();
    for (const entry of asked) {
      try {
        yields.set(keyOf(entry), await discover(entry, { ...this.#options, credentials }));
      } catch (error) {
        this.#results.push({
          name: nameOf(entry) ?? sourceOf(entry),
          outcome: "failed",
          reason: problemOf(error, this.#options.signal),
        });
      }
    }
    return yields;
  }

  async #fetch(chosen: readonly Described[], catalog: Map<string, Known>): Promise<void> {
    const { env, signal, timeoutMs, jobs, onProgress } = this.#options;
    const entries = new Map(this.#selection.asked.map((entry) => [keyOf(entry), entry]));
    const remotes = chosen.filter(({ kind }) => kind === "git");
    let files = 0;
    await drain([...remotes], jobs, async ({ id, entry: key, location }) => {
      const entry = entries.get(key) as Entry;
      // A host may name another origin for its clones, which must not be given what was typed for the host.
      const typed = originOf(location) === originOf(sourceOf(entry)) ? this.#selection.credentials : undefined;
      const credentials = typed ?? credentialsFor(location, env);
      try {
        const fetched = await fetchRemote(this.#home.cloneOf(id), location, {
          branches: entry.branches,
          tags: entry.tags,
          credentials,
          env,
          signal,
          timeoutMs,
        });
        // Where the remote has no default branch, the first that was chosen stands in for it.
        const refs = fetched.map((ref, i) => ({ ...ref, isDefault: i === 0 }));
        catalog.set(id, { ...(catalog.get(id) as Known), refs });
      } catch (error) {
        this.#problems.set(id, problemOf(error, signal));
      }
      onProgress?.({ phase: "fetching", files: ++files, totalFiles: remotes.length, bytes: 0, totalBytes: 0 });
    });
  }

  #record(
    catalog: Map<string, Known>,
    id: string,
    before: Known | undefined,
    isChanged: boolean,
    problem: string | undefined,
  ): void {
    const repository = catalog.get(id) as Known;
    const { name } = repository;
    catalog.set(id, { ...repository, problem, syncedAt: problem ? repository.syncedAt : Date.now() });
    const outcome = problem ? "failed" : !before?.syncedAt ? "added" : isChanged ? "updated" : "unchanged";
    this.#results.push({
      name,
      outcome,
      ...(problem && { reason: problem }),
      ...(before && before.name !== name && { renamedFrom: before.name }),
    });
  }

  /** A clone that cannot be compacted is only larger than it need be. */
  #compact(repositories: Described[]): Promise<void> {
    return drain(repositories, this.#options.jobs, ({ id }) =>
      compactClone(this.#home.cloneOf(id), this.#options).catch(() => {}),
    );
  }
}
