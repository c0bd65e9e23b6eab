import type { Origin } from "../model/page.ts";
import type { Commit, NamedRows, Ref } from "../model/repositories.ts";

/** A row's path within its repository. */
export const pathWithin = (named: NamedRows, paths: readonly string[], row: number): string =>
  paths[row].slice(named.repositoryOf(row).name.length + 1);

/** The organization in a repository's name: `acme` for `acme/api`. */
export function organizationOf(repository: string): string {
  return repository.slice(0, Math.max(0, repository.lastIndexOf("/")));
}

export const shownCommit = (commit: Commit) => ({ ...commit, date: new Date(commit.date).toISOString() });

/** A file without a last commit is not as any commit has it, so nothing can link to it. One without an id is not known. */
export function originAt(
  refs: readonly Ref[],
  last: Commit | undefined,
  linkAt: (commit: string) => string | undefined,
): Origin {
  if (refs.length === 0) return {};
  const branches = refs.map(({ name }) => name);
  if (!last) return { branches };
  const { commit } = refs[0];
  const url = linkAt(commit);
  return { branches, commit, ...(url && { url }), ...(last.id && { lastCommit: shownCommit(last) }) };
}

export const originOf = (named: NamedRows, row: number, path: string, line: number | undefined): Origin =>
  originAt(named.refsOf(row), named.lastCommitOf(row), (commit) => named.repositoryOf(row).linkTo(commit, path, line));

/** How many of these hold for a row's repository: it is a fork, and it is archived. */
export function remotenessOf(named: NamedRows | undefined, row: number): number {
  const repository = named?.repositoryOf(row);
  return repository ? Number(repository.isFork) + Number(repository.isArchived) : 0;
}
