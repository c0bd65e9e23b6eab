// A line as a hit shows it: with its highlights, and the definition on or around it.

import type { Definition } from "../model/definitions.ts";
import type { Snippet } from "../model/page.ts";
import { lastAtMostInList } from "../text/binary-search.ts";
import { pathFromBytes, pathToBytes } from "../text/paths.ts";
import { isWhole, type Span } from "./search/matching/needle.ts";

/** In UTF-16 units: the most of a line that a snippet holds, and how much of that precedes the match in a longer one. */
const WINDOW = 400;
const LEAD = 80;
/** No snippet holds text that is further from its match. */
const WINDOW_BYTES = 4 * WINDOW;

/** Spans in order, with those that overlap made one and empty ones dropped. */
export function merged(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else if (start < end) result.push([start, end]);
  }
  return result;
}

function windowOf(text: string, spans: readonly Span[]): Span {
  if (text.length <= WINDOW) return [0, text.length];
  const [focus] = spans.find(([start, end]) => isWhole(text, start, end)) ?? spans[0] ?? [0];
  const start = Math.max(0, Math.min(focus - LEAD, text.length - WINDOW));
  const splitsPair = (at: number): number => Number((text.codePointAt(at - 1) ?? 0) > 0xffff);
  return [start + splitsPair(start), start + WINDOW - splitsPair(start + WINDOW)];
}

/** One line as it is shown, given a way to find the matches in it. */
export function snippetOf(line: number, bytes: Buffer, find: (text: string) => Span[]): Snippet {
  // Decoded as a path is, with a stand-in for each stray byte, the text still tells each match's column.
  const text = pathFromBytes(bytes);
  const spans = merged(find(text));
  const [from, to] = windowOf(text, spans);
  const visible = spans.filter(([start, end]) => end > from && start < to);
  const first = visible.length > 0 ? Math.max(from, visible[0][0]) : 0;
  return {
    line,
    column: 1 + (bytes.length === text.length ? first : pathToBytes(text.slice(0, first)).length),
    text: text.slice(from, to).toWellFormed(),
    highlights: visible.map(([start, end]) => [Math.max(from, start) - from, Math.min(to, end) - from]),
    ...(to - from < text.length && { truncated: true }),
  };
}

/** A line, without its end, in which a name is highlighted at each of some ascending byte offsets. */
export function nameSnippet(line: number, whole: Buffer, name: string, offsets: readonly number[]): Snippet {
  // A minified line is asked for once for each of its definitions, so only what can be shown is decoded.
  const start = Math.max(0, offsets[0] - WINDOW_BYTES);
  const bytes = whole.subarray(start, offsets[offsets.length - 1] + WINDOW_BYTES);
  const snippet = snippetOf(line, bytes, (text) => {
    let [byte, unit] = [0, 0];
    return offsets.map((offset) => {
      const next = offset - start;
      unit += text.length === bytes.length ? next - byte : pathFromBytes(bytes.subarray(byte, next)).length;
      byte = next;
      return [unit, Math.min(text.length, unit + name.length)];
    });
  });
  return start === 0 ? snippet : { ...snippet, column: snippet.column + start };
}

/** The definitions on and around some lines of one file. */
export class LineContexts {
  readonly #onLine = new Map<number, Definition[]>();
  readonly #narrowest = new Map<number, Definition>();

  /** The definitions are in the file's order. */
  constructor(definitions: readonly Definition[], lines: readonly number[]) {
    for (const definition of definitions) {
      const others = this.#onLine.get(definition.line);
      if (others) others.push(definition);
      else this.#onLine.set(definition.line, [definition]);
    }
    const sorted = lines.toSorted((a, b) => a - b);
    // Narrow definitions take their lines first. Per position, `skip` leads past lines that are taken.
    const skip = sorted.map((_, i) => i + 1);
    const span = ({ firstLine, lastLine }: Definition): number => lastLine - firstLine;
    for (const definition of definitions.toSorted((a, b) => span(a) - span(b))) {
      const end = lastAtMostInList(sorted, definition.lastLine) + 1;
      for (let at = lastAtMostInList(sorted, definition.firstLine - 1) + 1; at < end; ) {
        const next = skip[at];
        if (!this.#narrowest.has(sorted[at])) this.#narrowest.set(sorted[at], definition);
        skip[at] = Math.max(next, end);
        at = next;
      }
    }
  }

  /** Adds to a snippet the definition on its line of which `isMatched` holds, or else the narrowest around it. */
  annotate(snippet: Snippet, isMatched: (definition: Definition) => boolean): Snippet {
    const defines = this.#onLine.get(snippet.line)?.find(isMatched);
    if (defines) return { ...snippet, defines };
    const within = this.#narrowest.get(snippet.line);
    return within ? { ...snippet, within } : snippet;
  }
}
