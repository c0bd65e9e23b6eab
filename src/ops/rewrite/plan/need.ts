import type { Pattern } from "../../../model/pattern.ts";
import type { RepositoryFilter } from "../../../model/repository-filter.ts";
import { allOf, anyOf } from "../../../model/repository-filter.ts";
import { planInAnyEncoding } from "../../../query/plan/planner.ts";
import { compileMatcher } from "../../../regex/matcher.ts";
import { needOfQuestion } from "../../match/need.ts";
import { needOfFilters } from "../../needs/queries.ts";
import { wholeWords } from "../edits/regex-editor.ts";
import type { Change, RewriteOptions } from "../types.ts";
import { fixedRecipe } from "./prepare.ts";
import { keyOfName } from "./rename.ts";
import { filtersOf } from "./scope.ts";

const needOfPattern = (pattern: Pattern): RepositoryFilter => ({
  kind: "plan",
  plan: planInAnyEncoding(compileMatcher(pattern)),
});

export async function needOfChange(
  change: Change,
  options: RewriteOptions,
  languages: () => ReadonlySet<string>,
): Promise<RepositoryFilter> {
  const filters = filtersOf(change, options);
  if (change.mode === "rename") {
    // The new name may be in use already, which can refuse the rename.
    const keys = [change.pattern, change.replacement].map(keyOfName);
    const words = keys.map((key): RepositoryFilter => ({ kind: "word", key, edits: 0 }));
    return allOf(needOfFilters(filters), anyOf(...words, needOfPattern(wholeWords([change.pattern]))));
  }
  const recipe = fixedRecipe(change, options.lang);
  if (recipe.kind === "structure") return needOfQuestion(recipe.question, filters, languages());
  return allOf(needOfFilters(filters), needOfPattern(recipe.pattern));
}
