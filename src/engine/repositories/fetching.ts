import type { Ref } from "../../model/repositories.ts";
import { type FetchOptions, fetchRemote } from "../../sources/git/clone.ts";
import { credentialsFor } from "../../sources/hosts/credentials.ts";
import type { Described } from "./catalog.ts";
import { keyOf, sourceOf } from "./entries.ts";
import type { Selection } from "./survey.ts";
import type { SyncOptions } from "./sync.ts";

export type Fetcher = (
  repository: Described,
  gitDir: string,
  options: SyncOptions & Pick<FetchOptions, "unless">,
) => Promise<readonly Ref[]>;

const originOf = (url: string): string | undefined => (URL.canParse(url) ? new URL(url).origin : undefined);

/** Fetches the repositories of the asked entries, with the branches that each entry chooses. */
export function fetcherFor({ asked, credentials: given }: Selection): Fetcher {
  const entries = new Map(asked.map((entry) => [keyOf(entry), entry]));
  return async ({ entry: key, location }, gitDir, { env = process.env, signal, timeoutMs, unless }) => {
    const entry = entries.get(key);
    // A host may name another origin for its clones, which must not be given what was typed for the host.
    const typed = entry && originOf(location) === originOf(sourceOf(entry)) ? given : undefined;
    const credentials = typed ?? credentialsFor(location, env);
    const { branches, tags } = entry ?? {};
    const fetched = await fetchRemote(gitDir, location, {
      branches,
      tags,
      credentials,
      env,
      signal,
      timeoutMs,
      unless,
    });
    // Where the remote has no default branch, the first that was chosen stands in for it.
    return fetched.map((ref, i) => ({ ...ref, isDefault: i === 0 }));
  };
}
