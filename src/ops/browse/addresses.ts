// From a repository's name, a ref and a path to rows. A path is only ever looked up among the rows, never on disk.

import { DowseError } from "../../base/errors.ts";
import { fullNameOf, HEAD } from "../../corpus/branches.ts";
import { includes } from "../../corpus/scopes.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Ref, Repository } from "../../model/repositories.ts";
import { rangeOfPath } from "../../text/paths.ts";

export interface Address {
  readonly repo: string;
  readonly path?: string;
  /** A branch, a tag or the commit of one. Default: the default branch. */
  readonly ref?: string;
}

/** A repository at one of its refs. */
export interface Revision {
  readonly repository: Repository;
  /** None where there are no branches. */
  readonly ref: Ref | undefined;
  holds(row: number): boolean;
}

export interface LocatedFile extends Revision {
  readonly path: string;
  readonly row: number;
  /** The rows of its path in all refs. */
  readonly versions: readonly number[];
}

export function revisionOf(corpus: Corpus, { repo, ref: given }: Address): Revision {
  const wanted = given === HEAD ? undefined : given;
  const repository = corpus.repositories.find(({ name }) => name === repo);
  if (!repository) throw new DowseError("not-found", `no repository is named ${repo}; see the list of repositories`);
  const { refs } = repository;
  const ref = wanted
    ? (refs.find(({ name }) => name === wanted) ??
      refs.find((one) => one.commit === wanted || [wanted, `refs/${wanted}`].includes(fullNameOf(one))))
    : refs[0];
  if (wanted && !ref)
    throw new DowseError("not-found", `${repo} has no indexed branch or tag ${wanted}; try its default branch`);

  const holds = (row: number): boolean => includes(corpus.everyRef, row) && (!ref || corpus.refsOf(row).includes(ref));
  return { repository, ref, holds };
}

export function locateFile(corpus: Corpus, address: Address): LocatedFile {
  const revision = revisionOf(corpus, address);
  const { path = "" } = address;
  const { paths } = corpus.snapshot.rows;
  const whole = revision.repository.lead + corpus.prefix + path;
  const versions: number[] = [];
  for (let row = rangeOfPath(paths, whole).start; paths[row] === whole; row++) versions.push(row);
  const row = versions.find(revision.holds);
  if (row === undefined)
    throw new DowseError("not-found", `${address.repo} has no indexed file ${path}; search for its name`);
  return { ...revision, path, row, versions };
}
