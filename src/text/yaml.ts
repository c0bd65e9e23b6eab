// What is wrong with YAML that its parser does not tell.
import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import { misformOf } from "./decode.ts";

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

/** It takes long to load, and a pattern needs none. */
export const yamlLibrary = (): typeof Yaml => createRequire(import.meta.url)("yaml");

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

/** Where a text passes a limit, found in linear time. */
export function excessIn(text: string): YamlFault | undefined {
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

const SLIPS = [
  [/^[^#\n]*\u00a0/m, "this line has a no-break space; type a plain one in its place"],
  [/^```/m, "this line is a fence of Markdown's; remove it, and its partner"],
] as const;

/** What saving or pasting has done to YAML that does not parse. It tells more than the parser's own complaint. */
export function slipIn(text: string): YamlFault | undefined {
  const misform = misformOf(text);
  if (misform) return { offset: 0, why: misform };
  return SLIPS.map(([sign, why]) => ({ offset: text.search(sign), why })).find(({ offset }) => offset >= 0);
}
