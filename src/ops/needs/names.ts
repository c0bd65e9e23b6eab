// The needs of questions about one name.
import { ANY_REPOSITORY, anyOf, NO_ROWS, type RepositoryFilter } from "../../model/repository-filter.ts";
import { allowedEdits } from "../../text/edit-distance.ts";
import { keyOf } from "../../text/words.ts";
import { lastTermOf } from "../suggest/suggest.ts";
import { prefixEditsOf } from "../suggest/suggestion.ts";
import { checkedReadingsOf, nameKeyOf } from "../symbols/name.ts";
import { readingOfTyped } from "../symbols/symbols.ts";
import { needOfText } from "./places.ts";

/** Nearly every repository has a word that starts with fewer. */
const MIN_PREFIX_CHARS = 3;
/** The filters whose values follow from the list of repositories, or from nothing. */
const WITHOUT_ROWS = new Set(["repo", "org", "is", "in", "case", "type"]);

function near(text: string): RepositoryFilter {
  const key = nameKeyOf(text);
  return anyOf({ kind: "word", key, edits: allowedEdits(key) }, needOfText(text));
}

const starting = (key: string): RepositoryFilter =>
  key.length < MIN_PREFIX_CHARS ? ANY_REPOSITORY : { kind: "word", key, edits: prefixEditsOf(key), isPrefix: true };

/** For its definitions and uses, and those of the names nearest to it. */
export const needOfName = (typed: string): RepositoryFilter =>
  anyOf(...checkedReadingsOf(typed).map(({ text }) => near(text)));

export function needOfSymbols(typed: string): RepositoryFilter {
  const { text } = readingOfTyped(typed);
  return nameKeyOf(text) === "" ? NO_ROWS : anyOf(starting(nameKeyOf(text)), near(text));
}

export function needOfSuggestions(typed: string): RepositoryFilter {
  const term = lastTermOf(typed);
  if (!term || WITHOUT_ROWS.has(term.field ?? "")) return NO_ROWS;
  // A path starts with a word too, which ends at its first mark.
  const isName = term.field !== "lang" && term.field !== "branch";
  return isName ? starting(keyOf(term.prefix).replace(/[^\p{L}\p{M}\p{N}].*/su, "")) : ANY_REPOSITORY;
}
