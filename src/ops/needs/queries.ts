// The need of a query. It mirrors ../ranked/matching: each way in which a term can match there is an alternative here.
import { withDialects } from "../../model/languages.ts";
import type { Repository } from "../../model/repositories.ts";
import { ANY_REPOSITORY, NO_ROWS, type RepositoryFilter } from "../../model/repository-filter.ts";
import { planOf } from "../../query/plan/planner.ts";
import { type Condition, type Filter, leavesOf, type NamePattern, type Query } from "../../query/query.ts";
import { checkedFilters } from "../match/where.ts";
import { joinsOf } from "../search/matching/joins.ts";
import { Literal } from "../search/matching/needle.ts";
import { SHORT_NAME_CHARS } from "../search/matching/parts.ts";
import { mannerOf, TermMatches } from "../search/matching/term-matches.ts";
import { refTestFor, regexOf, repositoriesPassing } from "../search/paths/filters.ts";
import { nameKeyOf, readingsOf } from "../symbols/name.ts";
import { allOf, anyOf, needOfPath } from "./places.ts";

type Known = ReadonlyMap<Condition, TermMatches>;

const inPaths = (text: string): RepositoryFilter => ({
  kind: "plan",
  plan: planOf(new Literal(text, false).matcher),
  inPaths: true,
});

export function needOfPaths(pattern: NamePattern): RepositoryFilter {
  const { form, text } = pattern;
  if (form === "regex") return { kind: "plan", plan: planOf(regexOf(pattern).matcher), inPaths: true };
  if (form !== "glob") return anyOf(needOfPath(text), inPaths(text));
  const pieces = /[![\\{]/.test(text) ? [] : text.split(/[*?/]/).filter(Boolean);
  return anyOf(needOfPath(text), allOf(...pieces.map(inPaths)));
}

const isOfRepositories = (filter: Filter): boolean => repositoriesPassing(filter, []) !== undefined;

function needOfFilter(filter: Filter): RepositoryFilter {
  if (isOfRepositories(filter))
    return { kind: "repositories", choose: (all) => repositoriesPassing(filter, all) ?? all };
  switch (filter.field) {
    case "path":
    case "filename":
      return needOfPaths(filter.value);
    case "lang":
      return { kind: "language", anyOf: filter.isExact ? new Set([filter.value]) : withDialects(filter.value) };
    case "branch": {
      const choose = (repositories: readonly Repository[]): Repository[] => {
        const isMeant = refTestFor(filter.value, { repositories });
        return repositories.filter(({ refs }) => refs.length === 0 || refs.some(isMeant));
      };
      return { kind: "repositories", choose };
    }
    default:
      return ANY_REPOSITORY;
  }
}

function needOfExclusion(excluded: Condition): RepositoryFilter {
  if (excluded.kind !== "filter" || !isOfRepositories(excluded)) return ANY_REPOSITORY;
  const choose = (all: readonly Repository[]): Repository[] => {
    const passing = new Set(repositoriesPassing(excluded, all));
    return all.filter((repository) => !passing.has(repository));
  };
  return { kind: "repositories", choose };
}

function needOfTerm({ term, needle, key, allowedEdits, wordsInPaths }: TermMatches): RepositoryFilter {
  if (key !== "")
    return anyOf({ kind: "part", key }, allowedEdits > 0 ? { kind: "word", key, edits: allowedEdits } : NO_ROWS);
  const own: RepositoryFilter = { kind: "plan", plan: planOf(needle.matcher) };
  if (!(needle instanceof Literal)) return own;
  const qualified = readingsOf(term.text).filter(({ qualifier }) => qualifier);
  return anyOf(
    own,
    needOfPath(term.text),
    ...qualified.map(({ text }): RepositoryFilter => ({ kind: "word", key: nameKeyOf(text), edits: 0 })),
    ...wordsInPaths.map((word) =>
      allOf(...[word.before, word.after].filter(Boolean).map(inPaths), {
        kind: "word",
        key: word.key,
        edits: word.allowedEdits,
      }),
    ),
  );
}

function needOfAll(parts: readonly Condition[], known: Known): RepositoryFilter {
  const termsOf = (part: Condition): TermMatches[] => leavesOf(part).flatMap(({ leaf }) => known.get(leaf) ?? []);
  // How a short name is looked up depends on how many files are left by then, and regexes come after it.
  const hasShort = parts.flatMap(termsOf).some(isShort);
  const isLate = (evidence: TermMatches): boolean => isShort(evidence) || evidence.term.form === "regex";
  const joins = joinsOf(parts, known).filter(({ allowedEdits }) => allowedEdits > 0);
  const needOfPart = (part: Condition): RepositoryFilter => {
    const own = joins.filter(({ terms }) => terms.includes(known.get(part) as TermMatches));
    return anyOf(
      needOf(part, known),
      ...own.map(({ key, allowedEdits: edits }): RepositoryFilter => ({ kind: "word", key, edits })),
    );
  };
  return allOf(...parts.filter((part) => !(hasShort && termsOf(part).some(isLate))).map(needOfPart));
}

const isShort = ({ key, term }: TermMatches): boolean => key !== "" && [...term.text].length <= SHORT_NAME_CHARS;

function needOf(condition: Condition, known: Known): RepositoryFilter {
  switch (condition.kind) {
    case "term": {
      const evidence = known.get(condition) as TermMatches;
      return isShort(evidence) ? ANY_REPOSITORY : needOfTerm(evidence);
    }
    case "filter":
      return needOfFilter(condition);
    case "not":
      return needOfExclusion(condition.of);
    case "anywhere":
      return needOf(condition.of, known);
    case "or":
      return anyOf(...condition.of.map((part) => needOf(part, known)));
    case "and":
      return needOfAll(condition.of, known);
  }
}

export function needOfQuery(query: Query, isExact = false, isPathOnly = false): RepositoryFilter {
  const manner = mannerOf(query, isExact, isPathOnly);
  const known = new Map<Condition, TermMatches>();
  for (const { leaf, isExcluded } of leavesOf(query.condition))
    if (leaf.kind === "term") known.set(leaf, new TermMatches(leaf, isExcluded, manner, 0));
  return needOf(query.condition, known);
}

/** Of filters on files, such as `path:src/ -is:test`. */
export const needOfFilters = (filters = ""): RepositoryFilter => needOf(checkedFilters(filters), new Map());
