import { DowseError } from "../../base/errors.ts";
import type { ScopeOptions } from "../../corpus/branches.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import { FIELDS } from "../../query/tokens.ts";
import { fieldSuggestions, valueSuggestions } from "./filters.ts";
import { nameSuggestions, pathSuggestions, prefixEditsOf, type Suggestion } from "./suggestion.ts";

export type { Suggestion };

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

/** The term that is being typed, in its parts. None if nothing could finish it. */
export function lastTermOf(
  typed: string,
): { lead: string; typedField?: string; field?: string; prefix: string } | undefined {
  const term = typed
    .slice(-MAX_PREFIX_CHARS - 1)
    .split(/\s/)
    .at(-1) as string;
  const [, lead, typedField, prefix] = /^([(-]*)(?:([a-z]+):(?!:))?(.*)$/s.exec(term) as string[];
  if (term.length > MAX_PREFIX_CHARS || (prefix === "" && !typedField)) return undefined;
  return { lead, typedField, field: FIELDS.get(typedField), prefix };
}

/** Ways to finish the last term of a query that is being typed, best first. */
export async function suggest(
  corpus: Corpus,
  typed: string,
  { limit = DEFAULT_LIMIT, signal }: SuggestOptions = {},
): Promise<Suggestion[]> {
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) {
    throw new DowseError("bad-argument", `limit must be a whole number from 1 to ${MAX_LIMIT}, not ${limit}`);
  }
  const term = lastTermOf(typed);
  if (!term) return [];
  const { lead, typedField, prefix } = term;
  const found: Suggestion[] = [];
  for (let edits = 0; edits <= prefixEditsOf(prefix) && found.length < (edits === 1 ? FEW : 1); edits++) {
    const more = typedField
      ? valueSuggestions(corpus, typedField, prefix, edits, limit, signal)
      : termSuggestions(corpus, prefix, edits, limit, signal);
    found.push(...(await more));
  }
  return found.slice(0, limit).map((suggestion) => ({ ...suggestion, text: lead + suggestion.text }));
}
