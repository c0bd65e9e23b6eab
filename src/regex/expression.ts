import type { CharSet } from "../model/plan.ts";
import { inRanges } from "../text/words.ts";
import { isAsciiSet, MAX_ASCII, utf8Length } from "./char-set.ts";

/** A parsed pattern. Every flag has been applied: under `-i`, a letter is the set of its cases. */
export type Expression =
  | Unit
  | Look
  | Repeat
  | { readonly kind: "group"; readonly index: number; readonly of: Expression }
  | { readonly kind: "sequence"; readonly of: readonly Expression[] }
  /** An earlier branch is preferred. */
  | { readonly kind: "choice"; readonly of: readonly Expression[] };

/** One code point in UTF-8, or one raw byte. A set that is all ASCII is always a `char`. */
export interface Unit {
  readonly kind: "char" | "byte";
  readonly set: CharSet;
}

export interface Repeat {
  readonly kind: "repeat";
  readonly min: number;
  /** May be infinite. */
  readonly max: number;
  readonly greedy: boolean;
  readonly of: Expression;
}

/** A condition on a position, named by its regex syntax. */
export type Look =
  | { readonly kind: "text"; readonly at: "\\A" | "\\z" }
  | { readonly kind: "line"; readonly at: "^" | "$"; readonly crlf: boolean }
  | { readonly kind: "word"; readonly at: WordEdge; readonly unicode: boolean };

export type WordEdge = "\\b" | "\\B" | "\\<" | "\\>" | "\\b{start-half}" | "\\b{end-half}";

export const WORD_EDGE_HOLDS: Readonly<Record<WordEdge, (wordBefore: boolean, wordAfter: boolean) => boolean>> = {
  "\\b": (before, after) => before !== after,
  "\\B": (before, after) => before === after,
  "\\<": (before, after) => !before && after,
  "\\>": (before, after) => before && !after,
  "\\b{start-half}": (before) => !before,
  "\\b{end-half}": (_, after) => !after,
};

export type Leaf = Unit | Look;

const ASCII_CHARS = Array.from({ length: MAX_ASCII + 1 }, (_, char): Unit => ({ kind: "char", set: [char, char] }));

export const literal = (char: number): Unit => ASCII_CHARS[char] ?? { kind: "char", set: [char, char] };

export const byteIn = (set: CharSet): Unit => ({ kind: isAsciiSet(set) ? "char" : "byte", set });

export const sequence = (of: readonly Expression[]): Expression => (of.length === 1 ? of[0] : { kind: "sequence", of });

export function choice(of: readonly Expression[]): Expression {
  if (of.length === 0) return { kind: "char", set: [] };
  return of.length === 1 ? of[0] : { kind: "choice", of };
}

export const isUnit = (node: { readonly kind: string }): node is Unit => node.kind === "char" || node.kind === "byte";

export const isLook = (node: { readonly kind: string }): node is Look =>
  node.kind === "text" || node.kind === "line" || node.kind === "word";

export function someLeaf(node: Expression, test: (leaf: Leaf) => boolean): boolean {
  switch (node.kind) {
    case "repeat":
    case "group":
      return someLeaf(node.of, test);
    case "sequence":
    case "choice":
      return node.of.some((child) => someLeaf(child, test));
    default:
      return test(node);
  }
}

export function mapLeaves(node: Expression, change: (leaf: Leaf) => Expression): Expression {
  switch (node.kind) {
    case "repeat":
    case "group":
      return { ...node, of: mapLeaves(node.of, change) };
    case "sequence":
    case "choice":
      return { kind: node.kind, of: node.of.map((child) => mapLeaves(child, change)) };
    default:
      return change(node);
  }
}

/** Whether a match may hold this ASCII character. */
export const canHold = (node: Expression, char: number): boolean =>
  someLeaf(node, (leaf) => isUnit(leaf) && inRanges(leaf.set, char));

/** The least sum of the leaves' costs over all ways through the expression. */
export function cheapestPath(node: Expression, cost: (leaf: Leaf) => number): number {
  switch (node.kind) {
    case "repeat":
      return node.min === 0 ? 0 : node.min * cheapestPath(node.of, cost);
    case "group":
      return cheapestPath(node.of, cost);
    case "sequence":
      return node.of.reduce((sum, child) => sum + cheapestPath(child, cost), 0);
    case "choice":
      return node.of.reduce((least, child) => Math.min(least, cheapestPath(child, cost)), Infinity);
    default:
      return cost(node);
  }
}

/** No match has fewer bytes. */
export const shortestMatch = (node: Expression): number =>
  cheapestPath(node, (leaf) => (leaf.kind === "char" ? utf8Length(leaf.set[0] ?? 0) : Number(leaf.kind === "byte")));

const COSTLY_COPIES = 100;

/** How many more characters an expression has when its counted repetitions are written out. */
function copiesIn(node: Expression, times = 1): number {
  if (node.kind === "repeat")
    return copiesIn(node.of, times * Math.max(1, Number.isFinite(node.max) ? node.max : node.min));
  if (node.kind === "group") return copiesIn(node.of, times);
  return "of" in node ? node.of.reduce((sum, child) => sum + copiesIn(child, times), 0) : times - 1;
}

/** Whether counted repetition makes its automaton very large. */
export const isCostly = (node: Expression): boolean => copiesIn(node) > COSTLY_COPIES;
