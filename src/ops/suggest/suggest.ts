// Ways to finish the last term of a query: a filter, its value, a name or a path.

import { DowseError } from "../../base/errors.ts";
import { HEAD, type ScopeOptions } from "../../corpus/branches.ts";
import { filesOf, organizationOf } from "../../corpus/rows.ts";
import { includes } from "../../corpus/scopes.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import type { Ref, Repository, RepositoryTable } from "../../model/repositories.ts";
import { ANY_REPOSITORY, NO_ROWS, type RepositoryFilter } from "../../model/repository-filter.ts";
import { CHOICES } from "../../query/query.ts";
import { FIELDS } from "../../query/tokens.ts";
import { EditDistance } from "../../text/edit-distance.ts";
import { filenameOf } from "../../text/paths.ts";
import { keyOf } from "../../text/words.ts";
import type { Asked, Prepared } from "../operation.ts";
import { summed } from "../page.ts";
import { pathTableOf } from "../search/paths/path-table.ts";
import type { PrefixQuery } from "./suggestion.ts";
import {
  asLanguageValue,
  asTerm,
  bestFirst,
  nameSuggestions,
  pathSuggestions,
  pathsStartingWith,
  prefixEditsOf,
  prefixLookupOf,
  type Suggestion,
} from "./suggestion.ts";

/** A shorter prefix is far more often the start of a name. */
const MIN_FIELD_PREFIX = 2;

/** The filters whose names start with a prefix. */
function fieldSuggestions(prefix: string): Suggestion[] {
  const fields = prefix.length < MIN_FIELD_PREFIX ? [] : [...new Set(FIELDS.values())];
  return fields
    .filter((field) => field.startsWith(prefix))
    .map((field) => ({ kind: "filter", text: `${field}:`, edits: 0 }));
}

type Counts = Map<string, number | undefined>;

/** How many rows in scope have each value of a column. */
function countsOf({ scope }: Corpus, valueAt: (row: number) => string | null): Counts {
  const counts = new Map<string, number>();
  for (let row = scope.start; row < scope.end; row++) {
    const value = includes(scope, row) ? valueAt(row) : null;
    if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return counts;
}

/** Each path up to the end of the component that is being typed. */
function nextComponents(corpus: Corpus, prefix: string): Counts {
  const depth = prefix.split("/").length;
  const { paths } = pathTableOf(corpus);
  let last = "\0";
  return countsOf(corpus, (row) => {
    const path = paths.nameOf(row);
    if (last.endsWith("/") && path.startsWith(last)) return last;
    const parts = path.split("/", depth + 1);
    last = parts.length > depth ? `${parts.slice(0, depth).join("/")}/` : path;
    return last;
  });
}

function branchCounts({ everyRef, refsOf }: RepositoryTable): Counts {
  const byRefs = new Map<readonly Ref[], number>();
  for (let row = everyRef.start; row < everyRef.end; row++) {
    if (includes(everyRef, row)) byRefs.set(refsOf(row), (byRefs.get(refsOf(row)) ?? 0) + 1);
  }
  const namesOf = (refs: readonly Ref[]): string[] => [
    ...new Set(refs.flatMap(({ name, isDefault }) => (isDefault ? [name, HEAD] : name))),
  ];
  return summed([...byRefs].flatMap(([refs, files]) => namesOf(refs).map((name) => [name, files] as const)));
}

function valuesOf(corpus: Corpus, field: string | undefined, query: PrefixQuery): Counts {
  switch (field) {
    case "lang": {
      const { language } = pathTableOf(corpus);
      const counts = countsOf(corpus, (row) => language.at(row));
      return new Map(Array.from(counts, ([name, files]) => [asLanguageValue(name), files]));
    }
    case "repo":
    case "org": {
      const nameOf = ({ name }: Repository): string => (field === "org" ? organizationOf(name) : name);
      const counts = corpus.repositories.map((one) => [nameOf(one), filesOf(one, corpus.scope)] as const);
      return summed(counts.filter(([name, files]) => name !== "" && files > 0));
    }
    case "branch":
      return branchCounts(corpus);
    case "path":
      return nextComponents(corpus, query.prefix);
    case "filename":
      return summed(Array.from(pathsStartingWith(corpus, query), (path) => [filenameOf(path), 1]));
    case "is":
    case "in":
    case "case":
    case "type":
      return new Map(CHOICES[field].map((value) => [value, undefined]));
    default:
      return new Map();
  }
}

/** The values of a filter that start with a prefix after so many edits. `typedField` may be any of the filter's names. */
async function valueSuggestions(corpus: Corpus, typedField: string, query: PrefixQuery): Promise<Suggestion[]> {
  const { prefix, edits, limit } = query;
  const field = FIELDS.get(typedField);
  if (field === "sym" || field === "content") {
    const names = await nameSuggestions(corpus, query);
    return names
      .filter(({ defines }) => defines || field === "content")
      .map((name) => ({ ...name, text: `${typedField}:${name.text}` }));
  }
  const distance = new EditDistance(keyOf(prefix), edits);
  const editsTo = (value: string): number => distance.toStartOf(keyOf(value)) ?? Number.POSITIVE_INFINITY;
  // People know a repository by its own name more than by its organization's.
  const ownName = (value: string): string => (field === "repo" ? value.slice(value.lastIndexOf("/") + 1) : value);
  return [...valuesOf(corpus, field, query)]
    .filter(([value]) => Math.min(editsTo(value), editsTo(ownName(value))) === edits)
    .map(([value, files]): Suggestion => ({ kind: "filter", text: `${typedField}:${asTerm(value)}`, edits, files }))
    .sort(bestFirst)
    .slice(0, limit);
}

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
async function termSuggestions(corpus: Corpus, query: PrefixQuery): Promise<Suggestion[]> {
  const fields = query.edits === 0 ? fieldSuggestions(query.prefix) : [];
  const names = await nameSuggestions(corpus, query);
  const paths = pathSuggestions(corpus, query);
  const room = Math.max(0, query.limit - fields.length);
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
    const query = { prefix, edits, limit, signal };
    found.push(...(await (typedField ? valueSuggestions(corpus, typedField, query) : termSuggestions(corpus, query))));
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
