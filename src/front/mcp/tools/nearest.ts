// What a question that found nothing may have meant.

import { basename } from "node:path/posix";
import { DowseError } from "../../../base/errors.ts";
import type { Page } from "../../../model/page.ts";
import { asTerm } from "../../../ops/suggest/suggestion.ts";
import { counted } from "../../cli/format.ts";
import type { Codebase } from "../codebase.ts";
import { askNoted } from "../codebase.ts";
import { shownPath } from "./answer.ts";

const PATHS_NAMED = 5;
const WORDS_NAMED = 5;
/** Metavariables, a regex's escapes, and filters but for the name after `sym:`. */
const NO_NAME = /\$+[A-Z_][A-Z\d_]*\b|\\.|\bsym:|\b[a-z]+:[^\s:]+/g;
const NAME = /[\p{L}_$][\p{L}\d_$]{2,}/gu;
const MAX_NAME_CHARS = 100;

export function correctionNotes({ corrections }: Page): string[] {
  return [...new Set(corrections.map(({ term }) => term))].map((term) => {
    const words = corrections.filter((correction) => correction.term === term).slice(0, WORDS_NAMED);
    return `nearest to ${term}: ${words.map(({ word, files }) => `${word} (${counted(files, "file")})`).join(", ")}`;
  });
}

/** The real names nearest to the one in a query or pattern. Of several, there is no telling which is wrong. */
export async function nearestNotes(codebase: Codebase, typed: string, signal: AbortSignal): Promise<string[]> {
  const [name, ...others] = typed.replace(NO_NAME, " ").match(NAME) ?? [];
  if (!name || others.length > 0 || name.length > MAX_NAME_CHARS) return [];
  const page = await askNoted(codebase, "def", { q: name, limit: 1 }, signal);
  return [...correctionNotes(page), ...page.notices];
}

/** A remark on the paths nearest to one that is not there, if any are. */
export async function nearestPaths(codebase: Codebase, given: string, signal: AbortSignal): Promise<string[]> {
  const words = basename(given)
    .split(/[^\p{L}\d_]+/u)
    .filter(Boolean)
    .map((word) => asTerm(word.toLowerCase()));
  // The extension may be what is wrong.
  for (const terms of [words, words.slice(0, -1)].filter(({ length }) => length > 0)) {
    const { hits } = await codebase.ask("files", { q: terms.join(" "), limit: PATHS_NAMED, signal });
    if (hits.length > 0) return [`nearest: ${hits.map((hit) => shownPath(codebase.pathOf(hit))).join(", ")}`];
  }
  return [];
}

/** A path that names no indexed file gets those that it may have meant. */
export async function orNearest<T>(
  answer: Promise<T>,
  given: string,
  codebase: Codebase,
  signal: AbortSignal,
): Promise<T> {
  try {
    return await answer;
  } catch (error) {
    if (!(error instanceof DowseError && error.code === "not-found")) throw error;
    const [remedy = "ignored files and those outside the project are never read"] = await nearestPaths(
      codebase,
      given,
      signal,
    );
    throw new DowseError("not-found", `${given} is not an indexed file; ${remedy}`);
  }
}
