// A repository is fetched by its URL, but who may read it follows from its id and its visibility at the last listing. Since
// then it may have been made private, or another may have taken its name. So new commits are published only on the host's word.
import { DowseError } from "../../model/errors.ts";
import type { Ref } from "../../model/repositories.ts";
import type { CallOptions } from "../../model/view.ts";
import { lookUpRepository } from "../../sources/hosts/list.ts";
import { byId, type Known } from "../repositories/catalog.ts";
import { hostedIdOf } from "../repositories/discovery.ts";
import { type Entry, keyOf } from "../repositories/entries.ts";
import { type Fetcher, STALL_MS } from "../repositories/fetching.ts";
import { readSources, requestListings } from "../repositories/source-states.ts";
import type { NamedStore } from "../repositories/store.ts";
import type { SyncOptions } from "../repositories/sync.ts";

export const UNCONFIRMED =
  "its new commits wait for a listing, as its host has not confirmed that it is the same repository with the same visibility";

/** Takes these from the public at once, as a listing may be slow or rate-limited. */
export async function makePrivate(
  store: NamedStore,
  repositories: readonly Known[],
  options: CallOptions,
): Promise<void> {
  const ids = new Set(repositories.map(({ id }) => id));
  const revised = (known: Known): Known => (ids.has(known.id) ? { ...known, isPublic: false } : known);
  await store.revise(async (all) => ({ catalog: byId(all.map(revised)) }), options);
}

const commitsOf = (refs: readonly Ref[] = []): string => refs.map(({ commit }) => commit).join();

/** The host's word is a webhook's payload, its answer about that one repository, or a listing that began after the fetch. */
export class FetchGuard {
  /** The commits that wait for a listing, and when they were fetched, by their repository's id. */
  readonly #waiting = new Map<string, { readonly commits: string; readonly at: number }>();

  /** Makes a fetch fail if what it brought is not confirmed. */
  around(fetch: Fetcher, store: NamedStore, entries: readonly Entry[]): Fetcher {
    const byKey = new Map(entries.map((entry) => [keyOf(entry), entry]));
    return async (known, gitDir, options) => {
      const refs = await fetch(known, gitDir, options);
      const [entry, commits] = [byKey.get(known.entry), commitsOf(refs)];
      // A first fetch follows the listing that found the repository.
      const isFirst = !known.syncedAt && !known.problem;
      if (entry && !options.isUrgent && !isFirst && commits !== commitsOf(known.refs))
        await this.#confirm(store, entry, known, commits, options);
      this.#waiting.delete(known.id);
      return refs;
    };
  }

  async #confirm(store: NamedStore, entry: Entry, known: Known, commits: string, options: SyncOptions): Promise<void> {
    if (!("owner" in entry)) return;
    const [fetchedAt, waiting] = [Date.now(), this.#waiting.get(known.id)];
    const { startedAt = 0, failure } = (await readSources(store.documents))[known.entry] ?? {};
    if (waiting?.commits === commits && !failure && startedAt >= waiting.at) return;

    // A push to this repository waits meanwhile, so the host gets little time.
    const deadline = AbortSignal.timeout(STALL_MS);
    const asking = { env: options.env ?? process.env, signal: deadline };
    const found = await lookUpRepository(entry, known.ownName ?? "", asking).catch((error: unknown) => {
      if (!(error instanceof DowseError || deadline.aborted)) throw error;
    });
    if (found && hostedIdOf(entry, found.id) === known.id) {
      if (found.private && known.isPublic) await makePrivate(store, [known], options);
      return;
    }
    if (waiting?.commits !== commits) this.#waiting.set(known.id, { commits, at: fetchedAt });
    // A listing that has failed is tried again soon anyway.
    if (!failure) await requestListings(store.documents, [known.entry]);
    throw new DowseError("remote", UNCONFIRMED);
  }
}
