// Where files come from. A named repository's index knows that. A directory's does not, as any commit or checkout would
// outdate it, so git is asked: apart from the search, which must not wait for history.

import { DowseError } from "../../base/errors.ts";
import { pathFrom } from "../../base/platform.ts";
import { webOfCheckout } from "../../corpus/repositories/discovery.ts";
import { originAt, originOf } from "../../corpus/rows.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Origin } from "../../model/page.ts";
import type { Commit } from "../../model/repositories.ts";
import { type Checkout, checkoutAround, lastCommitsOnDisk } from "../../sources/git/checkout.ts";
import { headOf } from "../../sources/git/history.ts";
import { linkTo } from "../../sources/hosts/links.ts";
import { locateFile } from "./addresses.ts";

async function originsIn(checkout: Checkout, paths: readonly string[], signal: AbortSignal): Promise<Origin[]> {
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

export async function originsOf(
  corpus: Corpus,
  { repo, path: given }: { readonly repo: string; readonly path: readonly string[] },
  signal: AbortSignal,
): Promise<{ origins: (Origin & { path: string })[] }> {
  const files = given.map((path) => locateFile(corpus, { repo, path }));
  const [{ repository }] = files;
  const dir = repository.directory;
  if (dir === undefined)
    return { origins: files.map(({ row, path }) => ({ path, ...originOf(corpus, row, path, undefined) })) };
  const checkout = checkoutAround(dir);
  const inCheckout = ({ root }: Checkout): string[] => given.map((path) => pathFrom(root, `${dir}/${path}`));
  const origins = checkout ? await originsIn(checkout, inCheckout(checkout), signal) : [];
  return { origins: given.map((path, i) => ({ path, ...origins[i] })) };
}
