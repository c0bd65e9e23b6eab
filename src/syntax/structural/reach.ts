// What can be told of a rule's matches without running it: the text that they hold, their kinds, and how far it looks.
import type { Session } from "./ast-grep.ts";
import type { Syntax } from "./languages.ts";
import { type Literal, literalOf, type Needs, NOTHING } from "./needs.ts";
import { readShape, type Shape, someShape } from "./shape.ts";
import type { RuleCore, RuleNode } from "./types.ts";

export interface Reach {
  /** Of the matched node's own text. */
  readonly inNode: Needs;
  readonly inFile: Needs;
  /** Those that the matched node can have, or undefined for any. */
  readonly kinds: readonly string[] | undefined;
  /** The kinds of the ancestors that it looks for. Undefined if they can be any, or it looks at siblings or positions. */
  readonly ancestors: readonly string[] | undefined;
  /** Patterns of which a match holds one, by which it is looked for in code that has no tree. Empty if none are known. */
  readonly patterns: readonly string[];
}

const ANY: Reach = { inNode: NOTHING, inFile: NOTHING, kinds: undefined, ancestors: [], patterns: [] };
const UNBOUNDED: Reach = { ...ANY, ancestors: undefined };

/** Past so many, constraints multiply them no more. */
const MAX_PATTERNS = 20;

const NAME_KIND = /identifier$|^(?:name|constant)$/;
/** `^name$`, `part` or `^(one|other)$`. */
const PLAIN_REGEX = /^\^?(?:(\w+(?:\|\w+)*)|\((?:\?:)?(\w+(?:\|\w+)*)\))\$?$/;

const needing = (needs: Needs): Reach => ({ ...ANY, inNode: needs, inFile: needs });

const union = (lists: readonly (readonly string[] | undefined)[]): string[] | undefined =>
  lists.includes(undefined) ? undefined : [...new Set(lists.flatMap((list) => list ?? []))];

function combine(kind: "and" | "or", parts: readonly Reach[]): Reach {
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
function literalsOf(shape: Shape, strictness: string, syntax: Syntax): Literal[] {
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

class Survey {
  readonly #session: Session;
  readonly #core: RuleCore;
  readonly #utilities = new Map<string, Reach>();

  constructor(session: Session, core: RuleCore) {
    this.#session = session;
    this.#core = core;
  }

  whole(): Reach {
    const { rule, constraints = {} } = this.#core;
    const shape = this.#shapeOf(rule);
    const parts = Object.entries(constraints).map(([name, constraint]): Reach => {
      const reach = { ...this.#of(constraint), kinds: undefined };
      const variable = this.#session.syntax.sigil + name;
      // A constraint on a metavariable that a match leaves unbound does not apply.
      const isBound = shape && someShape(shape, ({ takes, text }) => takes === "one" && text === variable);
      return isBound ? reach : { ...ANY, ancestors: reach.ancestors };
    });
    const whole = combine("and", [this.#of(rule), ...parts]);
    // Without its constraint, the `$F` of `$F($A)` would stand for every function.
    const filled = (pattern: string, [name, constraint]: [string, RuleNode]): string[] => {
      const variable = new RegExp(`(?<!\\$)\\$${name}\\b`, "g");
      const { patterns } = this.#of(constraint);
      const isFilled = /^\w+$/.test(name) && patterns.length > 0 && variable.test(pattern);
      return isFilled ? patterns.map((inner) => pattern.replace(variable, () => inner)) : [pattern];
    };
    const patterns = Object.entries(constraints).reduce(
      (all, entry) => (all.length > MAX_PATTERNS ? all : all.flatMap((pattern) => filled(pattern, entry))),
      whole.patterns,
    );
    return { ...whole, patterns };
  }

  #of(rule: RuleNode): Reach {
    const { kind, regex, inside, has, precedes, follows, all = [], any, not, matches, stopBy } = rule;
    const parts = [this.#ofPattern(rule), ...all.map((part) => this.#of(part))];
    // Anything but a word is a selector, which may name parents and siblings.
    if (kind !== undefined) parts.push(/^\w+$/.test(kind) && kind !== "ERROR" ? { ...ANY, kinds: [kind] } : UNBOUNDED);
    if (regex !== undefined) parts.push(reachOfRegex(regex));
    if (rule.nthChild !== undefined || rule.range !== undefined) parts.push(UNBOUNDED);
    if (has) parts.push({ ...this.#of(has), kinds: undefined });
    if (inside) {
      const { inFile, kinds, ancestors } = this.#of(inside);
      parts.push({ ...ANY, inFile, ancestors: union([kinds, ancestors]) });
    }
    for (const sibling of [precedes, follows])
      if (sibling) parts.push({ ...UNBOUNDED, inFile: this.#of(sibling).inFile });
    if (any) parts.push(combine("or", any.map(this.#of, this)));
    if (not) parts.push({ ...ANY, ancestors: this.#of(not).ancestors });
    if (typeof stopBy === "object") {
      const { kinds, ancestors } = this.#of(stopBy);
      parts.push({ ...ANY, ancestors: union([kinds, ancestors]) });
    }
    if (matches !== undefined) parts.push(this.#ofUtility(matches));
    return combine("and", parts);
  }

  #ofUtility(id: string): Reach {
    if (!this.#utilities.has(id)) {
      const utility = this.#core.utils?.[id];
      // This is what a utility that names itself gets.
      this.#utilities.set(id, UNBOUNDED);
      if (utility) this.#utilities.set(id, this.#of(utility));
    }
    return this.#utilities.get(id) as Reach;
  }

  #shapeOf({ pattern }: RuleNode): Shape | undefined {
    if (pattern === undefined) return undefined;
    return readShape(this.#session, typeof pattern === "string" ? { context: pattern } : pattern);
  }

  #ofPattern(rule: RuleNode): Reach {
    const shape = this.#shapeOf(rule);
    if (!shape) return ANY;
    const strictness = (typeof rule.pattern === "object" && rule.pattern.strictness) || "smart";
    const hasKind = !shape.takes && shape.kind !== "ERROR" && strictness !== "template";
    return {
      ...needing({ kind: "sequence", of: literalsOf(shape, strictness, this.#session.syntax) }),
      kinds: hasKind ? [shape.kind] : undefined,
      patterns: shape.takes ? [] : [shape.text.replaceAll(this.#session.syntax.sigil, "$")],
    };
  }
}

function reachOfRegex(regex: string): Reach {
  const [, bare, grouped] = PLAIN_REGEX.exec(regex) ?? [];
  const words = (bare ?? grouped)?.split("|");
  if (!words) return ANY;
  return {
    ...needing({ kind: "or", of: words.map((word) => ({ kind: "sequence", of: [literalOf(word, false)] })) }),
    patterns: words,
  };
}

export const reachOf = (session: Session, core: RuleCore): Reach => new Survey(session, core).whole();
