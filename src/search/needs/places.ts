// The needs of questions that name a path, or a regex and where to look for it.

import { ANY_REPOSITORY, type Need } from "../../model/need.ts";
import type { Pattern } from "../../model/pattern.ts";
import { planOf } from "../../query/plan/planner.ts";
import { compileMatcher } from "../../text/match/matcher.ts";
import { isWithin } from "../../text/paths.ts";

export const allOf = (...of: Need[]): Need => ({ kind: "and", of });
export const anyOf = (...of: Need[]): Need => ({ kind: "or", of });

export const repositoriesNamed = (isMeant: (name: string) => boolean): Need => ({
  kind: "repositories",
  choose: (all) => all.filter(({ name }) => isMeant(name)),
});

const needOfPattern = (pattern: Pattern): Need => ({ kind: "plan", plan: planOf(compileMatcher(pattern)) });

export const needOfText = (text: string): Need =>
  needOfPattern({ sources: [text], fixedStrings: true, case: "insensitive" });

/** The repository that a path starts with. */
export const needOfPath = (path: string): Need =>
  repositoriesNamed((name) => isWithin(path.replace(/^\.?\//, ""), name));

/** Each path is empty, an organization, a repository or a path in one. Without a pattern, every file counts. */
export function needOfGrep(paths: readonly string[], pattern: Pattern | undefined): Need {
  const below = repositoriesNamed((name) => paths.some((path) => isWithin(name, path)));
  // Whether a path exists is told even if nothing in it matches.
  return anyOf(...paths.map(needOfPath), allOf(below, pattern ? needOfPattern(pattern) : ANY_REPOSITORY));
}
