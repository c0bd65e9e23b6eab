import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Ref } from "../../model/repositories.ts";
import { type FetchOptions, fetchRemote } from "../../sources/git/clone.ts";
import type { Credentials } from "../../sources/git/url.ts";
import { credentialsFor } from "../../sources/hosts/credentials.ts";
import type { RepositoryRecord } from "./catalog.ts";
import { type Entry, keyOf, sourceOf } from "./entries.ts";
import { DEFAULT_TIMEOUT_MS, type RepositorySyncOptions } from "./sync.ts";

/** A remote that has sent nothing for so long is no longer waited for. */
export const STALL_MS = 2000;

export type Fetcher = (
  repository: RepositoryRecord,
  gitDir: string,
  options: RepositorySyncOptions & Pick<FetchOptions, "unless">,
) => Promise<readonly Ref[]>;

const originOf = (url: string): string | undefined => (URL.canParse(url) ? new URL(url).origin : undefined);

/** Git writes what it receives to a temporary pack. */
function bytesReceived(gitDir: string): number {
  const folder = join(gitDir, "objects", "pack");
  try {
    const packs = readdirSync(folder).filter((name) => name.startsWith("tmp_pack"));
    return packs.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  } catch {
    // The clone is not made yet, or the pack was just finished.
    return 0;
  }
}

/** Fetches the repositories of these entries, with the branches that each chooses. `given` was typed with an entry's URL. */
export function fetcherFor(list: readonly Entry[], given?: Credentials): Fetcher {
  const entries = new Map(list.map((entry) => [keyOf(entry), entry]));
  return async ({ entry: key, location }, gitDir, options) => {
    const { env = process.env, signal, timeoutMs = DEFAULT_TIMEOUT_MS, unless, onStall } = options;
    const entry = entries.get(key);
    // A host may name another origin for its clones, which must not be given what was typed for the host.
    const typed = entry && originOf(location) === originOf(sourceOf(entry)) ? given : undefined;
    const credentials = typed ?? credentialsFor(location, env);
    const { branches, tags } = entry ?? {};
    let received = 0;
    const watch = setInterval(() => {
      const last = received;
      received = bytesReceived(gitDir);
      if (received === last) onStall?.();
    }, STALL_MS);
    const fetching = fetchRemote(gitDir, location, { branches, tags, credentials, env, signal, timeoutMs, unless });
    const fetched = await fetching.finally(() => clearInterval(watch));
    // Where the remote has no default branch, the first that was chosen stands in for it.
    return fetched.map((ref, i) => ({ ...ref, isDefault: i === 0 }));
  };
}
