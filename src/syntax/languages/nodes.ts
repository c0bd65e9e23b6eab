// The steps through a syntax tree from which the languages' rows are built.
import type { Node } from "web-tree-sitter";
import type { MaybeNode } from "../dialect.ts";

export const fieldOf = (node: MaybeNode, name: string): MaybeNode => node?.childForFieldName(name);

export const childrenOf = (node: MaybeNode, ...types: string[]): Node[] =>
  node?.children.filter((child) => types.includes(child.type)) ?? [];

export const childOf = (node: MaybeNode, ...types: string[]): MaybeNode =>
  node?.children.find((child) => types.includes(child.type));

export const ofType = (node: MaybeNode, ...types: string[]): MaybeNode =>
  node && types.includes(node.type) ? node : undefined;

/** Finding a node's parent walks down from the root, so a search upwards must end soon. */
const MAX_ASCENT = 12;

/** The nearest node of one of these types around a node, unless that is far. */
export function enclosing(node: MaybeNode, ...types: string[]): MaybeNode {
  let outer = node?.parent;
  for (let steps = 0; outer && steps < MAX_ASCENT; steps++, outer = outer.parent)
    if (types.includes(outer.type)) return outer;
  return undefined;
}

/** Every named node in a field. */
export const field =
  (name: string) =>
  (node: Node): Node[] =>
    node.childrenForFieldName(name).filter((child) => child.isNamed);

export const lacksBody = (node: Node): boolean => !node.childForFieldName("body");

export const always = (): boolean => true;

/** Goes from a node to the next, by the way given for its type, until it is at a type that has none. */
export function descend(start: MaybeNode, ways: ReadonlyMap<string, (node: Node) => MaybeNode>): MaybeNode {
  let node = start;
  for (let way = node && ways.get(node.type); node && way; way = node && ways.get(node.type)) node = way(node);
  return node;
}

export const ways = (byType: Record<string, (node: Node) => MaybeNode>) => new Map(Object.entries(byType));

/** The names in a pattern that takes a value apart. `parts` gives the inner patterns by type of node. */
export function boundNames(
  pattern: MaybeNode,
  name: string[],
  parts: Record<string, (node: Node) => MaybeNode[]>,
): Node[] {
  if (!pattern) return [];
  const { type } = pattern;
  if (name.includes(type)) return [pattern];
  return Object.hasOwn(parts, type) ? parts[type](pattern).flatMap((part) => boundNames(part, name, parts)) : [];
}

export const allParts = (node: Node): Node[] => node.namedChildren;

/** For languages that mark a constant only by capitals. */
export const kindBySpelling = (name: Node): "constant" | "variable" =>
  /^_*[A-Z][A-Z\d_]*$/.test(name.text) ? "constant" : "variable";

/** The name of a parameter of a record, which in Java and C# is also its field. */
export const recordField = (node: Node): MaybeNode =>
  node.parent?.parent?.type === "record_declaration" ? fieldOf(node, "name") : undefined;
