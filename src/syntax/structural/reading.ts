// A grammar parses whole files, so a bare call or a method may parse wrongly or not at all. Here it gets its context.
import type { Node } from "web-tree-sitter";
import type { Session } from "./ast-grep.ts";
import { selectedNode, shapeOf, someShape, withSigils } from "./shape.ts";
import type { PatternObject } from "./types.ts";

export interface Reading {
  readonly pattern: PatternObject;
  /** It has a syntax error that a metavariable may explain, and ast-grep lets an error match a node of any kind. */
  readonly isDoubtful: boolean;
}

const lacksToken = (node: Node): boolean =>
  node.isMissing ? node.type !== ";" : node.hasError && node.children.some(lacksToken);

const count = (text: string, mark: string): number => text.split(mark).length;
const isBalanced = (text: string): boolean => ["()", "[]", "{}"].every(([a, b]) => count(text, a) === count(text, b));

function readIn({ syntax: { sigil }, parse }: Session, source: string, context: string): Reading | undefined {
  const [before, after] = context.split("…");
  const text = withSigils(source, sigil);
  const root = parse(before + text + after);
  if (lacksToken(root)) return undefined;
  const isDoubtful = someShape(shapeOf(root, sigil), ({ kind, takes }) => kind === "ERROR" && !takes);
  if (context === "…") {
    const isPlausible = !isDoubtful || (/\$[A-Z_$]/.test(source) && isBalanced(source));
    return selectedNode(root, undefined) && isPlausible ? { pattern: { context: source }, isDoubtful } : undefined;
  }
  const node = root.namedDescendantForIndex(before.length, before.length + text.length);
  if (isDoubtful || node?.text !== text || shapeOf(node, sigil).takes) return undefined;
  // A selector names the first node of its kind, which must not be one of the context's own.
  if (selectedNode(root, node.type)?.id !== node.id) return undefined;
  return { pattern: { context: before + source + after, selector: node.type }, isDoubtful };
}

/** How a language reads a pattern that has no context, if it can. */
export function readingOf(session: Session, source: string): Reading | undefined {
  let doubtful: Reading | undefined;
  for (const context of session.syntax.contexts) {
    const reading = readIn(session, source, context);
    if (reading && !reading.isDoubtful) return reading;
    doubtful ??= reading;
  }
  // In PHP a metavariable is parsed as a constant's name, which cannot stand everywhere that a variable can.
  const isPhp = doubtful && session.syntax.grammar === "php_only" && !session.parse(`${source};`).hasError;
  return doubtful && { ...doubtful, isDoubtful: !isPhp };
}
