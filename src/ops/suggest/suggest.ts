import { DowseError } from "../../base/errors.ts";
import type { ScopeOptions } from "../../corpus/branches.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import { ANY_REPOSITORY, NO_ROWS, type RepositoryFilter } from "../../model/repository-filter.ts";
import { CHOICES } from "../../query/query.ts";
import { FIELDS } from "../../query/tokens.ts";
import { keyOf } from "../../text/words.ts";
import type { Asked, Prepared } from "../operation.ts";
import { fieldSuggestions, valueSuggestions } from "./filters.ts";
import { nameSuggestions, pathSuggestions, prefixEditsOf, prefixLookupOf, type Suggestion } from "./suggestion.ts";

const DEFAULT_LIMIT = 10;
/** One typo is tried when fewer than this start as typed, and two only when nothing else does. */
const FEW = 3;
const MAX_LIMIT = 100;
/** Nothing that can be suggested starts with more. */
const MAX_PREFIX_CHARS = 250;

export interface SuggestOptions extends ScopeOptions, Pick<CallOptions, "signal"> {
  /** From 1 to 100. Default: 10. */
  readonly limit?: number;
}

/** Filters first, then names and paths. Paths get up to a third of the places while there are names for the rest. */
async function termSuggestions(
  corpus: Corpus,
  prefix: string,
  edits: number,
  limit: number,
  signal?: AbortSignal,
): Promise<Suggestion[]> {
  const fields = edits === 0 ? fieldSuggestions(prefix) : [];
  const names = await nameSuggestions(corpus, prefix, edits, limit, signal);
  const paths = pathSuggestions(corpus, prefix, edits, limit);
  const room = Math.max(0, limit - fields.length);
  return [...fields, ...names.slice(0, room - Math.min(paths.length, Math.floor(room / 3))), ...paths];
}

/** The term that is being typed, in its parts. */
interface LastTerm {
  /** The parentheses and minus signs before it. */
  readonly lead: string;
  readonly typedField: string | undefined;
  readonly prefix: string;
}

/** Undefined if nothing could finish it. */
function lastTermOf(typed: string): LastTerm | undefined {
  const term = typed
    .slice(-MAX_PREFIX_CHARS - 1)
    .split(/\s/)
    .at(-1) as string;
  const [, lead, typedField, prefix] = /^([(-]*)(?:([a-z]+):(?!:))?(.*)$/s.exec(term) as string[];
  return term.length > MAX_PREFIX_CHARS || (prefix === "" && !typedField) ? undefined : { lead, typedField, prefix };
}

function repositoriesFor({ typedField = "", prefix }: LastTerm): RepositoryFilter {
  const field = FIELDS.get(typedField) ?? "";
  // The values of these follow from the list of repositories, or are fixed.
  if (field === "repo" || field === "org" || field in CHOICES) return NO_ROWS;
  if (field === "lang" || field === "branch") return ANY_REPOSITORY;
  // A path starts with a word too, which ends at its first mark. All typos that the whole prefix allows may lie in it.
  const lookup = prefixLookupOf(keyOf(prefix));
  return { ...lookup, key: lookup.key.replace(/[^\p{L}\p{M}\p{N}].*/su, "") };
}

async function suggestionsFor(
  corpus: Corpus,
  { lead, typedField, prefix }: LastTerm,
  limit: number,
  signal?: AbortSignal,
): Promise<Suggestion[]> {
  const found: Suggestion[] = [];
  for (let edits = 0; edits <= prefixEditsOf(prefix) && found.length < (edits === 1 ? FEW : 1); edits++) {
    const more = typedField
      ? valueSuggestions(corpus, typedField, prefix, edits, limit, signal)
      : termSuggestions(corpus, prefix, edits, limit, signal);
    found.push(...(await more));
  }
  return found.slice(0, limit).map((suggestion) => ({ ...suggestion, text: lead + suggestion.text }));
}

/** Ways to finish the last term of a query that is being typed, best first. */
export function prepareSuggestions(options: Asked<SuggestOptions>): Prepared<{ suggestions: Suggestion[] }> {
  const { q, limit = DEFAULT_LIMIT, signal } = options;
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) {
    throw new DowseError("bad-argument", `limit must be a whole number from 1 to ${MAX_LIMIT}, not ${limit}`);
  }
  const term = lastTermOf(q);
  return {
    filter: () => (term ? repositoriesFor(term) : NO_ROWS),
    run: async (corpus) => ({ suggestions: term ? await suggestionsFor(corpus, term, limit, signal) : [] }),
  };
}
