//   group = { unit } { "or" unit { unit } }
//   unit  = "-" unit | atom | "(" group ")"
//
// `case:` and `type:` cover their whole group, wherever in it they stand.
import { combine, QUERY_LIMITS, tooLarge } from "../parser.ts";
import { CHOICES, type Choice, type Condition, type Query } from "../query.ts";
import { choiceOf, conditionOf } from "./atoms.ts";
import { badQuery, type Token, tokensOf } from "./tokens.ts";

/** A condition that waits for the `case:` of the groups around it. */
type Uncased = (casing: Choice<"case">) => Condition;

/** Of several in one group, the first of these counts. */
const TYPES = ["filematch", "filename", "file", "repo"] as const;

const joined = (kind: "and" | "or", parts: Condition[]): Condition => combine(kind, parts) ?? { kind, of: [] };

/** Takes its tokens from the front of the list, up to a closing parenthesis. */
function group(tokens: Token[], depth: number): Uncased {
  const choices: Uncased[][] = [[]];
  const types = new Set<string>();
  let ownCase: Choice<"case"> | undefined;
  for (let token = tokens.at(0); token && token !== ")"; token = tokens.at(0)) {
    if (token === "or") choices.push([]);
    else if (typeof token === "object" && token.field === "case") ownCase = choiceOf(token, CHOICES.case);
    else if (typeof token === "object" && token.field === "type") types.add(choiceOf(token, TYPES));
    else {
      choices[choices.length - 1].push(unit(tokens, depth));
      continue;
    }
    tokens.shift();
  }
  if (choices.length > 1 && choices.some(({ length }) => length === 0))
    throw badQuery('OR operator should have operand; type "or" with the quotes to find that word');
  const type = TYPES.find((known) => types.has(known)) ?? "filematch";
  return (casing) => {
    const all = (units: Uncased[]): Condition =>
      joined(
        "and",
        units.map((part) => part(ownCase ?? casing)),
      );
    const of = joined("or", choices.map(all));
    return type === "filematch" ? of : { kind: "anywhere", unit: type === "repo" ? type : "file", of };
  };
}

function unit(tokens: Token[], depth: number): Uncased {
  if (depth > QUERY_LIMITS.nesting) throw tooLarge("nesting");
  const token = tokens.shift();
  if (typeof token === "object") return (casing) => conditionOf(token, casing);
  if (token === "-") {
    const negated = unit(tokens, depth + 1);
    return (casing) => ({ kind: "not", of: negated(casing) });
  }
  if (token !== "(") throw badQuery("'-' operator needs an argument; type \\- to find it");
  const inner = group(tokens, depth + 1);
  if (tokens.shift() !== ")") throw badQuery("missing close paren; type \\( to find a parenthesis");
  return inner;
}

/** A query in Zoekt's syntax. The empty one holds for every file. */
export function parseZoektQuery(source: string): Query {
  if (source.length > QUERY_LIMITS.characters) throw tooLarge("characters");
  const tokens = tokensOf(source.toWellFormed());
  if (tokens.filter((token) => typeof token === "object").length > QUERY_LIMITS.terms) throw tooLarge("terms");
  const whole = group(tokens, 0);
  if (tokens.length > 0) throw badQuery("a parenthesis closes nothing; type \\) to find it");
  return { condition: whole("auto"), settings: {}, text: "" };
}
