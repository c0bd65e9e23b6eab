import type { Hit, Snippet } from "../../src/front/http/api-types.ts";
import { get } from "../core/api.ts";
import { addressOf } from "../core/links.ts";
import { snippetsByLine } from "./snippets.ts";

/** Consecutive lines of a file, which are coloured together. */
export interface Run {
  readonly from: number;
  readonly lines: readonly string[];
  /** Those of the whole file, by their lines. The other lines are context. */
  readonly snippets: ReadonlyMap<number, Snippet>;
}

/** A hit as its card shows it. */
export interface Excerpt {
  readonly hit: Hit;
  readonly runs: readonly Run[];
}

/** The same for one file in any two answers. */
export const identityOf = ({ repo, path, branches }: Hit): string => `${repo}\0${path}\0${branches?.[0]}`;

export function excerptOf(hit: Hit, context: ReadonlyMap<number, string> = new Map()): Excerpt {
  const snippets = snippetsByLine(hit);
  const texts = new Map(context);
  for (const { line, text, truncated } of snippets.values()) if (truncated || !texts.has(line)) texts.set(line, text);
  const runs: (Run & { lines: string[] })[] = [];
  for (const [line, text] of [...texts].sort(([a], [b]) => a - b)) {
    const last = runs.at(-1);
    if (last && last.from + last.lines.length === line) last.lines.push(text);
    else runs.push({ from: line, lines: [text], snippets });
  }
  return { hit, runs };
}

export const textsOf = ({ hit, runs }: Excerpt) => runs.map(({ lines }) => [hit.language, lines] as const);

/** Snippets this near each other get their context by one request. */
const NEAR_LINES = 500;

/** The lines within `radius` of a hit's snippets, by their numbers. */
export async function contextOf(hit: Hit, radius: number): Promise<Map<number, string>> {
  const groups: Snippet[][] = [];
  for (const snippet of [...snippetsByLine(hit).values()].sort((a, b) => a.line - b.line)) {
    const last = groups.at(-1);
    if (last && snippet.line - last[0].line < NEAR_LINES) last.push(snippet);
    else groups.push([snippet]);
  }
  const context = new Map<number, string>();
  for (const group of radius > 0 ? groups : []) {
    const [from, to] = [Math.max(1, group[0].line - radius), group[group.length - 1].line + radius];
    const { lines } = await get("lines", { ...addressOf(hit), from, to });
    for (const [i, text] of lines.entries()) {
      if (group.some(({ line }) => Math.abs(line - from - i) <= radius)) context.set(from + i, text);
    }
  }
  return context;
}
