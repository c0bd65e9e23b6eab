// Fetches a repository into its clone. It is fetched by its URL, but who may read it follows from its id and its visibility at
// the last listing. Since then it may have been made private, or another may have taken its name. So new commits are published
// only once the host has confirmed both.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { DowseError, tryOr } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { Ref } from "../../model/repositories.ts";
import { fetchRemote } from "../../sources/git/clone.ts";
import type { Credentials } from "../../sources/git/url.ts";
import { credentialsFor, lookUpRepository } from "../../sources/hosts/list.ts";
import { byId, type RepositoryRecord } from "../repositories/catalog.ts";
import { keyOf, type ListEntry, sourceOf } from "../repositories/list-entries.ts";
import type { NamedStore } from "../repositories/store.ts";
import { hostedIdOf } from "./discovery.ts";
import { DEFAULT_TIMEOUT_MS, type Fetcher, STALL_MS, UnconfirmedCommits } from "./sync.ts";
import { readSources, requestListings } from "./sync-status.ts";

const originOf = (url: string): string | undefined => (URL.canParse(url) ? new URL(url).origin : undefined);

/** Git writes what it receives to a temporary pack. */
function bytesReceived(gitDir: string): number {
  const folder = join(gitDir, "objects", "pack");
  const packs = (): string[] => readdirSync(folder).filter((name) => name.startsWith("tmp_pack"));
  // The clone may not be made yet, or the pack just finished.
  return tryOr(0, () => packs().reduce((sum, name) => sum + statSync(join(folder, name)).size, 0));
}

/** Calls `onStall` whenever the clone has received nothing for a while, until the fetch ends. */
function watchingForStalls<T>(fetching: Promise<T>, gitDir: string, onStall: (() => void) | undefined): Promise<T> {
  let received = 0;
  const timer = setInterval(() => {
    const last = received;
    received = bytesReceived(gitDir);
    if (received === last) onStall?.();
  }, STALL_MS);
  return fetching.finally(() => clearInterval(timer));
}

/** For this long after it starts, a command trusts its own listing and does not ask the host again. */
const FRESH_MS = 10_000;

/** Marks these private at once, as the listing that would do so may be slow or rate-limited. */
export async function makePrivate(
  store: NamedStore,
  repositories: readonly RepositoryRecord[],
  options: CallOptions,
): Promise<void> {
  const ids = new Set(repositories.map(({ id }) => id));
  const revised = (record: RepositoryRecord): RepositoryRecord =>
    ids.has(record.id) ? { ...record, isPublic: false } : record;
  await store.revise(async (all) => ({ catalog: byId(all.map(revised)) }), options);
}

const commitsOf = (refs: readonly Ref[] = []): string => refs.map(({ commit }) => commit).join();

/** Returns if the new commits may be published. `ask` tells whether the host shows the same repository, or undefined if it shows none. */
type CommitCheck = (
  record: RepositoryRecord,
  commits: string,
  ask: () => Promise<boolean | undefined>,
) => Promise<void>;

/** Fetches the repositories of these entries, with the branches that each chooses. `credentials` were typed with an entry's URL. */
function checkedFetcher(
  store: NamedStore,
  entries: readonly ListEntry[],
  check: CommitCheck,
  credentials?: Credentials,
): Fetcher {
  const byKey = new Map(entries.map((entry) => [keyOf(entry), entry]));
  return async (record, gitDir, options) => {
    const { env = process.env, signal, timeoutMs = DEFAULT_TIMEOUT_MS, unless, onStall } = options;
    const [entry, { location }] = [byKey.get(record.entry), record];
    // A host may name another origin for its clones, which must not be given what was typed for the host.
    const typed = entry && originOf(location) === originOf(sourceOf(entry)) ? credentials : undefined;
    const login = { env, credentials: typed ?? credentialsFor(location, env) };
    const { branches, tags } = entry ?? {};
    const fetching = fetchRemote(gitDir, location, { ...login, branches, tags, signal, timeoutMs, unless });
    // Where the remote has no default branch, the first that was chosen stands in for it.
    const refs = (await watchingForStalls(fetching, gitDir, onStall)).map((ref, i) => ({ ...ref, isDefault: i === 0 }));
    const commits = commitsOf(refs);
    // A first fetch follows the listing that found the repository, and an urgent one a webhook that described it.
    const isFirst = !record.syncedAt && !record.problem;
    if (!entry || !("owner" in entry) || isFirst || options.isUrgent || commits === commitsOf(record.refs)) return refs;
    await check(record, commits, async () => {
      // A push to this repository waits meanwhile, so the host gets little time.
      const deadline = AbortSignal.timeout(STALL_MS);
      const asking = { env, credentials, signal: deadline };
      const found = await lookUpRepository(entry, record.ownName ?? "", asking).catch((error: unknown) => {
        if (!(error instanceof DowseError || deadline.aborted)) throw error;
      });
      if (!found) return undefined;
      if (hostedIdOf(entry, found.id) !== record.id) return false;
      if (found.private && record.isPublic) await makePrivate(store, [record], options);
      return true;
    });
    return refs;
  };
}

/** For a command, which lists first. If the host does not answer later, that listing is trusted. */
export function commandFetcher(store: NamedStore, entries: readonly ListEntry[], credentials?: Credentials): Fetcher {
  const startedAt = Date.now();
  const check: CommitCheck = async (_, __, ask) => {
    if (Date.now() - startedAt > FRESH_MS && (await ask()) === false) throw new UnconfirmedCommits();
  };
  return checkedFetcher(store, entries, check, credentials);
}

/** For a schedule. What the host does not confirm when asked waits for a listing that begins after the fetch. */
export function scheduledFetcher(store: NamedStore, entries: readonly ListEntry[]): Fetcher {
  const waitingById = new Map<string, { readonly commits: string; readonly fetchedAt: number }>();
  return checkedFetcher(store, entries, async ({ id, entry }, commits, ask) => {
    const last = waitingById.get(id);
    const waiting = last?.commits === commits ? last : { commits, fetchedAt: Date.now() };
    const { startedAt = 0, failure } = (await readSources(store.documents))[entry] ?? {};
    waitingById.delete(id);
    if ((!failure && startedAt >= waiting.fetchedAt) || (await ask())) return;
    waitingById.set(id, waiting);
    // A listing that has failed is tried again soon anyway.
    if (!failure) await requestListings(store.documents, [entry]);
    throw new UnconfirmedCommits();
  });
}
