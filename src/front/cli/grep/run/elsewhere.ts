// Whether grep's filters leave any file in the repositories that a cluster passed over for lack of the pattern's words.

import { onBranches } from "../../../../corpus/branches.ts";
import { ANY_REPOSITORY, anyOf, type RepositoryFilter } from "../../../../model/repository-filter.ts";
import { type RowFilters, selectRows } from "../../../../ops/grep/selection.ts";
import { pathsMatching } from "../../../../ops/search/paths/filters.ts";
import { listTypes } from "../../../../sources/rules/file-types.ts";
import type { GrepTargets } from "./roots.ts";

/** Only an error message depends on the answer, so it fetches the files of at most this many. */
const MOST_REPOSITORIES = 16;

/** A file must match one of these, if there are any. */
function selectingGlobs({ globs = [], types = [] }: RowFilters): string[] {
  const selecting = globs.map(({ glob }) => glob).filter((glob) => !glob.startsWith("!"));
  if (selecting.length > 0) return selecting;
  const selected = new Set(types.filter(({ kind }) => kind === "select").map(({ value }) => value));
  return listTypes(types).flatMap(({ name, globs }) => (selected.has(name) || selected.has("all") ? globs : []));
}

/** One with a slash may start with a repository's name, and a blank or a comment selects nothing. */
const repositoriesForGlob = (text: string): RepositoryFilter =>
  /^[^/\s#]+$/.test(text) ? pathsMatching({ form: "glob", text }) : ANY_REPOSITORY;

/** False only if it is certain that there is none. */
export async function mayHaveFiles({ dowse, io }: GrepTargets, filters: RowFilters): Promise<boolean> {
  if (!filters.globs?.length && !filters.types?.length) return true;
  const globs = selectingGlobs(filters);
  const of = globs.length > 0 ? [anyOf(...globs.map(repositoriesForGlob))] : [];
  const repositoryFilter = (): RepositoryFilter => ({ kind: "and", of, most: MOST_REPOSITORIES + 1 });
  return dowse.coverAll({ signal: io.signal, repositoryFilter }, async (corpus) => {
    const held = corpus.repositories.filter(({ elsewhere }) => !elsewhere);
    const isPartial = corpus.cut !== undefined || held.length > MOST_REPOSITORIES;
    return isPartial || selectRows(onBranches(corpus, filters), "", filters).hasRows();
  });
}
