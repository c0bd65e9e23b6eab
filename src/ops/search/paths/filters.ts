import { HEAD, namingFor, type RefTest, rowsOnRefs } from "../../../corpus/branches.ts";
import { organizationOf, repositoryOfPath, shownReadings } from "../../../corpus/rows.ts";
import { within } from "../../../corpus/scopes.ts";
import type { Corpus } from "../../../model/corpus.ts";
import { withDialects } from "../../../model/languages.ts";
import type { Repository, RepositoryTable } from "../../../model/repositories.ts";
import { ANY_REPOSITORY, allOf, anyOf, type RepositoryFilter } from "../../../model/repository-filter.ts";
import type { Scope } from "../../../model/store.ts";
import { type Condition, type Filter, leavesOf, type NamePattern } from "../../../query/query.ts";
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

/** Those of some repositories that a filter, or its exclusion, does not rule out whole. */
function remaining(all: readonly Repository[], filter: Filter, isExcluded: boolean): readonly Repository[] {
  const passing = repositoriesPassing(filter, all);
  if (!passing || !isExcluded) return passing ?? all;
  const excluded = new Set(passing);
  return all.filter((repository) => !excluded.has(repository));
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
    if (leaf.kind === "filter") repositories = remaining(repositories, leaf, leaf !== part);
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

const languagesOf = ({ value, isExact }: Extract<Filter, { field: "lang" }>): ReadonlySet<string> =>
  isExact ? new Set([value]) : withDialects(value);

function rowsPassing(filter: Filter, corpus: Corpus): Uint8Array {
  const { scope, snapshot } = corpus;
  const table = pathTableOf(corpus);
  if (filter.field === "path") return rowsWithPath(filter.value, corpus);
  if (filter.field === "filename") return rowsNamed(table.filenames, filter.value, scope);
  if (filter.field === "branch") return rowsOnRefs(corpus, refTestFor(filter.value, corpus), Level.word);
  if (filter.field === "lang") {
    const wanted = languagesOf(filter);
    return rowsWhere(scope, (row) => wanted.has(table.language.at(row) ?? ""));
  }
  const repositories = repositoriesPassing(filter, corpus.repositories);
  if (!repositories) {
    const wanted = TRAITS[filter.value as keyof typeof TRAITS];
    return rowsWhere(scope, (row) => ((table.traits.at(row) | traitsOfContent(snapshot.rows, row)) & wanted) !== 0);
  }
  const levels = new Uint8Array(scope.end);
  for (const { start, end } of repositories) levels.fill(Level.word, start, end);
  return levels;
}

/**
 * The repositories that may have a row of `rowsPassing` or, if the filter is excluded, any other row. A filter that has no
 * case here rules none out.
 */
export function repositoryFilterOf(filter: Filter, isExcluded: boolean): RepositoryFilter {
  if (repositoriesPassing(filter, []))
    return { kind: "repositories", choose: (all) => remaining(all, filter, isExcluded) };
  if (isExcluded) return ANY_REPOSITORY;
  if (filter.field === "path" || filter.field === "filename") return pathsMatching(filter.value);
  if (filter.field === "lang") return { kind: "language", anyOf: languagesOf(filter) };
  if (filter.field !== "branch") return ANY_REPOSITORY;
  const choose = (repositories: readonly Repository[]): Repository[] => {
    const isMeant = refTestFor(filter.value, { repositories });
    return repositories.filter(({ refs }) => refs.length === 0 || refs.some(isMeant));
  };
  return { kind: "repositories", choose };
}

/** The level of each row under a filter: the best, or none. */
export const applyFilter = (filter: Filter, corpus: Corpus): Uint8Array =>
  within(corpus.scope, rowsPassing(filter, corpus));
