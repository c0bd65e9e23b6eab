// The needs of questions that name a path, or a regex and where to look for it.
import { repositoryOfPath } from "../../corpus/shown-paths.ts";
import type { Pattern } from "../../model/pattern.ts";
import {
  ANY_REPOSITORY,
  allOf,
  anyOf,
  type RepositoryFilter,
  repositoriesNamed,
} from "../../model/repository-filter.ts";
import { planOf } from "../../query/plan/planner.ts";
import { compileMatcher } from "../../regex/matcher.ts";
import { isWithin } from "../../text/paths.ts";

const needOfPattern = (pattern: Pattern): RepositoryFilter => ({ kind: "plan", plan: planOf(compileMatcher(pattern)) });

export const needOfText = (text: string): RepositoryFilter =>
  needOfPattern({ sources: [text], fixedStrings: true, case: "insensitive" });

export const needOfPath = repositoryOfPath;

/** Each path is empty, an organization, a repository or a path in one. Without a pattern, every file counts. */
export function needOfGrep(paths: readonly string[], pattern: Pattern | undefined): RepositoryFilter {
  const below = repositoriesNamed((name) => paths.some((path) => isWithin(name, path)));
  // Whether a path exists is told even if nothing in it matches.
  return anyOf(...paths.map(needOfPath), allOf(below, pattern ? needOfPattern(pattern) : ANY_REPOSITORY));
}
