// What can be told of a rule's matches without running it: the text that they hold, their kinds, and how far it looks.
import type { MatcherSession } from "../ast-grep.ts";
import type { PatternSyntax } from "../languages.ts";
import type { RuleCore, RuleNode } from "../types.ts";
import { type PatternNode, parsePattern, placesOfVariable } from "./pattern.ts";
import { literalOf, NO_REQUIREMENT, type RequiredLiteral, type RequiredText } from "./required-text.ts";

export interface RuleReach {
  /** What the matched node's own text must hold. */
  readonly inNode: RequiredText;
  /** What its file must hold. */
  readonly inFile: RequiredText;
  /** The kinds that the matched node can have, or undefined for any. */
  readonly kinds: readonly string[] | undefined;
  /** The kinds of the ancestors that it looks for. Undefined if they can be any, or it looks at siblings or positions. */
  readonly ancestors: readonly string[] | undefined;
  /** Patterns of which a match holds one, by which it is looked for in code that has no tree. Empty if none are known. */
  readonly patterns: readonly string[];
}

const ANY: RuleReach = {
  inNode: NO_REQUIREMENT,
  inFile: NO_REQUIREMENT,
  kinds: undefined,
  ancestors: [],
  patterns: [],
};
const UNBOUNDED: RuleReach = { ...ANY, ancestors: undefined };

/** Each constraint multiplies the patterns by its alternatives. Beyond this many, constraints are no longer filled in. */
const MAX_PATTERNS = 20;

const NAME_KIND = /identifier$|^(?:name|constant)$/;
/** `^name$`, `part` or `^(one|other)$`. */
const PLAIN_REGEX = /^\^?(?:(\w+(?:\|\w+)*)|\((?:\?:)?(\w+(?:\|\w+)*)\))\$?$/;

const requiring = (required: RequiredText): RuleReach => ({ ...ANY, inNode: required, inFile: required });

const union = (lists: readonly (readonly string[] | undefined)[]): string[] | undefined =>
  lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list ?? []))];

function combine(kind: "and" | "or", parts: readonly RuleReach[]): RuleReach {
  const kinds = parts.map((part) => part.kinds);
  const patterns = parts.map((part) => part.patterns);
  return {
    patterns: kind === "or" ? patterns.flat() : (patterns.find(({ length }) => length > 0) ?? []),
    inNode: { kind, of: parts.map(({ inNode }) => inNode) },
    inFile: { kind, of: parts.map(({ inFile }) => inFile) },
    kinds: kind === "or" ? union(kinds) : kinds.find(Boolean),
    ancestors: union(parts.map(({ ancestors }) => ancestors)),
  };
}

/** The leaves that the matcher cannot skip, in their order. */
function literalsOf(shape: PatternNode, strictness: string, syntax: PatternSyntax): RequiredLiteral[] {
  const { kind, text, isNamed, takes, children } = shape;
  if (takes || strictness === "signature") return [];
  if (children.length === 0) {
    if (isNamed) return [literalOf(text, strictness !== "template" && NAME_KIND.test(kind) && /^\w+$/.test(text))];
    const isKept = (strictness === "smart" || strictness === "cst") && syntax.fixedTokens?.test(text);
    return isKept ? [literalOf(text, false)] : [];
  }
  let followsEllipsis = false;
  return children.flatMap((child) => {
    if (followsEllipsis && !child.isNamed && !child.takes && child.children.length === 0) return [];
    followsEllipsis = child.takes === "many";
    return literalsOf(child, strictness, syntax);
  });
}

