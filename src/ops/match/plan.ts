// Plans a structural question: the languages in which it is asked, and the words that a file must hold to be worth reading.

import { DowseError } from "../../base/errors.ts";
import type { Plan } from "../../model/plan.ts";
import { ALL, and, or } from "../../query/planner.ts";
import {
  type CompiledRule,
  concerns,
  parsesCleanly,
  rulesFor,
  withLiteralSuperglobals,
} from "../../syntax/structural/compile/compile.ts";
import type { RequiredLiteral, RequiredText } from "../../syntax/structural/compile/required-text.ts";
import { parsedLanguageNamed } from "../../syntax/structural/languages.ts";
import { hasWords, requiredTextOf, tokenPatternOf } from "../../syntax/structural/run/token-pattern.ts";
import { isHost, mayHoldUnparsed, type SoughtPattern } from "../../syntax/structural/run/unparsed.ts";
import type { StructuralQuestion } from "../../syntax/structural/types.ts";
import type { RulePaths } from "./paths.ts";

export type RulesByLanguage = ReadonlyMap<string, CompiledRule[]>;

export function unparsable(question: StructuralQuestion, languages: Iterable<string>): DowseError {
  const names = [...languages].sort().join(", ");
  const advice = "write one whole expression, statement or declaration, with $A for a node and $$$A for several";
  const naming = { command: "or name its language with --lang", program: "or name its language in lang" };
  const remedy = "lang" in question && question.lang ? undefined : naming;
  return new DowseError("bad-query", `the pattern does not parse as ${names}; ${advice}`, { remedy });
}

/**
 * The rules for each of these languages that the question concerns. Those that it names are checked even if no file has them.
 * With `hasHeader`, a file of C may be one of C++.
 */
export async function rulesByLanguage(
  question: StructuralQuestion,
  languages: Iterable<string | null>,
  hasHeader: boolean,
): Promise<RulesByLanguage> {
  const present = new Set(languages);
  // Otherwise C's rules find the headers that may match, and a tree of C alone never loads the grammar of C++.
  if (hasHeader && present.has("C") && !parsesCleanly(await rulesFor(question, "C"))) present.add("C++");
  if ("rules" in question) for (const rule of question.rules) present.add(rule.language);
  else if (question.lang !== undefined) present.add(parsedLanguageNamed(question.lang));
  const byLanguage = new Map<string, CompiledRule[]>();
  for (const name of present) if (concerns(question, name)) byLanguage.set(name, await rulesFor(question, name));
  if (byLanguage.size > 0 && [...byLanguage.values()].flat().length === 0)
    throw unparsable(question, byLanguage.keys());
  return byLanguage;
}

/** Without the languages in which the pattern is doubtful, unless it is in all. */
export function withoutDoubtful(byLanguage: RulesByLanguage): RulesByLanguage {
  if ([...byLanguage.values()].flat().every(({ isDoubtful }) => isDoubtful)) return byLanguage;
  return new Map([...byLanguage].filter(([, rules]) => parsesCleanly(rules)));
}

/** Nearly every file holds a shorter fragment. */
const MIN_FRAGMENT = 3;

function planOfLiteral({ bytes, isWhole }: RequiredLiteral): Plan {
  const words = (bytes.match(/\w+/g) ?? []).filter((word) => isWhole || word.length >= MIN_FRAGMENT);
  return and(
    words.map((word) => ({
      kind: "fragment",
      chars: Array.from(Buffer.from(word), (char) => [char, char]),
      startsWord: isWhole,
      endsWord: isWhole,
    })),
  );
}

function planOfRequiredText(required: RequiredText): Plan {
  if (required.kind === "sequence") return and(required.of.map(planOfLiteral));
  return required.of.length === 0 ? ALL : (required.kind === "and" ? and : or)(required.of.map(planOfRequiredText));
}

/** The words that a file must hold for any of these to match. */
export const planOfRules = (rules: readonly CompiledRule[]): Plan =>
  or(rules.map(({ reach }) => planOfRequiredText(reach.inFile)));

/** A pattern that is looked for by its tokens, in code that no grammar reads. */
interface UnparsedSearch extends SoughtPattern, RulePaths {
  readonly plan: Plan;
  readonly hasWords: boolean;
}

export type UnparsedSearches = ReadonlyMap<string | null, readonly UnparsedSearch[]>;

function soughtBy(question: StructuralQuestion, byLanguage: RulesByLanguage): (SoughtPattern & RulePaths)[] {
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

/** What to look for in the files of each language. Operators are in all code, so a pattern without words is looked for only in embedded code. */
export function unparsedSearchesOf(
  question: StructuralQuestion,
  byLanguage: RulesByLanguage,
  languages: Iterable<string | null>,
): UnparsedSearches {
  const all = soughtBy(question, byLanguage).flatMap((sought) => {
    const tokens = tokenPatternOf(sought.pattern);
    return tokens ? { ...sought, plan: planOfRequiredText(requiredTextOf(tokens)), hasWords: hasWords(tokens) } : [];
  });
  const searchesIn = (language: string | null): UnparsedSearch[] => {
    const hasGuests = isHost(language);
    if (byLanguage.get(language ?? "")?.length && !hasGuests) return [];
    return all.filter((search) => (search.hasWords || hasGuests) && mayHoldUnparsed(language, search.language));
  };
  return new Map(Array.from(languages, (language) => [language, searchesIn(language)]));
}

export const planOfUnparsed = (searches: readonly UnparsedSearch[]): Plan =>
  or([...new Set(searches)].map(({ plan }) => plan));
