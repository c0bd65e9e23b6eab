// In which languages a question is asked.
import { DowseError } from "../../base/errors.ts";
import { areSure, type CompiledRule, concerns, rulesFor } from "../../syntax/structural/compile.ts";
import { parsedLanguageNamed } from "../../syntax/structural/languages.ts";
import type { Question } from "../../syntax/structural/types.ts";

export type RulesByLanguage = ReadonlyMap<string, CompiledRule[]>;

export function unparsable(question: Question, languages: Iterable<string>): DowseError {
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
  question: Question,
  languages: Iterable<string | null>,
  hasHeader: boolean,
): Promise<RulesByLanguage> {
  const present = new Set(languages);
  // Otherwise C's rules find the headers that may match, and a tree of C alone never loads the grammar of C++.
  if (hasHeader && present.has("C") && !areSure(await rulesFor(question, "C"))) present.add("C++");
  if ("rules" in question) for (const rule of question.rules) present.add(rule.language);
  else if (question.lang !== undefined) present.add(parsedLanguageNamed(question.lang));
  const byLanguage = new Map<string, CompiledRule[]>();
  for (const name of present) if (concerns(question, name)) byLanguage.set(name, await rulesFor(question, name));
  if (byLanguage.size > 0 && [...byLanguage.values()].flat().length === 0)
    throw unparsable(question, byLanguage.keys());
  return byLanguage;
}

/** Without the languages in which the pattern is doubtful, unless it is in all. */
export function surest(byLanguage: RulesByLanguage): RulesByLanguage {
  if ([...byLanguage.values()].flat().every(({ isDoubtful }) => isDoubtful)) return byLanguage;
  return new Map([...byLanguage].filter(([, rules]) => areSure(rules)));
}
