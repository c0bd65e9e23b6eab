// Structural matches in one text in hand.
import type { Node } from "web-tree-sitter";
import { MAX_PARSED_CHARACTERS, tooLarge } from "../limits.ts";
import { withTree } from "../parser.ts";
import { parserInput } from "../parser-input.ts";
import { type Session, withSession } from "./ast-grep.ts";
import { type CompiledRule, checkQuestion, languageFor, rulesFor } from "./compile.ts";
import { type Syntax, syntaxOf } from "./languages.ts";
import { holds } from "./needs.ts";
import { parseEnough, type Source } from "./parse-enough.ts";
import { ParsedText } from "./parsed-text.ts";
import type { Question, StructuralMatch, TextMatches } from "./types.ts";

const byPosition = (a: StructuralMatch, b: StructuralMatch): number => a.start - b.start || b.end - a.end;

function matchesIn(session: Session, rules: readonly CompiledRule[], source: Source): TextMatches {
  const parsed = parseEnough(
    session,
    rules.map(({ reach }) => reach),
    source,
  );
  if (parsed === "none") return { matches: [] };
  if (parsed === "too-large") return { matches: [], omitted: tooLarge(MAX_PARSED_CHARACTERS).reason };
  const text = new ParsedText(session, parsed, source);
  const matches = text.matches(rules).sort(byPosition);
  return text.hasSpoiltBytes
    ? { matches: [], omitted: "a rule would transform text that is not UTF-8, or not code" }
    : { matches };
}

/** The matches of a language's compiled rules in a text. */
export async function runRules(all: readonly CompiledRule[], language: string, text: Buffer): Promise<TextMatches> {
  const latin1 = text.toString("latin1");
  const rules = all.filter(({ reach }) => holds(reach.inFile, latin1));
  if (rules.length === 0) return { matches: [] };
  let result: TextMatches = { matches: [] };
  const status = await withSession(syntaxOf(language) as Syntax, (session) => {
    result = matchesIn(session, rules, { bytes: text, latin1 });
  });
  return "reason" in status ? { matches: [], omitted: status.reason } : result;
}

/**
 * The matches in a text that has no byte order mark. Its path gives its language. Every rule of that language runs:
 * to honour `files` and `ignores`, first narrow the question to the rules that apply to the path.
 */
export async function matchText(question: Question, path: string, text: Buffer): Promise<TextMatches> {
  checkQuestion(question);
  const language = await languageFor(question, path, text);
  return language ? runRules(await rulesFor(question, language), language, text) : { matches: [] };
}

function errorsIn(root: Node): number {
  let count = 0;
  for (const stack = [root]; stack.length > 0; ) {
    const node = stack.pop() as Node;
    const faulty = node.isError ? [] : node.children.filter((child) => child.hasError);
    if (faulty.length === 0 && node.hasError) count++;
    for (const child of faulty) stack.push(child);
  }
  return count;
}

/** Python's grammar takes a block without a statement, which Python refuses. */
const emptyBlocksIn = (root: Node): number =>
  root.descendantsOfType("block").filter((block) => block.children.every(({ type }) => type === "comment")).length;

/** How many places of a text do not parse. Undefined if its language has no grammar, or the parser gave up. */
export async function countSyntaxErrors(language: string | null, text: Buffer): Promise<number | undefined> {
  const syntax = syntaxOf(language);
  const input = syntax && parserInput(text, undefined);
  let count: number | undefined;
  if (input) {
    await withTree((syntax.page ?? syntax).grammar, input.text, (tree) => {
      count = errorsIn(tree.rootNode) + (syntax.statements?.areIndented ? emptyBlocksIn(tree.rootNode) : 0);
    });
  }
  return count;
}
