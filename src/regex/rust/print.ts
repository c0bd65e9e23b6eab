import type { CharSet } from "../../model/plan.ts";
import { isSingle, rangesOf } from "../char-set.ts";
import type { Expression } from "../expression.ts";

const escaped = (char: number): string => `\\x{${char.toString(16)}}`;

function printSet(set: CharSet): string {
  if (set.length === 0) return "[a&&b]";
  if (isSingle(set)) return escaped(set[0]);
  const ranges = rangesOf(set).map(([first, last]) => escaped(first) + (first < last ? `-${escaped(last)}` : ""));
  return `[${ranges.join("")}]`;
}

/** What a group is called in a printed pattern. The library tells which groups took part only by name. */
export const groupLabel = (index: number): string => `g${index}`;

/** A pattern that means this expression. A raw byte is printed as the code point of the same number. */
export function print(node: Expression): string {
  switch (node.kind) {
    case "char":
    case "byte":
      return printSet(node.set);
    case "text":
      return node.at;
    case "line":
      return `(?m${node.crlf ? "R" : ""}:${node.at})`;
    case "word":
      return node.unicode ? node.at : `(?-u:${node.at})`;
    case "group":
      return `(?<${groupLabel(node.index)}>${print(node.of)})`;
    case "repeat": {
      const operand = node.of.kind === "group" ? print(node.of) : `(?:${print(node.of)})`;
      return `${operand}{${node.min},${node.max === Infinity ? "" : node.max}}${node.greedy ? "" : "?"}`;
    }
    case "sequence":
      return node.of.map((child) => (child.kind === "choice" ? `(?:${print(child)})` : print(child))).join("");
    case "choice":
      return node.of.map(print).join("|");
  }
}
