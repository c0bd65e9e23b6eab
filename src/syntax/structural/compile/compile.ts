// Compiles a question to the rules that run on one language. They are plain data, so any thread can use them.

import { DowseError, reasonOf } from "../../../base/errors.ts";
import { memoized } from "../../../base/memoized.ts";
import { withDialects } from "../../../model/languages.ts";
import { type MatcherSession, withSession } from "../ast-grep.ts";
import { precedenceOf } from "../fix/precedence.ts";
import { COMMENT_KINDS, type Template, templateOf, variablesIn } from "../fix/template.ts";
import { languagesOf, type PatternSyntax, parsedLanguageNamed, type Sigil, syntaxOf } from "../languages.ts";
import type {
  PatternObject,
  PatternQuestion,
  Rewrite,
  Rule,
  RuleBody,
  RuleCore,
  RuleNode,
  StructuralQuestion,
} from "../types.ts";
import { isBalanced, type PatternNode, parsePattern, placesOfVariable, readingOf } from "./pattern.ts";
import { type RuleReach, reachOf } from "./reach.ts";

const MAX_PATTERN_CHARACTERS = 10_000;
const MAX_TEMPLATE_CHARACTERS = 30_000;

export interface CompiledRule extends Partial<Pick<Rule, "id" | "message" | "fix" | "files" | "ignores">> {
  readonly core: RuleCore;
  readonly rewrites: readonly Rewrite[];
  readonly rewriters: readonly CompiledRule[];
  readonly sigil: Sigil;
  readonly reach: RuleReach;
  /** The names of its metavariables and transforms. */
  readonly variables: readonly string[];
  readonly template?: Template;
  /** It matches comments, so its fix may drop them. */
  readonly seeksComments: boolean;
  /** Of a rule with a fix: patterns of which the matched node fits one. Empty if none are known. */
  readonly shapes: readonly PatternNode[];
  /** Of a lone pattern: metavariables that stand in for a repeated one, each with that one's name. */
  readonly repeats?: readonly (readonly [standIn: string, name: string])[];
  /** See `PatternReading`. */
  readonly isDoubtful?: boolean;
}

export const isPatternKey = (key: string): boolean => key === "pattern" || key === "context";

export function patternsIn(value: unknown, key = ""): string[] {
  if (typeof value === "string") return isPatternKey(key) ? [value] : [];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) => patternsIn(inner, name));
}

export function variablesOf({ core, rewrites }: Pick<RuleBody, "core" | "rewrites">): string[] {
  const { transform = {}, ...matching } = core;
  const made = [...Object.keys(transform), ...rewrites.map(({ name }) => name)];
  return [...new Set([...patternsIn(matching).flatMap(variablesIn), ...made])];
}

const wildcardsIn = (text: string): string[] => text.match(/\$_[A-Z_\d]*(?!\w)/g) ?? [];

/** What is wrong with a template that follows these patterns and may use these names, if anything is. */
export function templateFault(
  template: string,
  patterns: readonly string[],
  variables: readonly string[],
): string | undefined {
  if (template.length > MAX_TEMPLATE_CHARACTERS)
    return `has more than ${MAX_TEMPLATE_CHARACTERS} characters; shorten it`;
  if (/\${3}(?![A-Z$])/.test(template)) return "uses $$$, which captures nothing; name it on both sides, as in $$$ARGS";
  // Written as text, it would take the place of whatever it matched.
  const wildcard = wildcardsIn(template).find((name) => patterns.flatMap(wildcardsIn).includes(name));
  if (wildcard) return `uses ${wildcard}, which matches any node and captures nothing; name it on both sides, as in $A`;
  const unbound = variablesIn(template).find((name) => !variables.includes(name));
  const known = variables.map((name) => `$${name}`).join(", ") || "none";
  return unbound && `uses $${unbound}, which no pattern captures; the metavariables are: ${known}`;
}

/** A pattern as the matcher is to get it. Without a language, it is for any in which it parses. */
export function checkedPattern(pattern: string, language: string | undefined): string {
  if (pattern.length > MAX_PATTERN_CHARACTERS)
    throw new DowseError("bad-query", `the pattern has more than ${MAX_PATTERN_CHARACTERS} characters; shorten it`);
  return withLiteralSuperglobals(pattern, language);
}