export function reachOf(session: MatcherSession, core: RuleCore): RuleReach {
  const utilities = new Map<string, RuleReach>();

  function ofRule(rule: RuleNode): RuleReach {
    const { kind, regex, inside, has, precedes, follows, all = [], any, not, matches, stopBy } = rule;
    const parts = [reachOfPattern(session, rule), ...all.map((part) => ofRule(part))];
    // Anything but a word is a selector, which may name parents and siblings.
    if (kind !== undefined) parts.push(/^\w+$/.test(kind) && kind !== "ERROR" ? { ...ANY, kinds: [kind] } : UNBOUNDED);
    if (regex !== undefined) parts.push(reachOfRegex(regex));
    if (rule.nthChild !== undefined || rule.range !== undefined) parts.push(UNBOUNDED);
    if (has) parts.push({ ...ofRule(has), kinds: undefined });
    if (inside) {
      const { inFile, kinds, ancestors } = ofRule(inside);
      parts.push({ ...ANY, inFile, ancestors: union([kinds, ancestors]) });
    }
    for (const sibling of [precedes, follows])
      if (sibling) parts.push({ ...UNBOUNDED, inFile: ofRule(sibling).inFile });
    if (any) parts.push(combine("or", any.map(ofRule)));
    if (not) parts.push({ ...ANY, ancestors: ofRule(not).ancestors });
    if (typeof stopBy === "object") {
      const { kinds, ancestors } = ofRule(stopBy);
      parts.push({ ...ANY, ancestors: union([kinds, ancestors]) });
    }
    if (matches !== undefined) parts.push(ofUtility(matches));
    return combine("and", parts);
  }

  function ofUtility(id: string): RuleReach {
    if (!utilities.has(id)) {
      const utility = core.utils?.[id];
      // This is what a utility that names itself gets.
      utilities.set(id, UNBOUNDED);
      if (utility) utilities.set(id, ofRule(utility));
    }
    return utilities.get(id) as RuleReach;
  }

  const { rule, constraints = {} } = core;
  const shape = parsePattern(session, rule.pattern);
  const parts = Object.entries(constraints).map(([name, constraint]): RuleReach => {
    const reach = { ...ofRule(constraint), kinds: undefined };

    // A constraint on a metavariable that a match leaves unbound does not apply.
    const isBound = placesOfVariable(shape, session.syntax.sigil + name).length > 0;
    return isBound ? reach : { ...ANY, ancestors: reach.ancestors };
  });
  const whole = combine("and", [ofRule(rule), ...parts]);
  // Without its constraint, the `$F` of `$F($A)` would stand for every function.
  const filled = (pattern: string, [name, constraint]: [string, RuleNode]): string[] => {
    const variable = new RegExp(`(?<!\\$)\\$${name}\\b`, "g");
    const { patterns } = ofRule(constraint);
    const isFilled = /^\w+$/.test(name) && patterns.length > 0 && variable.test(pattern);
    return isFilled ? patterns.map((inner) => pattern.replace(variable, () => inner)) : [pattern];
  };
  const patterns = Object.entries(constraints).reduce(
    (all, entry) => (all.length > MAX_PATTERNS ? all : all.flatMap((pattern) => filled(pattern, entry))),
    whole.patterns,
  );
  return { ...whole, patterns };
}

function reachOfRegex(regex: string): RuleReach {
  const [, bare, grouped] = PLAIN_REGEX.exec(regex) ?? [];
  const words = (bare ?? grouped)?.split("|");
  if (!words) return ANY;
  return {
    ...requiring({ kind: "or", of: words.map((word) => ({ kind: "sequence", of: [literalOf(word, false)] })) }),
    patterns: words,
  };
}

function reachOfPattern(session: MatcherSession, rule: RuleNode): RuleReach {
  const shape = parsePattern(session, rule.pattern);
  if (!shape) return ANY;
  const strictness = (typeof rule.pattern === "object" && rule.pattern.strictness) || "smart";
  const hasKind = !shape.takes && shape.kind !== "ERROR" && strictness !== "template";
  return {
    ...requiring({ kind: "sequence", of: literalsOf(shape, strictness, session.syntax) }),
    kinds: hasKind ? [shape.kind] : undefined,
    patterns: shape.takes ? [] : [shape.text.replaceAll(session.syntax.sigil, "$")],
  };
}
