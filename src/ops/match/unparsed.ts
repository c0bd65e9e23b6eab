// Which files may hold what a question seeks in code that no grammar reads.
import type { Plan } from "../../model/plan.ts";
import { or } from "../../query/plan/algebra.ts";
import { parsedLanguageNamed } from "../../syntax/structural/languages.ts";
import { withLiteralSuperglobals } from "../../syntax/structural/superglobals.ts";
import { hasWords, needsOfTrace, traceOf } from "../../syntax/structural/traces.ts";
import type { Question } from "../../syntax/structural/types.ts";
import { isHost, mayHoldUnparsed, type Sought } from "../../syntax/structural/unparsed.ts";
import type { RulesByLanguage } from "./languages.ts";
import { planOfNeeds } from "./plan.ts";
import type { Confined } from "./rule-paths.ts";

interface Lead extends Sought, Confined {
  readonly plan: Plan;
  readonly hasWords: boolean;
}

export type LeadsByLanguage = ReadonlyMap<string | null, readonly Lead[]>;

function soughtBy(question: Question, byLanguage: RulesByLanguage): (Sought & Confined)[] {
  if ("pattern" in question) {
    const { pattern, lang } = question;
    return [{ pattern: withLiteralSuperglobals(pattern), language: lang && parsedLanguageNamed(lang) }];
  }
  return [...byLanguage].flatMap(([language, rules]) =>
    rules.flatMap(({ reach, files, ignores }) =>
      reach.patterns.map((pattern) => ({ pattern, language, files, ignores })),
    ),
  );
}

/** What to look for in the files of each language. Operators are in all code, so a pattern without words leads only to hosts. */
export function leadsOf(
  question: Question,
  byLanguage: RulesByLanguage,
  languages: Iterable<string | null>,
): LeadsByLanguage {
  const all = soughtBy(question, byLanguage).flatMap((sought) => {
    const trace = traceOf(sought.pattern);
    return trace ? { ...sought, plan: planOfNeeds(needsOfTrace(trace)), hasWords: hasWords(trace) } : [];
  });
  const leadsIn = (language: string | null): Lead[] => {
    const hasGuests = isHost(language);
    if (byLanguage.get(language ?? "")?.length && !hasGuests) return [];
    return all.filter((lead) => (lead.hasWords || hasGuests) && mayHoldUnparsed(language, lead.language));
  };
  return new Map(Array.from(languages, (language) => [language, leadsIn(language)]));
}

export const planOfLeads = (leads: readonly Lead[]): Plan => or([...new Set(leads)].map(({ plan }) => plan));
