// A repository is fetched by its URL, but who may read it follows from its id and its visibility at the last listing. Since
// then it may have been made private, or another may have taken its name. So new commits are published only on the host's word.
import { DowseError } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { Ref } from "../../model/repositories.ts";
import type { Credentials } from "../../sources/git/url.ts";
import { lookUpRepository } from "../../sources/hosts/list.ts";
import { byId, type RepositoryRecord } from "./catalog.ts";
import { hostedIdOf } from "./discovery.ts";
import { type Entry, keyOf } from "./entries.ts";
import { type Fetcher, fetcherFor, STALL_MS } from "./fetching.ts";
import { readSources, requestListings } from "./source-states.ts";
import type { NamedStore } from "./store.ts";

export const UNCONFIRMED =
  "its new commits wait for a listing, as its host has not confirmed that it is the same repository with the same visibility";
/** For so long, a command goes by its own listing and asks no more. */
const FRESH_MS = 10_000;

/** Takes these from the public at once, as a listing may be slow or rate-limited. */
export async function makePrivate(
  store: NamedStore,
  repositories: readonly RepositoryRecord[],
  options: CallOptions,
): Promise<void> {
  const ids = new Set(repositories.map(({ id }) => id));
  const revised = (known: RepositoryRecord): RepositoryRecord =>
    ids.has(known.id) ? { ...known, isPublic: false } : known;
  await store.revise(async (all) => ({ catalog: byId(all.map(revised)) }), options);
}

const commitsOf = (refs: readonly Ref[] = []): string => refs.map(({ commit }) => commit).join();

/** Returns if the new commits may be published. `ask` tells whether the host shows the same repository, or undefined if it shows none. */
type Check = (known: RepositoryRecord, commits: string, ask: () => Promise<boolean | undefined>) => Promise<void>;

function checkedFetcher(
  store: NamedStore,
  entries: readonly Entry[],
  check: Check,
  credentials?: Credentials,
): Fetcher {
  const [fetch, byKey] = [fetcherFor(entries, credentials), new Map(entries.map((entry) => [keyOf(entry), entry]))];
  return async (known, gitDir, options) => {
    const refs = await fetch(known, gitDir, options);
    const [entry, commits] = [byKey.get(known.entry), commitsOf(refs)];
    // A first fetch follows the listing that found the repository, and an urgent one a webhook that described it.
    const isFirst = !known.syncedAt && !known.problem;
    if (!entry || !("owner" in entry) || isFirst || options.isUrgent || commits === commitsOf(known.refs)) return refs;
    await check(known, commits, async () => {
      // A push to this repository waits meanwhile, so the host gets little time.
      const signal = AbortSignal.timeout(STALL_MS);
      const asking = { env: options.env ?? process.env, credentials, signal };
      const found = await lookUpRepository(entry, known.ownName ?? "", asking).catch((error: unknown) => {
        if (!(error instanceof DowseError || signal.aborted)) throw error;
      });
      if (!found) return undefined;
      if (hostedIdOf(entry, found.id) !== known.id) return false;
      if (found.private && known.isPublic) await makePrivate(store, [known], options);
      return true;
    });
    return refs;
  };
}

/** For a command, which lists first. Where the host does not answer later, that listing stands. */
export function commandFetcher(store: NamedStore, entries: readonly Entry[], credentials?: Credentials): Fetcher {
  const startedAt = Date.now();
  const check: Check = async (_, __, ask) => {
    if (Date.now() - startedAt > FRESH_MS && (await ask()) === false) throw new DowseError("remote", UNCONFIRMED);
  };
  return checkedFetcher(store, entries, check, credentials);
}

/** For a schedule. What the host does not confirm when asked waits for a listing that begins after the fetch. */
export function scheduledFetcher(store: NamedStore, entries: readonly Entry[]): Fetcher {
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
    throw new DowseError("remote", UNCONFIRMED);
  });
}
