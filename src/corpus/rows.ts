// What every operation asks about the rows of a corpus: their paths, their origins, and what is missing among them.
import type { Corpus } from "../model/corpus.ts";
import type { Omission, Origin } from "../model/page.ts";
import type { Commit, Ref, Repository, RepositoryTable } from "../model/repositories.ts";
import { type RepositoryFilter, repositoriesNamed } from "../model/repository-filter.ts";
import type { Scope } from "../model/store.ts";
import type { WalkOptions } from "../sources/options.ts";
import { indexOfPath, isBelowAny, isWithin, rangeOfPath } from "../text/paths.ts";
import { countIn, includes, isEmpty } from "./scopes.ts";

/** The path of the omission that stands for all repositories beyond a corpus's budget. */
export const CUT = ".";

/** A row's path from the root of its repository. */
export const pathInRepository = (corpus: Corpus, row: number): string =>
  corpus.snapshot.rows.paths[row].slice(corpus.repositoryOf(row).lead.length);

/** The first row in scope that has this path, or -1. */
export function rowAt({ snapshot, scope }: Corpus, path: string): number {
  const { paths } = snapshot.rows;
  for (let row = indexOfPath(paths, path); paths[row] === path; row++) if (includes(scope, row)) return row;
  return -1;
}

/** What the index lacks of a corpus's repositories, less files that are out of scope. */
export function omissionsOf(corpus: Corpus): Omission[] {
  const { snapshot, prefix, repositories, cut } = corpus;
  const { omissions, paths } = snapshot.rows;
  const beyondBudget = cut ? [{ path: CUT, reason: cut }] : [];
  if (omissions.length === 0) return beyondBudget;
  const tops = new Set(repositories.map(({ lead }) => lead.slice(0, -1)));
  const isLacked = ({ path }: Omission): boolean =>
    (tops.has("") || isBelowAny(path, tops)) && (indexOfPath(paths, path) < 0 || rowAt(corpus, path) >= 0);
  const shown = ({ path, reason }: Omission): Omission[] => {
    if (`${path}/`.startsWith(prefix)) return [{ path: path.slice(prefix.length) || ".", reason }];
    // Without git's answer, tracked files may be missing from any directory.
    return path === ".git" ? [{ path: ".", reason }] : [];
  };
  return [...beyondBudget, ...omissions.filter(isLacked).flatMap(shown)];
}

/** On its default branch, which `scope` has. */
export const filesOf = (repository: Repository, scope: Scope): number =>
  repository.elsewhere?.defaultRows ?? countIn(scope, repository);

/** How many rows share the index, as far as the reader may know: also those beside the directory, or held elsewhere. */
export function rowCountOf({ snapshot, everyRef, repositories }: Corpus): number {
  const beside = snapshot.rows.paths.length - (everyRef.end - everyRef.start);
  return repositories.reduce((sum, { elsewhere, start, end }) => sum + (elsewhere?.rows ?? end - start), beside);
}

/** Whether a corpus leaves out the rows of any repository, or of any below a path. */
export const isElsewhere = ({ repositories }: RepositoryTable, below = ""): boolean =>
  repositories.some(({ name, elsewhere }) => elsewhere && isWithin(name, below));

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

export const originOf = (table: RepositoryTable, row: number, path: string, line: number | undefined): Origin =>
  originAt(table.refsOf(row), table.lastCommitOf(row), (commit) => table.repositoryOf(row).linkTo(commit, path, line));

/** 1 for a fork or an archived repository, 2 for one that is both, and else 0. Hits in those come later. */
export const remotenessOf = ({ isFork, isArchived }: Repository): number => Number(isFork) + Number(isArchived);

/** Whether a repository has a file or directory at a path. */
type Holds = (path: string) => boolean;

/**
 * Answers show a path after its repository's name, and people and agents paste it back as they see it. This gives what
 * follows the name in a path or glob. Undefined if it does not start with the name, or if the repository itself has such a
 * path, as `requests/` has `requests/api.py`.
 */
function afterName(name: string, typed: string, holds: Holds): string | undefined {
  const text = typed.replace(/^\.?\//, "");
  if (!text.startsWith(`${name}/`)) return undefined;
  return holds(text.replace(/\/[^/]*[*?[{].*|\/$/s, "")) ? undefined : text.slice(name.length + 1);
}

/** For the repository whose rows' paths start with `lead`. */
export const holdsBelow =
  ({ snapshot }: Corpus, lead: string): Holds =>
  (path) =>
    !isEmpty(rangeOfPath(snapshot.rows.paths, lead + path));

/** The repository whose name a path starts with. */
export const repositoryOfPath = (path: string): RepositoryFilter =>
  repositoriesNamed((name) => isWithin(path.replace(/^\.?\//, ""), name));

/** For each repository whose name a path or glob starts with: what follows the name, and the rows to hold that against. */
export function shownReadings(corpus: Corpus, typed: string): { rest: string; rows: Scope }[] {
  const { scope, prefix, repositories, showsNames } = corpus;
  if (!showsNames || !typed.includes("/") || isEmpty(scope)) return [];
  return repositories.flatMap(({ name, lead, start, end }) => {
    const rest = afterName(name, typed, holdsBelow(corpus, lead + prefix));
    const rows = { ...scope, start: Math.max(start, scope.start), end: Math.min(end, scope.end) };
    return rest === undefined ? [] : { rest, rows };
  });
}

/** The options of a walk for one repository, with each glob that starts with its name anchored at its root instead. */
export function walkIn(name: string, options: WalkOptions, holds: Holds): WalkOptions {
  const globs = options.globs?.map((given) => {
    const sign = given.glob.startsWith("!") ? "!" : "";
    const rest = afterName(name, given.glob.slice(sign.length), holds);
    return rest === undefined ? given : { ...given, glob: `${sign}/${rest || "**"}` };
  });
  return globs?.some((glob, i) => glob !== options.globs?.[i]) ? { ...options, globs } : options;
}
