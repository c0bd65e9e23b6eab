// A pattern's tree as ast-grep builds it. Its matcher does not show that, and narrowing needs to know.
import type { Node } from "web-tree-sitter";
import type { Session } from "./ast-grep.ts";
import type { PatternObject } from "./types.ts";

export interface Shape {
  readonly kind: string;
  readonly isNamed: boolean;
  readonly text: string;
  /** Set for a metavariable: `$A` is "one", `$$A` is "token" and `$$$A` is "many". */
  readonly takes?: "one" | "token" | "many";
  readonly children: readonly Shape[];
}

const TAKES = ["one", "token", "many"] as const;

export const withSigils = (pattern: string, sigil: string): string =>
  pattern.replace(/\$+(?=[A-Z_])|(?<!\$)\${3}(?!\$)/g, (dollars) => sigil.repeat(dollars.length));

export function shapeOf(node: Node, sigil: string): Shape {
  const { type: kind, isNamed, text } = node;
  const [, dollars] = /^(\${3}(?=[A-Z_\d]*$)|\${1,2}(?=[A-Z_][A-Z_\d]*$))/.exec(text.replaceAll(sigil, "$")) ?? [];
  if (dollars && text.startsWith(sigil)) return { kind, isNamed, text, takes: TAKES[dollars.length - 1], children: [] };
  const children = node.children.filter((child) => !child.isMissing).map((child) => shapeOf(child, sigil));
  return { kind, isNamed, text, children };
}

const isSingle = ({ children }: Node): boolean =>
  children.length === 1 || (children.length === 2 && children[1].isMissing);

/** The node that a parsed pattern stands for, if it is one node. */
export function selectedNode(root: Node, selector: string | undefined): Node | undefined {
  if (selector !== undefined) return root.descendantsOfType(selector).find(({ isNamed }) => isNamed);
  let node = root;
  while (isSingle(node)) node = node.children[0];
  return node === root ? undefined : node;
}

export function readShape({ syntax, parse }: Session, { context, selector }: PatternObject): Shape | undefined {
  const node = selectedNode(parse(withSigils(context, syntax.sigil)), selector);
  return node && shapeOf(node, syntax.sigil);
}

export const someShape = (shape: Shape, holds: (shape: Shape) => boolean): boolean =>
  holds(shape) || shape.children.some((child) => someShape(child, holds));
