import type { Plan } from "./plan.ts";
import type { Repository } from "./repositories.ts";

/**
 * What a repository must have to count for a question. A store that cannot hold the rows of all repositories leaves out
 * those that lack it, so a filter may pass too many and never too few. Each operation derives its filter from what it looks
 * up in the index. An `and` of nothing holds for all.
 */
export type RepositoryFilter =
  /** With `most`, an `and` at the root asks for a sample: any `most` of the repositories that pass. */
  | { readonly kind: "and" | "or"; readonly of: readonly RepositoryFilter[]; readonly most?: number }
  /** Its parts may lie anywhere in the repository's text or paths. */
  | { readonly kind: "plan"; readonly plan: Plan; readonly inPaths?: boolean }
  /** A word of its text or paths whose key holds this one. */
  | { readonly kind: "part"; readonly key: string }
  | NearWord
  | { readonly kind: "language"; readonly anyOf: ReadonlySet<string> }
  | { readonly kind: "repositories"; choose(all: readonly Repository[]): readonly Repository[] };

/** A word of text, paths or definitions whose key is within some edits of this one, or starts so. */
export interface NearWord {
  readonly kind: "word";
  readonly key: string;
  readonly edits: number;
  readonly isPrefix?: boolean;
}

export const ANY_REPOSITORY: RepositoryFilter = { kind: "and", of: [] };
/** For a question about the list of repositories alone. */
export const NO_ROWS: RepositoryFilter = { kind: "or", of: [] };

export const allOf = (...of: RepositoryFilter[]): RepositoryFilter => ({ kind: "and", of });

/** Whether each repository that passes one filter surely passes another. */
function implies(narrow: RepositoryFilter, wide: RepositoryFilter): boolean {
  if (wide.kind === "plan") return narrow.kind === "plan" && narrow.plan === wide.plan && !wide.inPaths;
  const isExact = narrow.kind === "part" || (narrow.kind === "word" && narrow.edits === 0);
  return wide.kind === "part" && isExact && narrow.key.includes(wide.key);
}

/** Each alternative may cost a request, so one that another covers is dropped. */
export function anyOf(...filters: RepositoryFilter[]): RepositoryFilter {
  let of: RepositoryFilter[] = [];
  for (const filter of filters.flatMap((one) => (one.kind === "or" ? one.of : one))) {
    if (!of.some((kept) => implies(filter, kept))) of = [...of.filter((kept) => !implies(kept, filter)), filter];
  }
  return of.length === 1 ? of[0] : { kind: "or", of };
}

export const repositoriesNamed = (isMeant: (name: string) => boolean): RepositoryFilter => ({
  kind: "repositories",
  choose: (all) => all.filter(({ name }) => isMeant(name)),
});

/** Only a store that chooses among repositories calls it. `languages` gives those of all files that the reader may see. */
export type LazyRepositoryFilter = (
  languages: () => ReadonlySet<string>,
) => RepositoryFilter | Promise<RepositoryFilter>;

/** The repository that a path as answers show it lies in. If there is only one, the path need not name it. */
export const repositoryAround = (path: string): RepositoryFilter => ({
  kind: "repositories",
  choose: (all) => (all.length === 1 ? all : all.filter(({ name }) => `${path}/`.startsWith(`${name}/`))),
});
