// A pattern's tree as ast-grep builds it, and the context in which a pattern parses best. The matcher does not expose its
// own tree, which is needed to tell what text a match must hold.

import type { Node } from "web-tree-sitter";
import type { MatcherSession } from "../ast-grep.ts";
import type { Sigil } from "../languages.ts";
import type { PatternObject, RuleNode } from "../types.ts";

export interface PatternNode {
  readonly kind: string;
  readonly isNamed: boolean;
  readonly text: string;
  /** Set for a metavariable: `$A` is "one", `$$A` is "token" and `$$$A` is "many". */
  readonly takes?: "one" | "token" | "many";
  readonly children: readonly PatternNode[];
}

const TAKES = ["one", "token", "many"] as const;

const withSigils = (pattern: string, sigil: string): string =>
  pattern.replace(/\$+(?=[A-Z_])|(?<!\$)\${3}(?!\$)/g, (dollars) => sigil.repeat(dollars.length));

function patternNodeOf(node: Node, sigil: string): PatternNode {
  const { type: kind, isNamed, text } = node;
  const [, dollars] = /^(\${3}(?=[A-Z_\d]*$)|\${1,2}(?=[A-Z_][A-Z_\d]*$))/.exec(text.replaceAll(sigil, "$")) ?? [];
  if (dollars && text.startsWith(sigil)) return { kind, isNamed, text, takes: TAKES[dollars.length - 1], children: [] };
  const children = node.children.filter((child) => !child.isMissing).map((child) => patternNodeOf(child, sigil));
  return { kind, isNamed, text, children };
}

const isSingle = ({ children }: Node): boolean =>
  children.length === 1 || (children.length === 2 && children[1].isMissing);

/** The node that a parsed pattern stands for, if it is one node. */
function selectedNode(root: Node, selector: string | undefined): Node | undefined {
  if (selector !== undefined) return root.descendantsOfType(selector).find(({ isNamed }) => isNamed);
  let node = root;
  while (isSingle(node)) node = node.children[0];
  return node === root ? undefined : node;
}

export function parsePattern({ syntax, parse }: MatcherSession, pattern: RuleNode["pattern"]): PatternNode | undefined {
  if (pattern === undefined) return undefined;
  const { context, selector }: PatternObject = typeof pattern === "string" ? { context: pattern } : pattern;
  const node = selectedNode(parse(withSigils(context, syntax.sigil)), selector);
  return node && patternNodeOf(node, syntax.sigil);
}

const nodesOf = (shape: PatternNode): PatternNode[] => [shape, ...shape.children.flatMap(nodesOf)];

/** The places of a metavariable that takes one node. */
export const placesOfVariable = (shape: PatternNode | undefined, variable: string): PatternNode[] =>
  shape ? nodesOf(shape).filter(({ takes, text }) => takes === "one" && text === variable) : [];

// A grammar parses whole files, so a bare call or a method may parse wrongly or not at all. Here it gets its context.

interface PatternReading {
  readonly pattern: PatternObject;
  readonly sigil: Sigil;
  /** It has a syntax error that a metavariable may explain, and ast-grep lets an error match a node of any kind. */
  readonly isDoubtful: boolean;
  /** How many syntax errors and unlikely kinds of node it has. The reading with the fewest is taken. */
  readonly flaws: number;
}

/** What a C# method is read as outside a class, and TypeScript's `List<T>` outside a type. */
const UNLIKELY_KINDS = ["local_function_statement", "instantiation_expression"];

const lacksToken = (node: Node): boolean =>
  node.isMissing ? node.type !== ";" : node.hasError && node.children.some(lacksToken);

const count = (text: string, mark: string): number => text.split(mark).length;
export const isBalanced = (text: string): boolean =>
  ["()", "[]", "{}"].every(([a, b]) => count(text, a) === count(text, b));

function readIn({ parse }: MatcherSession, source: string, context: string, sigil: Sigil): PatternReading | undefined {
  const [before, after] = context.split("…");
  const text = withSigils(source, sigil);
  const root = parse(before + text + after);
  const isBare = context === "…";
  const node = isBare
    ? selectedNode(root, undefined)
    : root.namedDescendantForIndex(before.length, before.length + text.length);
  if (!node || lacksToken(root)) return undefined;
  const shape = patternNodeOf(isBare ? node : root, sigil);
  const isDoubtful = nodesOf(shape).some(({ kind, takes }) => kind === "ERROR" && !takes);
  const flaws = node.descendantsOfType("ERROR").length + Number(UNLIKELY_KINDS.includes(node.type));
  if (isBare) {
    const isPlausible = !isDoubtful || (/\$[A-Z_$]/.test(source) && isBalanced(source));
    return isPlausible ? { pattern: { context: source }, sigil, isDoubtful, flaws } : undefined;
  }
  if (isDoubtful || node.text !== text || patternNodeOf(node, sigil).takes) return undefined;
  // A selector names the first node of its kind, which must not be one of the context's own.
  if (selectedNode(root, node.type)?.id !== node.id) return undefined;
  return { pattern: { context: before + source + after, selector: node.type }, sigil, isDoubtful, flaws };
}

/** How a language best reads a pattern that has no context, if it can. */
export function readingOf(session: MatcherSession, source: string): PatternReading | undefined {
  const { sigil: usual, otherSigil, contexts } = session.syntax;
  const readings: PatternReading[] = [];
  for (const sigil of otherSigil ? [usual, otherSigil] : [usual]) {
    for (const context of contexts) {
      const reading = readIn(session, source, context, sigil);
      if (reading?.flaws === 0) return reading;
      if (reading) readings.push(reading);
    }
  }
  return readings.sort((a, b) => Number(a.isDoubtful) - Number(b.isDoubtful) || a.flaws - b.flaws)[0];
}
