// Directories as repositories. They have no refs, no commits and no code host.

import { basename, join } from "node:path";
import type { Corpus, HeldCorpus } from "../../model/corpus.ts";
import type { Ref, Repository } from "../../model/repositories.ts";
import { FileKind, type Scope, type Snapshot } from "../../model/store.ts";
import { LiveListing } from "../../sources/live-listing.ts";
import { rangeOfPath } from "../../text/paths.ts";
import { spanningLines } from "../line-sets.ts";

const NO_REFS: readonly Ref[] = [];

export function directoryRepository(name: string, directory: string, lead: string, { start, end }: Scope): Repository {
  const unhosted = { isFork: false, isArchived: false, refs: NO_REFS, url: undefined, linkTo: () => undefined };
  return { id: `directory:${directory}`, name, directory, lead, start, end, ...unhosted };
}

/** The parts of a corpus that are the same for one directory and for several. */
export const WITHOUT_HISTORY = {
  refsOf: () => NO_REFS,
  lastCommitOf: () => undefined,
  historyOf: ({ directory = "" }) => ({ kind: "directory", path: directory }),
  syncStatus: async () => undefined,
} satisfies Partial<Corpus>;

/** The corpus of the directory `under` in the tree at `root`, whose rows `index` has. */
export function directoryCorpus<Index extends Pick<Corpus, "snapshot" | "listing" | "outlines">>(
  index: Index,
  root: string,
  under: string,
): Index & Corpus {
  const scope = rangeOfPath(index.listing.paths, under);
  const repository = directoryRepository(basename(root) || root, join(root, under), "", scope);
  return {
    ...index,
    ...WITHOUT_HISTORY,
    root,
    prefix: under && `${under}/`,
    showsNames: false,
    scope,
    everyRef: scope,
    repositories: [repository],
    repositoryOf: () => repository,
  };
}

/** A directory's files before any is indexed: every row is omitted, so only `grep` can search them, on disk. */
export async function unindexedCorpus(root: string): Promise<HeldCorpus> {
  const listing = await new LiveListing(root, undefined).current();
  const { paths, omissions } = listing;
  const kinds = new Uint8Array(paths.length).fill(FileKind.omitted);
  const snapshot: Snapshot = {
    rows: { paths, kinds, omissions, size: () => 0, lineCount: () => 0 },
    words: async () => [],
    completions: async () => [],
    candidates: async () => spanningLines([]),
    async *read() {},
  };
  return directoryCorpus(
    { snapshot, listing, outlines: async () => ({ snapshot, pending: undefined }), release() {} },
    root,
    "",
  );
}
