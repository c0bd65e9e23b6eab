import type { Need } from "../../model/need.ts";
import type { Question } from "../../syntax/structural/types.ts";
import { allOf, anyOf } from "../needs/places.ts";
import { needOfFilters } from "../needs/queries.ts";
import { rulesByLanguage, surest } from "./languages.ts";
import { planOfRules } from "./plan.ts";

/** `languages` are those of all files that the caller may see. */
export async function needOfQuestion(
  question: Question,
  filters: string | undefined,
  languages: Iterable<string>,
): Promise<Need> {
  const all = await rulesByLanguage(question, languages, true);
  // Filters may leave only the languages in which the pattern is doubtful.
  const byLanguage = filters?.trim() ? all : surest(all);
  // A header counts as C, whatever it holds.
  const needs = Array.from(byLanguage, ([language, rules]) =>
    allOf(
      { kind: "language", anyOf: new Set(language === "C++" ? [language, "C"] : [language]) },
      { kind: "plan", plan: planOfRules(rules) },
    ),
  );
  return allOf(needOfFilters(filters), anyOf(...needs));
}
