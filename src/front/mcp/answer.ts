// What all answers share: a budget, and notes in brackets that say what is not there or what may have been meant.

import { basename } from "node:path/posix";
import { DowseError } from "../../base/errors.ts";
import { type Omission, type Page, placeOf } from "../../model/page.ts";
import { asTerm } from "../../ops/suggest/suggestion.ts";
import { counted } from "../cli/format.ts";
import type { ToolCall } from "./tool.ts";

/** In characters. About 4,000 tokens of code. */
export const BUDGET = 16_000;
const NOTE_CHARS = 500;
/** What results may take, so that the notes always fit beside them. */
export const RESULT_CHARS = BUDGET - 3000;
const OMISSIONS_NAMED = 3;

/** At most `most` characters of a line, around a position, with a mark at each end that is cut. */
export function clipped(text: string, most: number, focus = 0): string {
  if (text.length <= most) return text;
  const start = Math.max(0, Math.min(focus - (most >> 2), text.length - most));
  const [before, after] = [start > 0 ? "…" : "", start + most < text.length ? "…" : ""];
  return before + text.slice(start, start + most).toWellFormed() + after;
}

/** How many of some blocks of text fit the budget, and at least one. */
export function countFitting(blocks: readonly string[]): number {
  let size = 0;
  const over = blocks.findIndex((block) => {
    size += block.length + 1;
    return size > RESULT_CHARS;
  });
  return over < 0 ? blocks.length : Math.max(1, over);
}

/** A path that holds a line break would pass for two results. */
export const shownPath = (path: string): string => (/[\n\r]/.test(path) ? JSON.stringify(path) : path);

/** Lines share one note for each reason, which names as many as fit. */
function lineNotes(lines: readonly Omission[], label: string): string[] {
  return [...new Set(lines.map(({ reason }) => reason))].slice(0, OMISSIONS_NAMED).map((reason) => {
    const places = lines.filter((line) => line.reason === reason).map((line) => shownPath(placeOf(line)));
    let note = `${label}, as ${reason}: ${places[0]}`;
    let named = 1;
    for (; named < places.length && note.length + places[named].length < NOTE_CHARS - 25; named++)
      note += `, ${places[named]}`;
    return named < places.length ? `${note} and ${places.length - named} more` : note;
  });
}

export function omissionNotes(omissions: readonly Omission[], label = "not searched"): string[] {
  const paths = omissions.filter(({ line }) => line === undefined);
  const named = paths.slice(0, OMISSIONS_NAMED).map(({ path, reason }) => `${shownPath(path)} (${reason})`);
  const others = paths.length > named.length ? ` and ${paths.length - named.length} more` : "";
  const lines = omissions.filter(({ line }) => line !== undefined);
  return [...(named.length > 0 ? [`${label}: ${named.join(", ")}${others}`] : []), ...lineNotes(lines, label)];
}

/** `last` says what was cut and how to go on, so it is never cut itself. */
export function answerOf(blocks: readonly string[], notes: readonly string[], last: string): string {
  const noted = notes.map((note) => `[${clipped(note, NOTE_CHARS)}]`);
  return `${clipped([...blocks, ...noted].join("\n"), BUDGET - last.length - 5)}\n[${last}]`.replace(/^\n/, "");
}

const PATHS_NAMED = 5;
const WORDS_NAMED = 5;
/** Metavariables, a regex's escapes, and filters but for the name after `sym:`. */
const NO_NAME = /\$+[A-Z_][A-Z\d_]*\b|\\.|\bsym:|\b[a-z]+:[^\s:]+/g;
const NAME = /[\p{L}_$][\p{L}\d_$]{2,}/gu;
const MAX_NAME_CHARS = 100;

/** What a question may have meant. */
export function correctionNotes({ corrections }: Page): string[] {
  return [...new Set(corrections.map(({ term }) => term))].map((term) => {
    const words = corrections.filter((correction) => correction.term === term).slice(0, WORDS_NAMED);
    return `nearest to ${term}: ${words.map(({ word, files }) => `${word} (${counted(files, "file")})`).join(", ")}`;
  });
}

/** The real names nearest to the one in a query or pattern. Of several, there is no telling which is wrong. */
export async function nearestNotes(call: ToolCall, typed: string): Promise<string[]> {
  const [name, ...others] = typed.replace(NO_NAME, " ").match(NAME) ?? [];
  if (!name || others.length > 0 || name.length > MAX_NAME_CHARS) return [];
  const page = await call.ask("def", { q: name, limit: 1 });
  return [...correctionNotes(page), ...page.notices];
}

/** A remark on the paths nearest to one that is not there, if any are. */
export async function nearestPaths(call: ToolCall, given: string): Promise<string[]> {
  const words = basename(given)
    .split(/[^\p{L}\d_]+/u)
    .filter(Boolean)
    .map((word) => asTerm(word.toLowerCase()));
  // The extension may be what is wrong.
  for (const terms of [words, words.slice(0, -1)].filter(({ length }) => length > 0)) {
    const { hits } = await call.ask("files", { q: terms.join(" "), limit: PATHS_NAMED });
    if (hits.length > 0) return [`nearest: ${hits.map((hit) => shownPath(call.pathOf(hit))).join(", ")}`];
  }
  return [];
}

/** A path that names no indexed file gets those that it may have meant. */
export async function orNearest<T>(answer: Promise<T>, given: string, call: ToolCall): Promise<T> {
  try {
    return await answer;
  } catch (error) {
    if (!(error instanceof DowseError && error.code === "not-found")) throw error;
    const [remedy = "ignored files and those outside the project are never read"] = await nearestPaths(call, given);
    throw new DowseError("not-found", `${given} is not an indexed file; ${remedy}`);
  }
}
