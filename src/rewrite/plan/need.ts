import type { Need } from "../../model/need.ts";
import type { Pattern } from "../../model/pattern.ts";
import { planInAnyEncoding } from "../../query/plan/planner.ts";
import { allOf, anyOf } from "../../search/needs/places.ts";
import { needOfFilters } from "../../search/needs/queries.ts";
import { needOfQuestion } from "../../search/structural/need.ts";
import { compileMatcher } from "../../text/match/matcher.ts";
import { wholeWords } from "../edits/regex-editor.ts";
import type { Change, RewriteOptions } from "../types.ts";
import { fixedRecipe } from "./prepare.ts";
import { keyOfName } from "./rename.ts";
import { filtersOf } from "./scope.ts";

const needOfPattern = (pattern: Pattern): Need => ({ kind: "plan", plan: planInAnyEncoding(compileMatcher(pattern)) });

export async function needOfChange(
  change: Change,
  options: RewriteOptions,
  languages: () => ReadonlySet<string>,
): Promise<Need> {
  const filters = filtersOf(change, options);
  if (change.mode === "rename") {
    // The new name may be in use already, which can refuse the rename.
    const keys = [change.pattern, change.replacement].map(keyOfName);
    const words = keys.map((key): Need => ({ kind: "word", key, edits: 0 }));
    return allOf(needOfFilters(filters), anyOf(...words, needOfPattern(wholeWords([change.pattern]))));
  }
  const recipe = fixedRecipe(change, options.lang);
  if (recipe.kind === "structure") return needOfQuestion(recipe.question, filters, languages());
  return allOf(needOfFilters(filters), needOfPattern(recipe.pattern));
}
