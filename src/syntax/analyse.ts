import type { Analysis, AnalysisStatus, Definition } from "../model/definitions.ts";
import { DIALECTS } from "./dialects.ts";
import { latin1Of, lex, RegionCollector } from "./lexer.ts";
import { MAX_FILE_BYTES, MAX_PARSED_CHARACTERS, tooLarge } from "./limits.ts";
import { LineIndex } from "./lines.ts";
import { findPatterns, OutlineBuilder } from "./outline-builder.ts";
import { type Parse, withParser } from "./parser.ts";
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
  const finish = (status: AnalysisStatus): Analysis => ({
    definitions: matched.definitions.concat(parsed.definitions).sort(byPosition),
    ...ranges.finish(),
    status,
  });
  if (!grammar) return finish({ kind: "whole" });
  const input = parserInput(code, grammar.skeleton);
  if (!input) return finish(tooLarge(MAX_PARSED_CHARACTERS));
  const read = (parse: Parse): Analysis => {
    const tree = parse(input.text);
    readTree(tree, grammar, input, parsed, ranges);
    return finish({ kind: tree.rootNode.hasError ? "errors" : "whole" });
  };
  return withParser((grammar.variant?.when.test(input.text) ? grammar.variant : grammar).name, read, finish);
}

const byPosition = (a: Definition, b: Definition): number => a.line - b.line || a.column - b.column;
