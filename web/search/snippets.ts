import type { Hit, Snippet } from "../../src/front/http/api-types.ts";

/** Of a structural match that goes on below its first line. */
const NODE_LINES = 6;

/** The hit with only its first snippets. Definitions, uses and structural matches come with all. */
export function withFirstSnippets(hit: Hit, count: number): Hit {
  const snippets = hit.snippets.slice(0, count);
  return { ...hit, snippets, moreLines: (hit.moreLines ?? 0) + hit.snippets.length - snippets.length };
}

function continuationOf({ line, node }: Snippet): Snippet[] {
  const [, ...rest] = node?.text.split(/\r?\n/, NODE_LINES + 1) ?? [];
  return rest.slice(0, NODE_LINES - 1).map((text, i) => ({
    line: line + 1 + i,
    column: 1,
    text,
    highlights: [[text.length - text.trimStart().length, text.length]],
    ...(rest.length === NODE_LINES && i === NODE_LINES - 2 && { truncated: true }),
  }));
}

/** One snippet for each line, with the highlights of all that lie on it. */
export function snippetsByLine({ snippets }: Hit): Map<number, Snippet> {
  const byLine = new Map<number, Snippet>();
  for (const snippet of [...snippets, ...snippets.flatMap(continuationOf)]) {
    const known = byLine.get(snippet.line);
    // Two windows of one long line have offsets of their own.
    if (known && !known.text.startsWith(snippet.text)) continue;
    const highlights = [...(known?.highlights ?? []), ...snippet.highlights].sort(([a], [b]) => a - b);
    byLine.set(snippet.line, { ...(known ?? snippet), highlights });
  }
  return byLine;
}
