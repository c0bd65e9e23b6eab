// A grammar parses whole files, so a bare call or a method may parse wrongly or not at all. Here it gets its context.
import type { Node } from "web-tree-sitter";
import type { Session } from "./ast-grep.ts";
import type { Sigil } from "./languages.ts";
import { selectedNode, shapeOf, someShape, withSigils } from "./shape.ts";
import type { PatternObject } from "./types.ts";

export interface Reading {
  readonly pattern: PatternObject;
  readonly sigil: Sigil;
  /** It has a syntax error that a metavariable may explain, and ast-grep lets an error match a node of any kind. */
  readonly isDoubtful: boolean;
  /** How many things speak against it. */
  readonly flaws: number;
}

/** What a C# method is read as outside a class, and TypeScript's `List<T>` outside a type. */
const UNLIKELY_KINDS = ["local_function_statement", "instantiation_expression"];

const lacksToken = (node: Node): boolean =>
  node.isMissing ? node.type !== ";" : node.hasError && node.children.some(lacksToken);

const count = (text: string, mark: string): number => text.split(mark).length;
export const isBalanced = (text: string): boolean =>
  ["()", "[]", "{}"].every(([a, b]) => count(text, a) === count(text, b));

function readIn({ parse }: Session, source: string, context: string, sigil: Sigil): Reading | undefined {
  const [before, after] = context.split("…");
  const text = withSigils(source, sigil);
  const root = parse(before + text + after);
  const isBare = context === "…";
  const node = isBare
    ? selectedNode(root, undefined)
    : root.namedDescendantForIndex(before.length, before.length + text.length);
  if (!node || lacksToken(root)) return undefined;
  const isDoubtful = someShape(shapeOf(isBare ? node : root, sigil), ({ kind, takes }) => kind === "ERROR" && !takes);
  const flaws = node.descendantsOfType("ERROR").length + Number(UNLIKELY_KINDS.includes(node.type));
  if (isBare) {
    const isPlausible = !isDoubtful || (/\$[A-Z_$]/.test(source) && isBalanced(source));
    return isPlausible ? { pattern: { context: source }, sigil, isDoubtful, flaws } : undefined;
  }
  if (isDoubtful || node.text !== text || shapeOf(node, sigil).takes) return undefined;
  // A selector names the first node of its kind, which must not be one of the context's own.
  if (selectedNode(root, node.type)?.id !== node.id) return undefined;
  return { pattern: { context: before + source + after, selector: node.type }, sigil, isDoubtful, flaws };
}

/** How a language best reads a pattern that has no context, if it can. */
export function readingOf(session: Session, source: string): Reading | undefined {
  const { sigil: usual, otherSigil, contexts } = session.syntax;
  const readings: Reading[] = [];
  for (const sigil of otherSigil ? [usual, otherSigil] : [usual]) {
    for (const context of contexts) {
      const reading = readIn(session, source, context, sigil);
      if (reading?.flaws === 0) return reading;
      if (reading) readings.push(reading);
    }
  }
  return readings.sort((a, b) => Number(a.isDoubtful) - Number(b.isDoubtful) || a.flaws - b.flaws)[0];
}
