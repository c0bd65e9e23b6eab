import { checkQuestion, languageFor, rulesFor } from "../../../src/syntax/structural/compile/compile.ts";
import { runRules } from "../../../src/syntax/structural/run/run-rules.ts";

/** The matches in one text, whose path gives its language. */
export async function matchText(question, path, text) {
  checkQuestion(question);
  const language = await languageFor(question, path, text);
  return language ? runRules(await rulesFor(question, language), language, text) : { matches: [] };
}
