//   group = { unit } { "or" unit { unit } }
//   unit  = "-" unit | atom | "(" group ")"
//
// `case:` and `type:` cover their whole group, wherever in it they stand.
import { DowseError } from "../../base/errors.ts";
import { languageNames } from "../../model/languages.ts";
import { combine, QUERY_LIMITS, tooLarge } from "../parser.ts";
import { CHOICES, type Choice, type Condition, type Filter, type NameField, type Query, type Term } from "../query.ts";
import { type Translation, translateGoRegex } from "./go-regex.ts";

/** Each prefix, and the field that it stands for. */
const FIELDS = {
  "archived:": "archived",
  "b:": "branch",
  "branch:": "branch",
  "c:": "content",
  "case:": "case",
  "content:": "content",
  "f:": "file",
  "file:": "file",
  "fork:": "fork",
  "lang:": "lang",
  "meta.": "meta",
  "public:": "public",
  "r:": "repo",
  "regex:": "text",
  "repo:": "repo",
  "sym:": "sym",
  "t:": "type",
  "type:": "type",
} as const;
type Prefix = keyof typeof FIELDS;

interface ZoektAtom {
  readonly field: (typeof FIELDS)[Prefix];
  /** Without its prefix and quotes. */
  readonly text: string;
  readonly typed: string;
}

type ZoektToken = ZoektAtom | "(" | ")" | "-" | "or";

const PIECE = /"((?:[^"\\]|\\.)*)"|\\.|[^"\\]/sy;

const badQuery = (message: string): DowseError => new DowseError("bad-query", `query: ${message}`);
const isSpace = (char: string): boolean => char === " " || char === "\t" || char === "\n";

/** The text from here to a space, or to a parenthesis that closes none of its own. Quotes drop one level of backslashes. */
function wordAt(source: string, start: number): { text: string; end: number; isOpen: boolean } {
  let [text, end, depth] = ["", start, 0];
  while (end < source.length && !isSpace(source[end]) && !(source[end] === ")" && depth === 0)) {
    PIECE.lastIndex = end;
    const [piece, quoted] = PIECE.exec(source) ?? [];
    if (piece === undefined)
      throw badQuery(
        `${source[end] === '"' ? "unterminated quoted string" : "lone \\ at end"}; type \\${source[end]} to find it`,
      );
    depth += Number(piece === "(") - Number(piece === ")");
    text += quoted?.replace(/\\(.)/gs, "$1") ?? piece;
    end += piece.length;
  }
  return { text, end, isOpen: depth > 0 && end < source.length };
}

function tokenAt(source: string, start: number): [token: ZoektToken, end: number] {
  const first = source[start];
  if (first === "-" || first === ")") return [first, start + 1];
  const { text, end, isOpen } = wordAt(source, start);
  // `(a b)` is a group, and `(a|b)` a regex.
  if (first === "(" && isOpen) return [first, start + 1];
  const typed = source.slice(start, end);
  if (typed === "or") return [typed, end];
  const prefix = (Object.keys(FIELDS) as Prefix[]).find((known) => typed.startsWith(known));
  return [{ field: prefix ? FIELDS[prefix] : "text", text: text.slice(prefix?.length), typed }, end];
}

function tokensOf(source: string): ZoektToken[] {
  const tokens: ZoektToken[] = [];
  for (let at = 0; at < source.length; ) {
    if (isSpace(source[at])) at++;
    else [tokens[tokens.length], at] = tokenAt(source, at);
  }
  return tokens;
}

const EVERYTHING: Condition = { kind: "and", of: [] };
const NOTHING: Condition = { kind: "or", of: [] };

/** The value of a field that takes one of a few. */
function choiceOf<const Value extends string>({ field, text }: ZoektAtom, values: readonly Value[]): Value {
  const value = values.find((known) => known === text);
  if (value === undefined) throw badQuery(`unknown ${field} argument "${text}", want {${values.join()}}`);
  return value;
}

const caseCounts = ({ hasCapitals }: Translation, casing: Choice<"case">): boolean =>
  casing === "yes" || (casing === "auto" && hasCapitals);

function nameFilter(field: NameField, typed: string, regex: Translation, casing: Choice<"case">): Filter {
  const value = { form: "regex", text: regex.sourceInLine } as const;
  return { kind: "filter", typed, field, value: caseCounts(regex, casing) ? { ...value, case: "yes" } : value };
}

function termOf({ field, text, typed }: ZoektAtom, casing: Choice<"case">): Condition {
  const regex = translateGoRegex(text);
  const term: Term = {
    kind: "term",
    form: regex.literal ? "phrase" : "regex",
    text: regex.literal || regex.sourceInLine,
    isContentOnly: field !== "text",
    case: caseCounts(regex, casing) ? "yes" : "no",
  };
  if (field === "sym") return { ...term, isSymbol: true };
  if (!regex.isMultiline) return term;
  const inContent: Term = { ...term, text: regex.source, isContentOnly: true, isMultiline: true };
  return field === "content" ? inContent : { kind: "or", of: [inContent, nameFilter("path", typed, regex, casing)] };
}

function branchFilter({ text, typed }: ZoektAtom): Filter {
  if (text === "HEAD") return { kind: "filter", typed, field: "branch", value: { form: "whole", text } };
  return nameFilter("branch", typed, translateGoRegex(text.replace(/[^\w\x80-\uffff]/g, "\\$&")), "yes");
}

/** What an atom other than `case:` and `type:` asks of a file. */
function conditionOf(atom: ZoektAtom, casing: Choice<"case">): Condition {
  const { field, text, typed } = atom;
  switch (field) {
    case "archived":
    case "fork":
    case "public": {
      const filter: Filter = { kind: "filter", typed, field: "is", value: field };
      return choiceOf(atom, ["yes", "no"]) === "yes" ? filter : { kind: "not", of: filter };
    }
    // No repository has metadata, and this is Zoekt's answer for one that has none.
    case "meta":
      if (!text.includes(":")) throw badQuery(`invalid meta field syntax "${text}", want meta.KEY:REGEX`);
      return NOTHING;
    case "lang": {
      const value = languageNames().get(text.toLowerCase().replace(/[ _]/g, "-"));
      return value ? { kind: "filter", typed, field, value, isExact: true } : NOTHING;
    }
    case "case":
    case "type":
      throw badQuery(`${typed} cannot be negated`);
  }
  if (text === "" && field === "sym") throw badQuery("the sym: atom must have an argument");
  if (text === "") return EVERYTHING;
  if (field === "branch") return branchFilter(atom);
  if (field === "repo") return nameFilter(field, typed, translateGoRegex(text), "yes");
  return field === "file" ? nameFilter("path", typed, translateGoRegex(text), casing) : termOf(atom, casing);
}

/** A condition that waits for the `case:` of the groups around it. */
type Uncased = (casing: Choice<"case">) => Condition;

/** Of several in one group, the first of these counts. */
const TYPES = ["filematch", "filename", "file", "repo"] as const;

const joined = (kind: "and" | "or", parts: Condition[]): Condition => combine(kind, parts) ?? { kind, of: [] };

const allOf = (parts: Condition[]): Condition => joined("and", parts);

/** Takes its tokens from the front of the list, up to a closing parenthesis. */
function group(tokens: ZoektToken[], depth: number): Uncased {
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
    const cased = choices.map((units) => units.map((part) => part(ownCase ?? casing)));
    const of = joined("or", cased.map(allOf));
    return type === "filematch" ? of : { kind: "anywhere", unit: type === "repo" ? type : "file", of };
  };
}

function unit(tokens: ZoektToken[], depth: number): Uncased {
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
