// Checks of YAML that its parser lacks: limits on size, and the usual mistakes of pasting.
import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import { encodingProblemOf } from "./decode.ts";

export interface YamlFault {
  readonly offset: number;
  readonly why: string;
}

/** The parser recurses for each level, compares each key with all before it, and walks the whole for each alias. */
const LIMITS = {
  "levels of nesting": 100,
  "keys in one mapping": 2000,
  aliases: 2000,
  "words, signs and lines": 1_000_000,
};

/** Loaded on first use, as that is slow and most commands read no YAML. */
export const yamlLibrary = (): typeof Yaml => createRequire(import.meta.url)("yaml");

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

/** Where a text passes a limit, found in linear time. */
export function exceededLimitIn(text: string): YamlFault | undefined {
  const { Lexer, Parser } = yamlLibrary();
  const parser = new Parser();
  const counts = { "levels of nesting": 0, "keys in one mapping": 0, aliases: 0, "words, signs and lines": 0 };
  const names = Object.keys(LIMITS) as (keyof typeof LIMITS)[];
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    const top = parser.stack.at(-1);
    const isMapping = top?.type === "block-map" || (top?.type === "flow-collection" && top.start.source === "{");
    counts["levels of nesting"] = parser.stack.length - 2;
    counts["keys in one mapping"] = isMapping ? top.items.length : 0;
    counts.aliases += Number(lexeme[0] === "*");
    counts["words, signs and lines"] += Number(lexeme[0] > " " || lexeme.endsWith("\n"));
    const passed = names.find((name) => counts[name] > LIMITS[name]);
    if (passed) return { offset: parser.offset, why: `it has more than ${LIMITS[passed]} ${passed}; make it simpler` };
  }
  return undefined;
}

const PASTE_ERRORS = [
  [/^[^#\n]*\u00a0/m, "this line has a no-break space; type a plain one in its place"],
  [/^```/m, "this line is a fence of Markdown's; remove it, and its partner"],
] as const;

/** For YAML that does not parse: the likely mistake of saving or pasting, which helps more than the parser's message. */
export function pasteErrorIn(text: string): YamlFault | undefined {
  const problem = encodingProblemOf(text);
  if (problem) return { offset: 0, why: problem };
  return PASTE_ERRORS.map(([sign, why]) => ({ offset: text.search(sign), why })).find(({ offset }) => offset >= 0);
}
