// Says that a filter matches no file, and finds one that would.

import { type Audience, advised, DowseError, type Remedy } from "../../../base/errors.ts";
import { isElsewhereOn, isUnsynced, SEE_SYNCED } from "../../../corpus/branches.ts";
import { filesOf, organizationOf } from "../../../corpus/rows.ts";
import { includes, isEmpty, masked } from "../../../corpus/scopes.ts";
import type { Corpus } from "../../../model/corpus.ts";
import type { Scope } from "../../../model/store.ts";
import { parseQuery } from "../../../query/parser.ts";
import type { Filter, NamePattern } from "../../../query/query.ts";
import { allowedEdits, EditDistance } from "../../../text/edit-distance.ts";
import { keyOf } from "../../../text/words.ts";
import { applyFilter, refTestFor, repositoriesPassing } from "./filters.ts";
import { pathTableOf } from "./path-table.ts";

/** The value with each word that no path holds replaced by the nearest one that some path does. */
function respelled(text: string, corpus: Corpus): string {
  const { words } = pathTableOf(corpus);
  const isSeen = (row: number): boolean => includes(corpus.scope, row);
  return text.replace(/[\p{L}\p{N}_]+/gu, (word) => {
    const key = keyOf(word);
    const near = words
      .near(key, allowedEdits(key))
      .filter(({ files, directories }) => files.some(isSeen) || directories.some(isSeen));
    return near.sort((a, b) => a.edits - b.edits)[0]?.spelling ?? word;
  });
}

function otherValues({ form, text }: NamePattern, corpus: Corpus): string[] {
  const relative = text.replace(`${corpus.root}/`, "").replace(/^\.?\//, "");
  const below = relative.startsWith(corpus.prefix) ? relative.slice(corpus.prefix.length) : relative;
  const asRegex = `/${text.replace(/(?<!\\)\//g, "\\/")}/`;
  if (form === "regex") return [text];
  if (form === "whole") return [text, `/${text.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&")}/`];
  const asGlobs = form === "glob" ? [`**/${below}`, `*${below}`, `${below}*`, `*${below}*`] : [];
  const first = /[$(+[\\^|]|\.\*/.test(text) ? [asRegex] : [];
  return [...first, below, text.replaceAll("\\", "/"), ...asGlobs, respelled(below, corpus)];
}

function namesOf(field: "repo" | "org" | "branch", { scope, repositories }: Corpus): string[] {
  const seen = repositories.filter((repository) => filesOf(repository, scope) > 0);
  if (field === "branch") return seen.flatMap(({ refs }) => refs.map(({ name }) => name));
  return seen.map(({ name }) => (field === "org" ? organizationOf(name) : name));
}

/** The names that are a typo away from a text, whole or in their last part: the nearest first. */
function nearNames(text: string, names: readonly string[]): string[] {
  const key = keyOf(text);
  const distance = new EditDistance(key, Math.max(1, allowedEdits(key)));
  const editsTo = (name: string): number => distance.to(keyOf(name)) ?? Number.POSITIVE_INFINITY;
  return [...new Set(names)]
    .map((name) => ({ name, edits: Math.min(editsTo(name), editsTo(name.slice(name.lastIndexOf("/") + 1))) }))
    .filter(({ edits }) => Number.isFinite(edits))
    .sort((a, b) => a.edits - b.edits)
    .map(({ name }) => name);
}

function otherTexts(filter: Filter, corpus: Corpus): string[] {
  const prefix = filter.typed.slice(0, filter.typed.indexOf(":") + 1);
  switch (filter.field) {
    case "repo":
    case "org":
    case "branch": {
      const names = namesOf(filter.field, corpus);
      const isOnly = filter.field === "repo" && corpus.repositories.length === 1;
      return (isOnly ? names : nearNames(filter.value.text, names)).map((name) => prefix + name);
    }
    case "path":
      return otherValues(filter.value, corpus).map((value) => prefix + value);
    case "filename":
      return [
        `path:${filter.typed.slice(prefix.length)}`,
        ...otherValues(filter.value, corpus).map((value) => prefix + value),
      ];
    default:
      return [];
  }
}

/** What someone whose filter matches no file may have meant, likeliest first. */
function alternativesTo(filter: Filter, corpus: Corpus): Filter[] {
  return otherTexts(filter, corpus)
    .filter((text) => !/\s/.test(text) || text.endsWith("/"))
    .map((text) => parseQuery(text).condition)
    .filter((condition) => condition.kind === "filter");
}

const admitsAny = (levels: Uint8Array, scope: Scope): boolean => !isEmpty(masked(scope, levels));

/** Whether a repository whose rows are not loaded may have a file that passes. */
function mayPassElsewhere(filter: Filter, corpus: Corpus): boolean {
  if (filter.field === "branch") return isElsewhereOn(corpus, refTestFor(filter.value, corpus));
  const others = corpus.repositories.filter(({ elsewhere }) => elsewhere);
  return (repositoriesPassing(filter, others) ?? others).length > 0;
}

function matchesAnyFile(filter: Filter, corpus: Corpus): boolean {
  try {
    const isOfNames = ["repo", "org", "branch"].includes(filter.field);
    return admitsAny(applyFilter(filter, corpus), corpus.scope) || (isOfNames && mayPassElsewhere(filter, corpus));
  } catch (error) {
    // A value need not be a valid regex or glob.
    if (error instanceof DowseError) return false;
    throw error;
  }
}

function remedyFor(filter: Filter, corpus: Corpus): Remedy | undefined {
  const { field, value, typed } = filter;
  if (isUnsynced(corpus) && (field === "branch" || field === "org" || value === "fork" || value === "archived")) {
    const asText = `(to search for that text, type "${typed}" with the quotes)`;
    return {
      command: `it applies to named repositories, which --all searches ${asText}`,
      program: `it applies to named repositories, and this is a directory ${asText}`,
    };
  }
  const better = alternativesTo(filter, corpus).find((other) => matchesAnyFile(other, corpus));
  if (better) return { command: `try ${better.typed}`, program: `try ${better.typed}` };
  return !isUnsynced(corpus) && (field === "repo" || field === "org" || field === "branch") ? SEE_SYNCED : undefined;
}

/** A notice if no row passes a filter, with what would work. `levels` is what `applyFilter` gave. */
export function complaintsOf(
  filter: Filter,
  corpus: Corpus,
  levels: Uint8Array,
  audience: Audience | undefined,
): string[] {
  return admitsAny(levels, corpus.scope) || mayPassElsewhere(filter, corpus)
    ? []
    : [advised(`${filter.typed} matches no file`, remedyFor(filter, corpus), audience)];
}
