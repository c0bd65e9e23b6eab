import type { Hit } from "../../model/page.ts";
import type { NamedRows } from "../../model/repositories.ts";

/** A row's path within its repository. */
export const pathWithin = (named: NamedRows, paths: readonly string[], row: number): string =>
  paths[row].slice(named.repositoryOf(row).name.length + 1);

/** Where a file of a named repository comes from, as far as that is known. */
export function originOf(
  named: NamedRows,
  row: number,
  path: string,
  line: number | undefined,
): Pick<Hit, "branches" | "commit" | "url" | "lastCommit"> {
  const refs = named.refsOf(row);
  if (refs.length === 0) return {};
  const branches = refs.map(({ name }) => name);
  const last = named.lastCommitOf(row);
  if (!last) return { branches };
  const { commit } = refs[0];
  const url = named.repositoryOf(row).linkTo(commit, path, line);
  return { branches, commit, ...(url && { url }), lastCommit: { ...last, date: new Date(last.date).toISOString() } };
}

/** How many of these hold for a row's repository: it is a fork, and it is archived. */
export function remotenessOf(named: NamedRows | undefined, row: number): number {
  const repository = named?.repositoryOf(row);
  return repository ? Number(repository.isFork) + Number(repository.isArchived) : 0;
}
