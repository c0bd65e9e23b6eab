// Runs highlight.js off the page's thread. Only positions come back, so no markup made from a file reaches the page.
import hljs from "highlight.js/lib/core";
import { GRAMMARS } from "./grammars.ts";
import type { ColourReply, ColourRequest, Colours, Token, TokenKind } from "./tokens.ts";

/** A longer line is minified or data, and stays plain. */
const MAX_LINE_CHARS = 1000;

const SCOPES: Record<TokenKind, string> = {
  plain: "subst",
  keyword: "keyword doctag template-tag deletion",
  string: "string regexp char link code",
  comment: "comment quote",
  constant: "number literal symbol attr attribute meta variable template-variable bullet selector-class selector-id",
  title: "title section",
  type: "type built_in",
  tag: "name selector-tag addition",
};
const KINDS = new Map(
  Object.entries(SCOPES).flatMap(([kind, scopes]) => scopes.split(" ").map((scope) => [scope, kind as TokenKind])),
);

/** highlight.js writes nested spans around escaped text, and nothing else. */
function coloursOf(html: string): Colours {
  const lines: Token[][] = [[]];
  const open: TokenKind[] = ["plain"];
  for (const [piece, scope] of html.matchAll(/<span class="(?:hljs-)?([^" ]*)[^>]*>|<\/span>|\n|[^<\n]+/g)) {
    const [tokens, kind] = [lines[lines.length - 1], open[open.length - 1]];
    if (scope !== undefined) open.push(kind === "comment" ? kind : (KINDS.get(scope) ?? kind));
    else if (piece === "</span>") open.pop();
    else if (piece === "\n") lines.push([]);
    else tokens.push([(tokens.at(-1)?.[0] ?? 0) + piece.replace(/&[^;]+;/g, "&").length, kind]);
  }
  return lines;
}

/** A snippet may start inside a block comment, whose opening it does not show. */
const startsInComment = (language: string, line: string): boolean =>
  /^\s+\*(\s|\/|$)/.test(line) && language !== "Markdown";

async function colour({ language, lines }: ColourRequest): Promise<Colours> {
  const grammar = await GRAMMARS[language]?.();
  if (!grammar) return [];
  if (!hljs.getLanguage(language)) hljs.registerLanguage(language.toLowerCase(), grammar.default);
  const lead = startsInComment(language, lines[0] ?? "") ? "/*" : "";
  const text = [lead, ...lines.map((line) => (line.length > MAX_LINE_CHARS ? "" : line))].join("\n");
  return coloursOf(hljs.highlight(text, { language, ignoreIllegals: true }).value).slice(1);
}

addEventListener("message", async ({ data }: MessageEvent<ColourRequest>) => {
  postMessage({ id: data.id, colours: await colour(data).catch(() => []) } satisfies ColourReply);
});
