import { DowseError } from "../base/errors.ts";
import { languageNamed, languageNames } from "../model/languages.ts";
import { EditDistance } from "../text/edit-distance.ts";
import type { Choice, Filter, NamePattern, Term } from "./query.ts";
import type { Atom } from "./tokens.ts";

function unknownLanguage(name: string, typed: string): DowseError {
  const distance = new EditDistance(name.toLowerCase(), name.length < 5 ? 1 : 2);
  const near = [...languageNames().keys()]
    .map((known) => ({ known, edits: distance.to(known) ?? Number.POSITIVE_INFINITY }))
    .reduce((best, other) => (other.edits < best.edits ? other : best));
  const hint = Number.isFinite(near.edits)
    ? `did you mean lang:${near.known}?`
    : `name one as GitHub does, such as lang:python, or put ${typed} in quotes to search for that text`;
  return new DowseError("bad-query", `unknown language "${name}"; ${hint}`);
}

function namePattern({ form, text }: Atom): NamePattern {
  if (form === "bare") return { form: /[*?]/.test(text) ? "glob" : "substring", text };
  return { form: form === "phrase" ? "whole" : form, text };
}

/** What an atom that is no setting asks of a file. */
export function leafOf(atom: Atom, typed: string): Term | Filter {
  const { field, form, text } = atom;
  switch (field) {
    case undefined:
    case "content":
      return { kind: "term", form, text, isContentOnly: field === "content" };
    case "sym":
      return { kind: "term", form, text, isContentOnly: true, isSymbol: true };
    case "regex":
      return { kind: "term", form: "regex", text, isContentOnly: false };
    case "lang": {
      const value = languageNamed(text);
      if (!value) throw unknownLanguage(text, typed);
      return { kind: "filter", typed, field, value };
    }
    case "is":
      return { kind: "filter", typed, field, value: text as Choice<"is"> };
    case "case":
    case "type":
    case "in":
      // A setting that is excluded, as in `-type:file`, means nothing, and so is text.
      return { kind: "term", form: "bare", text: typed, isContentOnly: false };
    default:
      return { kind: "filter", typed, field, value: namePattern(atom) };
  }
}
