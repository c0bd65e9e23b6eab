import { DowseError } from "../../../model/errors.ts";
import { withDialects } from "../../../model/languages.ts";
import type { Scope } from "../../../model/store.ts";
import type { View } from "../../../model/view.ts";
import type { Filter, NamePattern } from "../../../query/query.ts";
import { compileGlob } from "../../../sources/glob.ts";
import { foldCase } from "../../../text/words.ts";
import { isEmpty, masked, within } from "../../scopes.ts";
import { Level } from "../matching/level.ts";
import { Literal, Regex } from "../matching/needle.ts";
import { alternativesTo } from "./alternatives.ts";
import { NameList } from "./name-list.ts";
import { pathTableOf } from "./path-table.ts";
import { organizationOf, Trait, traitsOfContent } from "./traits.ts";

const TRAITS = { test: Trait.test, vendored: Trait.vendored, generated: Trait.generated | Trait.minified };

function rowsWhere({ start, end }: Scope, holds: (row: number) => boolean): Uint8Array {
  const levels = new Uint8Array(end);
  for (let row = start; row < end; row++) if (holds(row)) levels[row] = Level.word;
  return levels;
}

function rowsNamed(list: NameList, { form, text }: NamePattern, scope: Scope): Uint8Array {
  const nameOf = (row: number): string => list.names[row - list.firstRow];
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
  if (form === "regex") list.matching(new Regex(text, "insensitive").matcher).forEach(admit);
  else list.eachOccurrence(new Literal(text, false), scope, admit);
  return levels;
}

function rowsOfRepositories(view: View, pattern: NamePattern, nameOf: (repository: string) => string): Uint8Array {
  const { scope, snapshot } = view;
  const byRow = Array.from({ length: scope.end - scope.start }, (_, i) => snapshot.rows.repository(scope.start + i));
  const repositories = [...new Set(byRow)].filter(nameOf);
  const named = rowsNamed(new NameList(repositories.map(nameOf), 0), pattern, { start: 0, end: repositories.length });
  const wanted = new Set(repositories.filter((_, i) => named[i] !== 0));
  return rowsWhere(scope, (row) => wanted.has(byRow[row - scope.start]));
}

function rowsPassing(filter: Filter, view: View): Uint8Array {
  const { scope, snapshot } = view;
  const table = pathTableOf(view);
  switch (filter.field) {
    case "path":
      return rowsNamed(table.paths, filter.value, scope);
    case "filename":
      return rowsNamed(table.filenames, filter.value, scope);
    case "repo":
      return rowsOfRepositories(view, filter.value, (repository) => repository);
    case "org":
      return rowsOfRepositories(view, filter.value, organizationOf);
    case "lang": {
      const wanted = withDialects(filter.value);
      return rowsWhere(scope, (row) => wanted.has(table.language.at(row) ?? ""));
    }
    case "is": {
      if (filter.value === "fork" || filter.value === "archived") return new Uint8Array(scope.end);
      const wanted = TRAITS[filter.value];
      return rowsWhere(scope, (row) => ((table.traits.at(row) | traitsOfContent(snapshot.rows, row)) & wanted) !== 0);
    }
    case "branch":
      return new Uint8Array(scope.end);
  }
}

const admitsAny = (levels: Uint8Array, scope: Scope): boolean => !isEmpty(masked(scope, levels));

function works(filter: Filter, view: View): boolean {
  try {
    return admitsAny(within(view.scope, rowsPassing(filter, view)), view.scope);
  } catch (error) {
    // A value need not be a valid regex or glob.
    if (error instanceof DowseError) return false;
    throw error;
  }
}

function remedyFor(filter: Filter, view: View): string {
  const { field, value, typed } = filter;
  if (field === "branch" || field === "org" || value === "fork" || value === "archived") {
    return `; it applies to named repositories, not to a directory (to search for that text, type "${typed}" with the quotes)`;
  }
  const better = alternativesTo(filter, view).find((other) => works(other, view));
  return better ? `; try ${better.typed}` : "";
}

/** The level of each row under a filter: the best, or none. If no row passes, `complain` hears why and what would work. */
export function applyFilter(filter: Filter, view: View, complain: (message: string) => void): Uint8Array {
  const levels = within(view.scope, rowsPassing(filter, view));
  if (!admitsAny(levels, view.scope)) complain(`${filter.typed} matches no file${remedyFor(filter, view)}`);
  return levels;
}