/** Refuses a question that no tree could answer, without loading a grammar. */
export function checkQuestion(question: StructuralQuestion): void {
  if ("rules" in question) return;
  const { lang, replacement = "" } = question;
  const pattern = checkedPattern(question.pattern, lang === undefined ? lang : parsedLanguageNamed(lang));
  if (pattern.trim() === "") throw new DowseError("bad-query", "the pattern is empty; try one such as 'parse($A)'");
  const fault = templateFault(replacement, [pattern], variablesIn(pattern));
  if (fault) throw new DowseError("bad-query", `the replacement ${fault}`);
}

/** Whether a question is asked of the files of a language. */
export function concerns(question: StructuralQuestion, language: string | null): language is string {
  const syntax = syntaxOf(language);
  if (!syntax) return false;
  if ("rules" in question) return question.rules.some((rule) => syntaxOf(rule.language) === syntax);
  if (question.lang === undefined) return language === "PHP" || !superglobalIn(question.pattern);
  return [...withDialects(parsedLanguageNamed(question.lang))].some((other) => syntaxOf(other) === syntax);
}

/** The matcher checks a rule only when it is given one to run. */
function faultOf({ adopt, parse }: MatcherSession, core: RuleCore): string | undefined {
  try {
    adopt(parse("")).matches(core);
    return undefined;
  } catch (error) {
    // Only the matcher's refusals are plain errors.
    if ((error as Error).constructor !== Error) throw error;
    return reasonOf(error).replaceAll("\n |->", " ");
  }
}

