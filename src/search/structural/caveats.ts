// Where ast-grep's conventions give an answer that its asker is unlikely to expect.
import type { Scope } from "../../model/store.ts";
import type { View } from "../../model/view.ts";
import type { Question } from "../../syntax/structural/types.ts";
import { includes } from "../scopes.ts";

const SUPERGLOBAL = /\$(?:GLOBALS|_(?:GET|POST|SERVER|FILES|COOKIE|SESSION|REQUEST|ENV))\b/;

function hasHeader({ snapshot }: View, scope: Scope): boolean {
  const { paths } = snapshot.rows;
  for (let row = scope.start; row < scope.end; row++)
    if (includes(scope, row) && paths[row].endsWith(".h")) return true;
  return false;
}

/** `languages` are those that the question is asked in. */
export function* caveatsOf(
  view: View,
  question: Question,
  scope: Scope,
  languages: readonly string[],
): Generator<string> {
  if (languages.length === 0) yield "none of the files to search is in a language that has a grammar and is asked for";
  const variable = "pattern" in question && languages.includes("PHP") && SUPERGLOBAL.exec(question.pattern)?.[0];
  if (variable)
    yield `${variable} is a metavariable, and matches any node; to name PHP's, use a rule with a regex constraint`;
  if (languages.includes("C++") && !languages.includes("C") && hasHeader(view, scope))
    yield ".h files count as C, and are not searched for C++";
}
