// Adds, lists, removes and syncs the named repositories.

import { DowseError, unlessFailing } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { RepositoryInfo } from "../../model/repositories.ts";
import { NO_ROWS } from "../../model/repository-filter.ts";
import { redact } from "../../sources/git/url.ts";
import type { HostKind } from "../../sources/hosts/source.ts";
import { parseSource } from "../../sources/hosts/source.ts";
import { comparePaths } from "../../text/paths.ts";
import { refTestOf } from "../branches.ts";
import { filesOf } from "../rows.ts";
import { checkSyncOptions, type SyncOptions, type SyncResult } from "../sync/sync.ts";
import { runSync, type SyncSelection } from "../sync/sync-run.ts";
import { syncStatusOf } from "../sync/sync-status.ts";
import { withinName } from "../sync/update-catalog.ts";
import type { RepositoryRecord } from "./catalog.ts";
import { addEntry, excludeFromEntry, readList, removeEntry } from "./list.ts";
import { type EntryOptions, keyOf, type ListEntry, labelOf, nameOf, sourceOf } from "./list-entries.ts";
import type { NamedStore } from "./store.ts";

export interface AddOptions extends EntryOptions, Omit<SyncOptions, "prune"> {
  /** The kind of code host, where the source does not tell. */
  readonly host?: HostKind;
  /** What a relative path starts from. Default: the current directory. */
  readonly cwd?: string;
}

const unknownRepository = (name: string): DowseError =>
  new DowseError("not-found", `no repository is named ${name}; \`dowse repo list\` shows their names`);

/** What `sync NAME` concerns: the repositories of that name or below it, whether or not they have been synced before. */
function selectionOf(
  name: string | undefined,
  entries: readonly ListEntry[],
  catalog: readonly RepositoryRecord[],
): SyncSelection {
  if (name === undefined) return { asked: entries };
  const listed = entries.flatMap((entry) => {
    const name = nameOf(entry);
    return name ? [{ name, entry: keyOf(entry) }] : [];
  });
  const keys = new Set(withinName([...catalog, ...listed], name).map(({ entry }) => entry));
  if (keys.size === 0) throw unknownRepository(redact(name));
  return { asked: entries.filter((entry) => keys.has(keyOf(entry))), name };
}

/** A source of which nothing can be synced is not kept. */
export async function addRepository(store: NamedStore, text: string, options: AddOptions): Promise<SyncResult[]> {
  const { source, credentials } = parseSource(text, options.cwd ?? process.cwd(), options.host);
  const { name, branches, tags, include, exclude, forks, archived } = options;
  const entry: ListEntry = { ...source, name, branches, tags, include, exclude, forks, archived };
  checkSyncOptions(options);
  await refuseMember(store, entry, options);
  await addEntry(store.documents, entry, options);
  const results = await runSync(
    store,
    (entries) => ({ asked: entries.filter((other) => keyOf(other) === keyOf(entry)), credentials }),
    options,
  );
  // Another machine may have synced it, though this one failed.
  const isSynced = (await store.catalog(options)).some(
    (one) => one.entry === keyOf(entry) && one.syncedAt && !one.isUnreachable,
  );
  if (isSynced || results.length === 0 || results.some(({ outcome }) => outcome !== "failed")) {
    await noticeIdleGlobs(store, entry, options);
    return results;
  }
  await removeSource(store, entry, options);
  const others = results.length > 1 ? ` (and ${results.length - 1} more failed)` : "";
  throw new DowseError("remote", `${sourceOf(entry)} was not added: ${results[0].reason}${others}`);
}

export async function syncRepositories(
  store: NamedStore,
  name: string | undefined,
  options: SyncOptions,
): Promise<SyncResult[]> {
  checkSyncOptions(options);
  return runSync(store, (entries, catalog) => selectionOf(name, entries, catalog), options);
}

