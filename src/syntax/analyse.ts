import type { Analysis, AnalysisStatus, Definition } from "../model/definitions.ts";
import type { Grammar } from "./dialect.ts";
import { DIALECTS } from "./dialects.ts";
import { latin1Of, lex, RegionCollector } from "./lexer.ts";
import { MAX_FILE_BYTES, MAX_PARSED_CHARACTERS, tooLarge } from "./limits.ts";
import { LineIndex } from "./lines.ts";
import { findPatterns, OutlineBuilder } from "./outline-builder.ts";
import { withTree } from "./parser.ts";
import { parserInput } from "./parser-input.ts";
import { reduceToSkeleton } from "./skeleton.ts";
import { readTree } from "./tree.ts";

/** The definitions, comments and strings of a text that has no byte order mark. `dialect` comes from `dialectOf`. */
export async function analyse(dialect: number, text: Buffer): Promise<Analysis> {
  const ranges = new RegionCollector();
  if (text.length > MAX_FILE_BYTES) return { definitions: [], ...ranges.finish(), status: tooLarge(MAX_FILE_BYTES) };

  const { lexis, patterns, grammar } = DIALECTS[dialect];
  const source = latin1Of(text);
  const lines = new LineIndex(source);
  const matched = new OutlineBuilder(text, lines);
  const parsed = new OutlineBuilder(text, lines);
  let code = text;
  if (lexis) {
    code = lex(text, lexis, ranges, source);
    const masked = latin1Of(code);
    if (patterns) findPatterns(masked, patterns, matched);
    if (grammar?.skeleton) reduceToSkeleton(code, masked, grammar.skeleton);
  }
  const status: AnalysisStatus = grammar ? await parse(code, grammar, parsed, ranges) : { kind: "whole" };
  return { definitions: matched.definitions.concat(parsed.definitions).sort(byPosition), ...ranges.finish(), status };
}

async function parse(
  code: Buffer,
  grammar: Grammar,
  outline: OutlineBuilder,
  ranges: RegionCollector,
): Promise<AnalysisStatus> {
  const input = parserInput(code, grammar.skeleton);
  if (!input) return tooLarge(MAX_PARSED_CHARACTERS);
  const { name } = grammar.variant?.when.test(input.text) ? grammar.variant : grammar;
  return withTree(name, input.text, (tree) => readTree(tree, grammar, input, outline, ranges));
}

const byPosition = (a: Definition, b: Definition): number => a.line - b.line || a.column - b.column;
