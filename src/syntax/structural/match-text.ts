import { isUtf8 } from "node:buffer";
import { MAX_PARSED_CHARACTERS, tooLarge } from "../limits.ts";
import { type Session, withSession } from "./ast-grep.ts";
import type { CompiledRule } from "./compile.ts";
import { type Syntax, syntaxOf } from "./languages.ts";
import { holds, inAnyEncoding } from "./needs.ts";
import { parseEnough, type Source } from "./parse-enough.ts";
import { ParsedText } from "./parsed-text.ts";
import type { StructuralMatch, TextMatches } from "./types.ts";
import { unparsedInTree } from "./unparsed.ts";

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
  if (text.hasSpoiltBytes)
    return { matches: [], omitted: "a rule would transform text that is not UTF-8, or not code" };
  const patterns = rules.flatMap(({ reach }) => reach.patterns);
  const unparsed = unparsedInTree(session.syntax.grammar, parsed, source.bytes, patterns, matches);
  return unparsed.length > 0 ? { matches, unparsed } : { matches };
}

/** The matches of a language's compiled rules in a text. */
export async function runRules(all: readonly CompiledRule[], language: string, text: Buffer): Promise<TextMatches> {
  const latin1 = text.toString("latin1");
  const rules = all.filter(({ reach }) => holds(reach.inFile, latin1));
  const isHidden = (rule: CompiledRule): boolean =>
    !rules.includes(rule) && holds(inAnyEncoding(rule.reach.inFile), latin1);
  if (rules.length < all.length && !isUtf8(text) && all.some(isHidden))
    return { matches: [], omitted: "it is not UTF-8, and the pattern has characters beyond ASCII" };
  if (rules.length === 0) return { matches: [] };
  let result: TextMatches = { matches: [] };
  const status = await withSession(syntaxOf(language) as Syntax, (session) => {
    result = matchesIn(session, rules, { bytes: text, latin1 });
  });
  return "reason" in status ? { matches: [], omitted: status.reason } : result;
}
