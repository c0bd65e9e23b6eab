import type { RepositoryFilter } from "../../model/repository-filter.ts";
import { allOf, anyOf } from "../../model/repository-filter.ts";
import type { Question } from "../../syntax/structural/types.ts";
import { rulesByLanguage, surest } from "./languages.ts";
import { planOfRules } from "./plan.ts";
import { leadsOf, planOfLeads } from "./unparsed.ts";

/** `languages` are those of all files that the caller may see. */
export async function needOfQuestion(
  question: Question,
  filters: string | undefined,
  languages: Iterable<string>,
): Promise<RepositoryFilter> {
  const present = [...languages];
  const all = await rulesByLanguage(question, present, true);
  // Filters may leave only the languages in which the pattern is doubtful.
  const byLanguage = filters?.trim() ? all : surest(all);
  // A header counts as C, whatever it holds.
  const needs = Array.from(byLanguage, ([language, rules]) =>
    allOf(
      { kind: "language", anyOf: new Set(language === "C++" ? [language, "C"] : [language]) },
      { kind: "plan", plan: planOfRules(rules) },
    ),
  );
  const leads = leadsOf(question, surest(all), [...present, null]);
  const hosts = present.filter((language) => leads.get(language)?.length);
  const inHosts = planOfLeads(hosts.flatMap((language) => leads.get(language) ?? []));
  needs.push(allOf({ kind: "language", anyOf: new Set(hosts) }, { kind: "plan", plan: inHosts }));
  // Any repository may have a script whose name gives no language.
  needs.push({ kind: "plan", plan: planOfLeads(leads.get(null) ?? []) });
  return anyOf(...needs);
}