function seeksComments({ parse }: MatcherSession, core: RuleCore): boolean {
  const hasComment = (pattern: string): boolean =>
    /[/#]/.test(pattern) && parse(pattern).descendantsOfType(COMMENT_KINDS).length > 0;
  const sought = JSON.stringify(core, (key, value) => (key === "not" ? undefined : value));
  return /"kind":"\w*comment"/.test(sought) || patternsIn(core).some(hasComment);
}

/** A pattern with a strictness does not count, as that says what a match may have besides. */
function shapesOf(session: MatcherSession, { pattern, all = [], any = [] }: RuleNode): PatternNode[] {
  const own = typeof pattern === "object" && pattern.strictness ? undefined : parsePattern(session, pattern);
  const choices = any.map((choice) => shapesOf(session, choice));
  const chosen = choices.every(({ length }) => length > 0) ? choices.flat() : [];
  return [...(own ? [own] : []), ...all.flatMap((part) => shapesOf(session, part)), ...chosen];
}

function compiled(session: MatcherSession, rule: Partial<Rule> & Omit<RuleBody, "id">): CompiledRule {
  const text = rule.fix?.template.replaceAll("\r\n", "\n");
  const rewriters = (rule.rewriters ?? []).map((rewriter) => compiled(session, rewriter));
  const reach = reachOf(session, rule.core);
  const { hasTuples = false } = precedenceOf(session.syntax.grammar);
  const looksAround = rewriters.some((rewriter) => rewriter.reach.ancestors?.length !== 0);
  return {
    ...rule,
    rewriters,
    sigil: session.syntax.sigil,
    reach: looksAround ? { ...reach, ancestors: undefined } : reach,
    variables: variablesOf(rule),
    shapes: text === undefined ? [] : shapesOf(session, rule.core.rule),
    template: text === undefined ? undefined : templateOf(text, session.parse, hasTuples),
    seeksComments: text !== undefined && seeksComments(session, rule.core),
  };
}

/** The grammars of PHP, C#, Kotlin and Swift put such a node around each argument. */
const ARGUMENT_KINDS = ["argument", "value_argument"];

/**
 * To the matcher an argument never equals the same code elsewhere, so `isset($A) ? $A : $B` would match nothing. Such a
 * metavariable gets a new name each time that it recurs, and the captures are compared afterwards.
 */
function withStandIns(
  session: MatcherSession,
  pattern: PatternObject,
): Required<Pick<CompiledRule, "repeats">> & { pattern: PatternObject } {
  const shape = parsePattern(session, pattern);
  const isUsed = (name: string, asArgument: boolean): boolean =>
    placesOfVariable(shape, session.syntax.sigil + name).some(
      ({ kind }) => ARGUMENT_KINDS.includes(kind) === asArgument,
    );
  const seen = new Set<string>();
  const repeats: [string, string][] = [];
  const context = pattern.context.replace(/(?<!\$)\$([A-Z][A-Z_\d]*)/g, (variable, name: string) => {
    const recurs = seen.has(name);
    seen.add(name);
    if (!recurs || !isUsed(name, true) || !isUsed(name, false)) return variable;
    const standIn = `${name}__${repeats.length}`;
    repeats.push([standIn, name]);
    return `$${standIn}`;
  });
  return { pattern: { ...pattern, context }, repeats };
}

function compilePattern(given: MatcherSession, { pattern, replacement }: PatternQuestion): CompiledRule[] {
  const reading = readingOf(given, withLiteralSuperglobals(pattern).trim().replaceAll("\r\n", "\n"));
  if (!reading) return [];
  const session = given.with(reading.sigil);
  const { pattern: matched, repeats } = withStandIns(session, reading.pattern);
  const core = { rule: { pattern: matched } };
  if (faultOf(session, core)) return [];
  const fix = replacement === undefined ? undefined : { template: replacement };
  const rule = compiled(session, { core, fix, rewrites: [] });
  const variables = rule.variables.filter((name) => !repeats.some(([standIn]) => standIn === name));
  return [{ ...rule, variables, repeats, isDoubtful: reading.isDoubtful }];
}

/** ast-grep takes such a pattern, and finds nothing. With its brackets closed, one that has an error may still match. */
function patternFault({ parse }: MatcherSession, { rule: { pattern } }: RuleCore): string | undefined {
  const isBroken = typeof pattern === "string" && !isBalanced(pattern) && parse(pattern).hasError;
  return isBroken ? `the pattern ${pattern} does not parse; close its brackets` : undefined;
}

function bodyFault(session: MatcherSession, { core, fix }: RuleBody): string | undefined {
  const expansions = [fix?.expandStart, fix?.expandEnd].flatMap((expansion) =>
    expansion ? { rule: { follows: expansion }, utils: core.utils } : [],
  );
  return [core, ...expansions].map((part) => faultOf(session, part)).find(Boolean) ?? patternFault(session, core);
}

function compileRule(session: MatcherSession, rule: Rule): CompiledRule | string {
  const fault = [rule, ...rule.rewriters].map((body) => bodyFault(session, body)).find(Boolean);
  return fault ? `${rule.path}: rule ${rule.id}: ${fault}` : compiled(session, rule);
}

async function compile(question: StructuralQuestion, syntax: PatternSyntax): Promise<CompiledRule[]> {
  const compileAll = (session: MatcherSession): (CompiledRule | string)[] =>
    "rules" in question
      ? question.rules.filter((rule) => syntaxOf(rule.language) === syntax).map((rule) => compileRule(session, rule))
      : compilePattern(session, question);
  const results = await withSession(syntax, compileAll, ({ reason }) =>
    "rules" in question ? [`a pattern of the rules cannot be read, as ${reason}; simplify it`] : [],
  );
  const fault = results.find((result) => typeof result === "string");
  if (fault) throw new DowseError("bad-query", fault);
  return results as CompiledRule[];
}

const compilerOf = memoized((question: StructuralQuestion) =>
  memoized((syntax: PatternSyntax) => compile(question, syntax)),
);

/** The rules for the files of a language. There are none for a pattern that does not parse in it. */
export function rulesFor(question: StructuralQuestion, language: string | null): Promise<CompiledRule[]> {
  const syntax = syntaxOf(language);
  return syntax && concerns(question, language) ? compilerOf(question)(syntax) : Promise.resolve([]);
}

export const parsesCleanly = (rules: readonly CompiledRule[] | undefined): boolean =>
  !!rules?.[0] && !rules[0].isDoubtful;

/** The language in which a file is read for a question: the first of its own that the question can be asked in. */
export async function languageFor(question: StructuralQuestion, path: string, text: Buffer): Promise<string | null> {
  const languages = languagesOf(path, text);
  for (const language of languages) if (parsesCleanly(await rulesFor(question, language))) return language;
  return languages.find((language) => concerns(question, language)) ?? languages[0];
}

// `$_GET` and PHP's other superglobals look like metavariables. Read as such they would match any node, which is never meant.

const SUPERGLOBAL = /(?<!\$)\$(GLOBALS|_(?:GET|POST|SERVER|FILES|COOKIE|SESSION|REQUEST|ENV))\b/g;

const superglobalIn = (pattern: string): string | undefined => pattern.match(SUPERGLOBAL)?.[0];

/** To PHP's grammar `$ _GET` is the same variable, and to the matcher it is no metavariable. */
export function withLiteralSuperglobals(pattern: string, language = "PHP"): string {
  const name = superglobalIn(pattern);
  if (name && language !== "PHP")
    throw new DowseError("bad-query", `${name} is kept for PHP's own variable; in ${language}, write one such as $A`);
  return pattern.replace(SUPERGLOBAL, "$$ $1");
}
