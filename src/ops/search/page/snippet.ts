import type { Snippet } from "../../../model/page.ts";
import { pathFromBytes, pathToBytes } from "../../../text/paths.ts";
import { isWhole, type Span } from "../matching/needle.ts";

/** In UTF-16 units: the most of a line that a snippet holds, and how much of that precedes the match in a longer one. */
const WINDOW = 400;
const LEAD = 80;
/** No snippet holds text that is further from its match. */
export const WINDOW_BYTES = 4 * WINDOW;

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
