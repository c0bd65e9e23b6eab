import { HEAD } from "../../corpus/branches.ts";
import { filesOf, organizationOf } from "../../corpus/rows.ts";
import { includes } from "../../corpus/scopes.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Ref, Repository, RepositoryTable } from "../../model/repositories.ts";
import { CHOICES } from "../../query/query.ts";
import { FIELDS } from "../../query/tokens.ts";
import { EditDistance } from "../../text/edit-distance.ts";
import { filenameOf } from "../../text/paths.ts";
import { keyOf } from "../../text/words.ts";
import { summed } from "../page.ts";
import { pathTableOf } from "../search/paths/path-table.ts";
import {
  asLanguageValue,
  asTerm,
  bestFirst,
  nameSuggestions,
  pathsStartingWith,
  type Suggestion,
} from "./suggestion.ts";

/** A shorter prefix is far more often the start of a name. */
const MIN_FIELD_PREFIX = 2;

/** The filters whose names start with a prefix. */
export function fieldSuggestions(prefix: string): Suggestion[] {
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

function valuesOf(corpus: Corpus, field: string | undefined, prefix: string, edits: number): Counts {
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
      return nextComponents(corpus, prefix);
    case "filename":
      return summed(Array.from(pathsStartingWith(corpus, prefix, edits), (path) => [filenameOf(path), 1]));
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
export async function valueSuggestions(
  corpus: Corpus,
  typedField: string,
  prefix: string,
  edits: number,
  limit: number,
  signal?: AbortSignal,
): Promise<Suggestion[]> {
  const field = FIELDS.get(typedField);
  if (field === "sym" || field === "content") {
    const names = await nameSuggestions(corpus, prefix, edits, limit, signal);
    return names
      .filter(({ defines }) => defines || field === "content")
      .map((name) => ({ ...name, text: `${typedField}:${name.text}` }));
  }
  const distance = new EditDistance(keyOf(prefix), edits);
  const editsTo = (value: string): number => distance.toStartOf(keyOf(value)) ?? Number.POSITIVE_INFINITY;
  // People know a repository by its own name more than by its organization's.
  const ownName = (value: string): string => (field === "repo" ? value.slice(value.lastIndexOf("/") + 1) : value);
  return [...valuesOf(corpus, field, prefix, edits)]
    .filter(([value]) => Math.min(editsTo(value), editsTo(ownName(value))) === edits)
    .map(([value, files]): Suggestion => ({ kind: "filter", text: `${typedField}:${asTerm(value)}`, edits, files }))
    .sort(bestFirst)
    .slice(0, limit);
}
