// The building blocks of the languages' rows: steps through a tree, and regexes for common tokens.
import type { Node } from "web-tree-sitter";
import type { MaybeNode, StringTemplate } from "../dialect.ts";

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

export const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

/** A regular expression that others can be interpolated into. */
export const regex =
  (flags: string) =>
  (text: TemplateStringsArray, ...parts: RegExp[]): RegExp =>
    new RegExp(String.raw(text, ...parts.map(({ source }) => `(?:${source})`)), flags);

/** In patterns that see one character per byte. */
export const NAME = /[A-Za-z_$\x80-\xff][\w$\x80-\xff]*/;
const LINE_COMMENT = /\/\/[^\r\n]*/;
export const BLOCK_COMMENT = /\/\*[\s\S]*?(?:\*\/|$)/;
export const C_COMMENT = anyOf(LINE_COMMENT, BLOCK_COMMENT);
export const DOUBLE_QUOTED = /"[^"\\\r\n]*(?:\\(?:\r\n|[\s\S])[^"\\\r\n]*)*"?/;
export const SINGLE_QUOTED = /'[^'\\\r\n]*(?:\\.[^'\\\r\n]*)*'/;
export const TRIPLE_QUOTED = /"""(?:[^\\]|\\[\s\S])*?(?:"""|$)/;
/** With the lines that a backslash joins to it. Sticky. */
export const REST_OF_LINE = /[^\n]*(?:(?<=\\\r?)\n[^\n]*)*/y;

/** The strings of Kotlin and Groovy, with `$name` and `${code}`. */
const DOLLAR = /(?<hole>\$\{)|(?<variable>\$[A-Za-z_\x80-\xff][\w\x80-\xff]*)/;
export const dollarTemplate = (open: RegExp, close: RegExp, escapes = /(?!)/): StringTemplate => ({
  open,
  marks: regex("g")`${escapes}|(?<close>${close})|${DOLLAR}`,
});
export const ESCAPE = /\\[\s\S]/;
export const QUOTE_OR_LINE_END = /"|(?=[\r\n])/;
/** One character or escape, and so no apostrophe in prose. */
export const CHARACTER = /'(?:[^'\\\r\n\x80-\xff]|[\x80-\xff]{1,4}|\\.[\w{}]{0,9})'/;

/** What is between two parentheses, with more of them up to four deep. */
const LIST = [1, 2, 3, 4].reduce((inner) => regex("")`[^()]*(?:\(${inner}\)[^()]*)*`, /[^()]*/);
export const ARGUMENTS = regex("")`\(${LIST}\)`;

/** As noise: parameters, which define nothing and are much of a skeleton. `opening` ends with the parenthesis. */
export const listsAfter = (opening: RegExp): RegExp => regex("g")`(?<=\()(?<=${opening})(?!\))${LIST}(?=\))`;