export async function listRepositories(store: NamedStore, options: CallOptions): Promise<RepositoryInfo[]> {
  const entries = (await readList(store.documents)) ?? [];
  const { catalog, of, problemOf } = await syncStatusOf(store, options);
  const indexed = catalog.length > 0 ? await contentsOf(store, options) : undefined;
  const listed = catalog.map((one): RepositoryInfo => {
    const { name, location, web, isFork = false, isArchived = false } = one;
    const contents = indexed?.get(name) ?? { refs: [], files: 0 };
    return { name, source: location, url: web?.webUrl, ...of(one), isFork, isArchived, ...contents };
  });
  const keys = new Set(catalog.map(({ entry }) => entry));
  const pending = entries
    .filter((entry) => !keys.has(keyOf(entry)))
    .map((entry): RepositoryInfo => {
      const problem = problemOf(entry);
      const status = problem ? ({ state: "failed", problem } as const) : ({ state: "pending" } as const);
      const contents = { isFork: false, isArchived: false, refs: [], files: 0 };
      return { name: labelOf(entry), source: sourceOf(entry), ...status, ...contents };
    });
  return [...listed, ...pending].sort((a, b) => comparePaths(a.name, b.name));
}

/** Removes a repository by its name, or a whole source as it was added. Gives the names of what was removed. */
export async function removeRepository(
  store: NamedStore,
  text: string,
  options: CallOptions & { readonly cwd?: string },
): Promise<string[]> {
  const entries = (await readList(store.documents)) ?? [];
  const catalog = await store.catalog(options);
  const one = catalog.find(({ name }) => name.toLowerCase() === text.toLowerCase());
  const key = one?.entry ?? keyOfSource(text, entries, options.cwd ?? process.cwd());
  const entry = entries.find((other) => keyOf(other) === key);
  if (entry && (!one || nameOf(entry))) return removeSource(store, entry, options);
  if (!one) throw unknownRepository(redact(text));
  // Otherwise the next sync would bring it back.
  if (entry && !one.isUnreachable) await excludeFromEntry(store.documents, entry, `/${one.ownName}`, options);
  return store.forget((other) => other.id === one.id, options);
}

/** A directory that a folder yields already would never be synced as an entry of its own. */
async function refuseMember(store: NamedStore, entry: ListEntry, options: CallOptions): Promise<void> {
  const key = keyOf(entry);
  const member = (await store.catalog(options)).find((one) => one.id === key && one.entry !== key);
  if (!member || member.isUnreachable) return;
  const remedy = `to add it by itself, first run \`dowse repo remove ${member.name}\``;
  throw new DowseError("bad-argument", `${sourceOf(entry)} is already there, as ${member.name}; ${remedy}`);
}

/** A mistyped glob would otherwise look like success. */
async function noticeIdleGlobs(store: NamedStore, entry: ListEntry, options: CallOptions): Promise<void> {
  const own = (await store.catalog(options)).filter((record) => record.entry === keyOf(entry));
  const refs = own.flatMap((record) => record.refs ?? []);
  for (const [kind, globs = []] of [
    ["branch", entry.branches],
    ["tag", entry.tags],
  ] as const) {
    const ofKind = refs.filter((ref) => ref.kind === kind);
    for (const glob of globs)
      if (!ofKind.some(refTestOf([glob]))) options.onNotice?.(`no ${kind} matches ${glob} so far`);
  }
}

function keyOfSource(text: string, entries: readonly ListEntry[], cwd: string): string | undefined {
  const entry = entries.find((other) => nameOf(other) === text || sourceOf(other) === text);
  return unlessFailing(() => keyOf(entry ?? parseSource(text, cwd).source));
}

async function removeSource(store: NamedStore, entry: ListEntry, options: CallOptions): Promise<string[]> {
  await removeEntry(store.documents, entry, options);
  const names = await store.forget((record) => record.entry === keyOf(entry), options);
  return names.length > 0 ? names.sort(comparePaths) : [labelOf(entry)];
}

async function contentsOf(
  store: NamedStore,
  options: CallOptions,
): Promise<Map<string, Pick<RepositoryInfo, "refs" | "files">>> {
  const { repositories, scope, release } = await store.open({ ...options, repositoryFilter: () => NO_ROWS });
  release();
  return new Map(repositories.map((one) => [one.name, { refs: one.refs, files: filesOf(one, scope) }]));
}
