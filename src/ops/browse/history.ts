// What git knows of indexed files: blame, and the branch, last commit and link of each. A named repository's index has the
// latter. A directory's does not, as any commit would outdate it, so git is asked apart from the search, which must not wait.

import { DowseError } from "../../base/errors.ts";
import { pathFrom } from "../../base/platform.ts";
import { originAt, originOf } from "../../corpus/rows.ts";
import { webOfCheckout } from "../../corpus/sync/discovery.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import type { Origin } from "../../model/page.ts";
import type { BlameRange, Commit, HistorySource } from "../../model/repositories.ts";
import { repositoryAround } from "../../model/repository-filter.ts";
import { blameInCheckout, blameInClone, type LineBlame } from "../../sources/git/blame.ts";
import { headOf, lastCommitsOnDisk } from "../../sources/git/history.ts";
import { linkTo } from "../../sources/hosts/source.ts";
import { findWorkTree, type WorkTree } from "../../sources/work-tree.ts";
import { type Address, type LocatedFile, locateFile } from "./files.ts";

const MAX_LINES = 100_000;

async function blameLines(
  place: HistorySource,
  { ref, path }: LocatedFile,
  signal: AbortSignal | undefined,
): Promise<LineBlame[]> {
  if (place.kind === "clone") return ref ? blameInClone(place.path, ref.commit, path, { signal }) : [];
  const checkout = findWorkTree(place.path);
  return checkout ? blameInCheckout(checkout, pathFrom(checkout.root, `${place.path}/${path}`), { signal }) : [];
}

/** The commit that last changed each line of an indexed file. */
export async function blame(corpus: Corpus, address: Address) {
  const file = locateFile(corpus, address);
  const lineCount = corpus.snapshot.rows.lineCount(file.row);
  if (lineCount > MAX_LINES)
    throw new DowseError("too-large", `${file.path} has over ${MAX_LINES} lines; run git blame in a checkout`);
  // A checkout's file may have changed since it was indexed, and then has more lines or fewer.
  const lines = await blameLines(corpus.historyOf(file.repository), file, address.signal);
  const ranges: BlameRange[] = [];
  for (let start = 0, end = 1; end <= lineCount; end++) {
    if (end < lineCount && lines[end] === lines[start]) continue;
    ranges.push({ from: start + 1, to: end, commit: null, ...lines[start] });
    start = end;
  }
  return { ranges };
}

async function originsIn(
  checkout: WorkTree,
  paths: readonly string[],
  signal: AbortSignal | undefined,
): Promise<Origin[]> {
  const [head, web] = await Promise.all([
    headOf(checkout.gitDir, { signal }),
    webOfCheckout(checkout.root, { signal }),
  ]);
  if (!head) return [];
  const commits = await lastCommitsOnDisk(checkout, head.commit, paths, { signal }).catch((error: unknown) => {
    // The branch is worth telling even where git cannot read the history.
    if (error instanceof DowseError) return new Map<string, Commit>();
    throw error;
  });
  return paths.map((path) =>
    originAt([head], commits.get(path), (commit) => web && linkTo(web.webUrl, web.kind, commit, path)),
  );
}

type OriginsQuestion = CallOptions & { readonly repo: string; readonly path: readonly string[] };

async function originsOf(corpus: Corpus, question: OriginsQuestion): Promise<(Origin & { path: string })[]> {
  const { repo, path: given, signal } = question;
  const files = given.map((path) => locateFile(corpus, { repo, path }));
  const [{ repository }] = files;
  const dir = repository.directory;
  if (dir === undefined) return files.map(({ row, path }) => ({ path, ...originOf(corpus, row, path, undefined) }));
  const checkout = findWorkTree(dir);
  const inCheckout = ({ root }: WorkTree): string[] => given.map((path) => pathFrom(root, `${dir}/${path}`));
  const origins = checkout ? await originsIn(checkout, inCheckout(checkout), signal) : [];
  return given.map((path, i) => ({ path, ...origins[i] }));
}

export const prepareOrigins = (question: OriginsQuestion) => ({
  filter: () => repositoryAround(question.repo),
  run: async (corpus: Corpus) => ({ origins: await originsOf(corpus, question) }),
});
