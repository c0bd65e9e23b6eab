import type { ComponentChild, ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { number } from "../core/format.ts";
import type { Token, TokenKind } from "./tokens.ts";

export type Ranges = readonly (readonly [number, number])[];

/** A minified line is shown in steps, as laying out all of it would freeze the page. */
export const FIRST_CHARS = 2000;
const MORE_CHARS = 50_000;
/** A line that wraps goes on below its own indentation, up to so many steps of four columns. */
const MAX_DEPTH = 4;

/** Control characters and bidirectional overrides get stand-ins of the same length, so that offsets hold. */
const legible = (text: string): string =>
  text.replace(/[^\P{Cc}\t]|[\u202a-\u202e\u2066-\u2069]/gu, (char) =>
    char < " " ? String.fromCharCode(0x2400 + char.charCodeAt(0)) : "\ufffd",
  );

/** Text with some ranges in `<mark>`. `render` draws each stretch, marked or not. */
export function marked(
  text: string,
  ranges: Ranges = [],
  render = (from: number, to: number): ComponentChildren => legible(text.slice(from, to)),
): ComponentChildren[] {
  const parts: ComponentChildren[] = [];
  let at = 0;
  for (const [start, end] of ranges) {
    const [from, to] = [Math.max(at, start), Math.min(end, text.length)];
    if (to <= from) continue;
    parts.push(render(at, from), <mark>{render(from, to)}</mark>);
    at = to;
  }
  return [...parts, render(at, text.length)];
}

const NAME = /((?<![\p{L}\p{N}_$])[\p{L}_$][\p{L}\p{N}\p{M}_$]*)/u;
const WITHOUT_NAMES: readonly TokenKind[] = ["keyword", "string", "comment"];

interface Props {
  readonly text: string;
  readonly tokens?: readonly Token[];
  readonly highlights?: Ranges;
  /** Draws each identifier outside comments and strings. */
  readonly renderName?: (name: string) => ComponentChild;
}

/** One line of code. */
export function CodeText({ text: whole, tokens = [], highlights, renderName }: Props) {
  const [limit, setLimit] = useState(FIRST_CHARS);
  const text = legible(whole.slice(0, limit));
  const piece = (part: string, kind: TokenKind): ComponentChildren => {
    const hasNames = renderName && text.length <= FIRST_CHARS && !WITHOUT_NAMES.includes(kind);
    const content = hasNames ? part.split(NAME).map((bit, i) => (i % 2 ? renderName(bit) : bit)) : part;
    return kind === "plain" ? content : <span class={`syntax-${kind}`}>{content}</span>;
  };
  const indent = /^[ \t]*/.exec(text)?.[0] ?? "";
  const stretch = (from: number, to: number): ComponentChildren[] => {
    let at = Math.max(from, Math.min(indent.length, to));
    const pieces: ComponentChildren[] =
      at > from
        ? [
            <span key="indent" class="indent">
              {text.slice(from, at)}
            </span>,
          ]
        : [];
    for (const [end, kind] of [...tokens, [to, "plain"] as const]) {
      const stop = Math.min(end, to);
      if (stop > at) pieces.push(piece(text.slice(at, stop), kind));
      at = Math.max(at, stop);
    }
    return pieces;
  };
  return (
    <code class="code-text" data-depth={Math.min(MAX_DEPTH, indent.replaceAll("\t", "    ").length >> 2)}>
      {marked(text, highlights, stretch)}
      {whole.length > limit && (
        <button type="button" class="rest-of-line" onClick={() => setLimit(limit + MORE_CHARS)}>
          {number(whole.length - limit)} more characters
        </button>
      )}
    </code>
  );
}
