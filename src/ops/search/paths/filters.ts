import { HEAD, namingFor, type RefTest, rowsOnRefs } from "../../../corpus/branches.ts";
import { organizationOf } from "../../../corpus/rows.ts";
import { within } from "../../../corpus/scopes.ts";
import { repositoryOfPath, shownReadings } from "../../../corpus/shown-paths.ts";
import type { Corpus } from "../../../model/corpus.ts";
import { withDialects } from "../../../model/languages.ts";
import type { Repository, RepositoryTable } from "../../../model/repositories.ts";
import type { RepositoryFilter } from "../../../model/repository-filter.ts";
import { ANY_REPOSITORY, allOf, anyOf } from "../../../model/repository-filter.ts";
import type { Scope } from "../../../model/store.ts";
import type { Condition, Filter, NamePattern } from "../../../query/query.ts";
import { leavesOf } from "../../../query/query.ts";
import { compileGlob } from "../../../sources/glob.ts";
import { foldCase } from "../../../text/words.ts";
import { Level, Literal, Regex } from "../matching/needle.ts";
import { NameList } from "./name-list.ts";
import { pathTableOf } from "./path-table.ts";
import { Trait, traitsOfContent } from "./traits.ts";

const TRAITS = { test: Trait.test, vendored: Trait.vendored, generated: Trait.generated | Trait.minified };

const REPOSITORY_FLAGS = new Map<string, "isFork" | "isArchived" | "isPublic">([
  ["fork", "isFork"],
  ["archived", "isArchived"],
  ["public", "isPublic"],
]);

function rowsWhere({ start, end }: Scope, holds: (row: number) => boolean): Uint8Array {
  const levels = new Uint8Array(end);
  for (let row = start; row < end; row++) if (holds(row)) levels[row] = Level.word;
  return levels;
}

/** So that planning, pruning and evaluating compile a regex only once. */
const regexes = new WeakMap<NamePattern, Regex>();

export function regexOf(pattern: NamePattern): Regex {
  const regex = regexes.get(pattern) ?? new Regex(pattern.text, pattern.case === "yes" ? "sensitive" : "insensitive");
  regexes.set(pattern, regex);
  return regex;
}

function rowsNamed(list: NameList, pattern: NamePattern, scope: Scope): Uint8Array {
  const { form, text } = pattern;
  const nameOf = (row: number): string => list.nameOf(row);
  if (form === "glob") {
    const matches = compileGlob(text, { ignoreCase: true });
    return rowsWhere(scope, (row) => matches(nameOf(row)));
  }
  if (form === "whole") {
    return rowsWhere(scope, (row) => nameOf(row).length === text.length && foldCase(nameOf(row)) === foldCase(text));
  }
  const levels = new Uint8Array(scope.end);
  const admit = (row: number): void => {
    levels[row] = Level.word;
  };
  if (form === "regex") list.matching(regexOf(pattern).matcher).forEach(admit);
  else list.eachOccurrence(new Literal(text, false), scope, admit);
  return levels;
}

/** A path may also be given as answers show it, after its repository's name. */
function rowsWithPath(pattern: NamePattern, corpus: Corpus): Uint8Array {
  const { paths } = pathTableOf(corpus);
  const { form, text } = pattern;
  const levels = rowsNamed(paths, pattern, corpus.scope);
  for (const { rest, rows } of form === "regex" ? [] : shownReadings(corpus, text)) {
    const more =
      form === "substring"
        ? rowsWhere(rows, (row) => paths.nameOf(row).startsWith(rest))
        : rowsNamed(paths, { form, text: form === "glob" ? `/${rest}` : rest }, rows);
    for (let row = rows.start; row < rows.end; row++) levels[row] ||= more[row];
  }
  return levels;
}

/** Those of some names that match. */
function namesMatching(names: Iterable<string>, pattern: NamePattern): Set<string> {
  const distinct = [...new Set(names)].filter((name) => name !== "");
  const levels = rowsNamed(new NameList(distinct, 0), pattern, { start: 0, end: distinct.length });
  return new Set(distinct.filter((_, i) => levels[i] !== 0));
}

/** Those of some repositories that pass a filter. Undefined if it is not about repositories. */
export function repositoriesPassing(filter: Filter, repositories: readonly Repository[]): Repository[] | undefined {
  const flag = filter.field === "is" && REPOSITORY_FLAGS.get(filter.value);
  if (flag) return repositories.filter((repository) => repository[flag]);
  if (filter.field !== "repo" && filter.field !== "org") return undefined;
  const nameOf = ({ name }: Repository): string => (filter.field === "org" ? organizationOf(name) : name);
  const wanted = namesMatching(repositories.map(nameOf), filter.value);
  return repositories.filter((repository) => wanted.has(nameOf(repository)));
}

/** A query with a `branch:` filter searches all branches and tags, and not only the default ones. */
export function withBranchesAsked(corpus: Corpus, condition: Condition): Corpus {
  const hasBranch = leavesOf(condition).some(({ leaf }) => leaf.kind === "filter" && leaf.field === "branch");
  return hasBranch ? { ...corpus, scope: corpus.everyRef } : corpus;
}

