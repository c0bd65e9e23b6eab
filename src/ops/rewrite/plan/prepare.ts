// From what a user asked to a recipe.

import { DowseError } from "../../../base/errors.ts";
import type { Pattern } from "../../../model/pattern.ts";
import type { LazyRepositoryFilter, RepositoryFilter } from "../../../model/repository-filter.ts";
import { allOf, anyOf } from "../../../model/repository-filter.ts";
import { checkQuestion } from "../../../syntax/structural/compile.ts";
import { loadRules } from "../../../syntax/structural/rules.ts";
import { repositoriesForMatch } from "../../match/find.ts";
import { checkedFilters, repositoriesWhere } from "../../scoping.ts";
import type { Recipe } from "../edits/recipe.ts";
import { checkedReplacement, wholeWords } from "../edits/regex-editor.ts";
import type { Change, RewriteOptions } from "../types.ts";
import type { Search } from "./candidates.ts";
import { lookupOfPattern } from "./candidates.ts";
import { checkName, lookupsOfRename, type Rename, renameRecipe } from "./rename.ts";
import { filtersOf } from "./scope.ts";

export interface Preparation {
  /** The repositories in which the recipe can find something. */
  readonly filter: LazyRepositoryFilter;
  /** Gives the recipe once a corpus is at hand. */
  recipeFor(search: Search): Recipe | Promise<Recipe>;
}

const refuse = (problem: string): never => {
  throw new DowseError("bad-argument", problem);
};

function fixedRecipe(change: Exclude<Change, Rename>, lang: string | undefined): Recipe {
  if (change.mode === "rules") {
    const rules = loadRules(change.rules, change.path ?? "rules").filter(({ fix }) => fix);
    if (rules.length === 0) refuse("none of the rules has a `fix`; `dowse match --rules` shows what they find");
    return { kind: "structure", question: { rules } };
  }
  const { mode, pattern: source, replacement } = change;
  if (mode === undefined || mode === "structural") {
    const question = { pattern: source, replacement, lang };
    checkQuestion(question);
    return { kind: "structure", question };
  }
  if (source === "") refuse("the pattern is empty, which would match everywhere");
  if (mode === "word") return { kind: "regex", pattern: wholeWords([source]), replacement: [replacement] };
  if (change.mode !== "regex")
    return refuse(`there is no mode named ${mode}; use structural, regex, word, rename or rules`);
  const { ignoreCase, multiline } = change;
  const pattern: Pattern = { sources: [source], crlf: true, multiline, case: ignoreCase ? "insensitive" : "sensitive" };
  return { kind: "regex", pattern, replacement: checkedReplacement(replacement, pattern) };
}

/** Refuses what makes no sense, before any tree is indexed for it. */
export function prepare(change: Change, options: RewriteOptions): Preparation {
  if (change.mode !== "rules" && (typeof change.pattern !== "string" || typeof change.replacement !== "string"))
    refuse("a change needs a pattern and a replacement, both strings");
  const filters = filtersOf(change, options);
  for (const text of [options.where, filters]) if (text?.trim()) checkedFilters(text);
  const narrowed = (filter: RepositoryFilter): RepositoryFilter => allOf(repositoriesWhere(filters), filter);
  if (change.mode !== "rename") {
    if (Object.entries(change).some(([key, value]) => value === true && (key === "everywhere" || key === "allowMerge")))
      refuse("everywhere and allowMerge go only with the mode rename");
    const recipe = fixedRecipe(change, options.lang);
    const filter: LazyRepositoryFilter = async (languages) =>
      narrowed(
        recipe.kind === "structure"
          ? await repositoriesForMatch(recipe.question, filters, languages())
          : lookupOfPattern(recipe.pattern),
      );
    return { filter, recipeFor: () => recipe };
  }
  for (const name of [change.pattern, change.replacement]) checkName(name);
  return {
    // The pattern finds the old name where a file has it in another encoding.
    filter: () => narrowed(anyOf(...lookupsOfRename(change), lookupOfPattern(wholeWords([change.pattern])))),
    recipeFor: (search) => renameRecipe(change, search),
  };
}
