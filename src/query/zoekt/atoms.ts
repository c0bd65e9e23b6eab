import { languageNames } from "../../model/languages.ts";
import type { Choice, Condition, Filter, NameField, Term } from "../query.ts";
import { type Translation, translateGoRegex } from "./go-regex.ts";
import { type Atom, badQuery } from "./tokens.ts";

const EVERYTHING: Condition = { kind: "and", of: [] };
const NOTHING: Condition = { kind: "or", of: [] };

/** The value of a field that takes one of a few. */
export function choiceOf<const Value extends string>({ field, text }: Atom, values: readonly Value[]): Value {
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

function termOf({ field, text, typed }: Atom, casing: Choice<"case">): Condition {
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

function branchFilter({ text, typed }: Atom): Filter {
  if (text === "HEAD") return { kind: "filter", typed, field: "branch", value: { form: "whole", text } };
  return nameFilter("branch", typed, translateGoRegex(text.replace(/[^\w\x80-\uffff]/g, "\\$&")), "yes");
}

/** What an atom other than `case:` and `type:` asks of a file. */
export function conditionOf(atom: Atom, casing: Choice<"case">): Condition {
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