/** The corpus with just those repositories listed that a query's filters do not rule out whole. */
export function withRepositoriesAsked(corpus: Corpus, condition: Condition): Corpus {
  let { repositories } = corpus;
  for (const part of condition.kind === "and" ? condition.of : [condition]) {
    const leaf = part.kind === "not" ? part.of : part;
    const passing = leaf.kind === "filter" && repositoriesPassing(leaf, repositories);
    if (!passing) continue;
    const passes = new Set(passing);
    repositories = repositories.filter((repository) => passes.has(repository) === (leaf === part));
  }
  return { ...corpus, repositories };
}

/** Which branches and tags a `branch:` filter names. */
export function refTestFor(pattern: NamePattern, { repositories }: Pick<RepositoryTable, "repositories">): RefTest {
  if (pattern.text === HEAD) return ({ isDefault }) => isDefault;
  const nameOf = namingFor(pattern.text);
  const names = repositories.flatMap(({ refs }) => refs.map(nameOf));
  const wanted = namesMatching(pattern.form === "substring" ? names : [HEAD, ...names], pattern);
  return (ref) => wanted.has(nameOf(ref));
}

/** The repositories with a path that contains a text. */
export const pathsContaining = (text: string): RepositoryFilter => ({
  kind: "plan",
  plan: new Literal(text, false).linePlan,
  inPaths: true,
});

/** The repositories with a path that may match a pattern. */
export function pathsMatching(pattern: NamePattern): RepositoryFilter {
  const { form, text } = pattern;
  if (form === "regex") return { kind: "plan", plan: regexOf(pattern).linePlan, inPaths: true };
  const pieces = form !== "glob" ? [text] : /[![\\{]/.test(text) ? [] : text.split(/[*?/]/).filter(Boolean);
  return anyOf(repositoryOfPath(text), allOf(...pieces.map(pathsContaining)));
}

/** The two ways in which a filter is applied. */
interface FilterLookup {
  /** The level of each row that passes. Rows outside the corpus's scope may have one too. */
  rows(corpus: Corpus): Uint8Array;
  /** At least the repositories that have such a row. */
  repositories(): RepositoryFilter;
}

function lookupOfRepositories(filter: Filter): FilterLookup {
  const choose = (all: readonly Repository[]): Repository[] => repositoriesPassing(filter, all) ?? [];
  return {
    rows({ scope, repositories }) {
      const levels = new Uint8Array(scope.end);
      for (const { start, end } of choose(repositories)) levels.fill(Level.word, start, end);
      return levels;
    },
    repositories: () => ({ kind: "repositories", choose }),
  };
}

function lookupOf(filter: Filter): FilterLookup {
  switch (filter.field) {
    case "path":
      return { rows: (corpus) => rowsWithPath(filter.value, corpus), repositories: () => pathsMatching(filter.value) };
    case "filename":
      return {
        rows: (corpus) => rowsNamed(pathTableOf(corpus).filenames, filter.value, corpus.scope),
        repositories: () => pathsMatching(filter.value),
      };
    case "repo":
    case "org":
      return lookupOfRepositories(filter);
    case "lang": {
      const wanted = filter.isExact ? new Set([filter.value]) : withDialects(filter.value);
      return {
        rows(corpus) {
          const { language } = pathTableOf(corpus);
          return rowsWhere(corpus.scope, (row) => wanted.has(language.at(row) ?? ""));
        },
        repositories: () => ({ kind: "language", anyOf: wanted }),
      };
    }
    case "is": {
      if (REPOSITORY_FLAGS.has(filter.value)) return lookupOfRepositories(filter);
      const wanted = TRAITS[filter.value as keyof typeof TRAITS];
      return {
        rows(corpus) {
          const [{ traits }, { rows }] = [pathTableOf(corpus), corpus.snapshot];
          return rowsWhere(corpus.scope, (row) => ((traits.at(row) | traitsOfContent(rows, row)) & wanted) !== 0);
        },
        repositories: () => ANY_REPOSITORY,
      };
    }
    case "branch": {
      const choose = (repositories: readonly Repository[]): Repository[] => {
        const isMeant = refTestFor(filter.value, { repositories });
        return repositories.filter(({ refs }) => refs.length === 0 || refs.some(isMeant));
      };
      return {
        rows: (corpus) => rowsOnRefs(corpus, refTestFor(filter.value, corpus), Level.word),
        repositories: () => ({ kind: "repositories", choose }),
      };
    }
  }
}

/** The repositories that may have a file that passes a filter or, if it is excluded, one that fails it. */
export function repositoryFilterOf(filter: Filter, isExcluded: boolean): RepositoryFilter {
  if (!isExcluded) return lookupOf(filter).repositories();
  // Only a filter that passes all of a repository's files at once can exclude that repository.
  const choose = (all: readonly Repository[]): Repository[] => {
    const passing = new Set(repositoriesPassing(filter, all));
    return all.filter((repository) => !passing.has(repository));
  };
  return repositoriesPassing(filter, []) ? { kind: "repositories", choose } : ANY_REPOSITORY;
}

/** The level of each row under a filter: the best, or none. */
export const applyFilter = (filter: Filter, corpus: Corpus): Uint8Array =>
  within(corpus.scope, lookupOf(filter).rows(corpus));
