// Converts between an `Expression` and the regex library's forms: its parsed tree, and its pattern syntax.
import type { Class, Hir, Look as HirLook } from "rregex";
import type { CharSet } from "../../model/plan.ts";
import { codePoints } from "../../text/words.ts";
import { isSingle, rangesOf } from "../char-set.ts";
import { type Expression, type Look, literal, sequence, type WordEdge } from "../expression.ts";

const WORD_EDGES: Readonly<Record<string, WordEdge>> = {
  Word: "\\b",
  WordNegate: "\\B",
  WordStart: "\\<",
  WordEnd: "\\>",
  WordStartHalf: "\\b{start-half}",
  WordEndHalf: "\\b{end-half}",
};

function lookOf({ "@variant": name }: HirLook): Look {
  if (name === "Start" || name === "End") return { kind: "text", at: name === "Start" ? "\\A" : "\\z" };
  if (name.endsWith("LF"))
    return { kind: "line", at: name.startsWith("Start") ? "^" : "$", crlf: name.endsWith("CRLF") };
  return { kind: "word", at: WORD_EDGES[name.replace(/Ascii|Unicode/, "")], unicode: name.includes("Unicode") };
}

function setOfClass({ "@values": [{ ranges }] }: Class): CharSet {
  const charOf = (end: string | number): number => (typeof end === "number" ? end : (end.codePointAt(0) as number));
  const set: number[] = [];
  for (const { start, end } of ranges) set.push(charOf(start), charOf(end));
  return set;
}

/** Converts the library's parsed form, which never holds raw bytes. */
export function fromHir({ kind }: Hir): Expression {
  switch (kind["@variant"]) {
    case "Empty":
      return sequence([]);
    case "Literal":
      return sequence(codePoints(Buffer.from(kind["@values"][0]["@values"][0]).toString()).map(literal));
    case "Class":
      return { kind: "char", set: setOfClass(kind["@values"][0]) };
    case "Look":
      return lookOf(kind["@values"][0]);
    case "Repetition": {
      const [{ min, max, greedy, sub }] = kind["@values"];
      return { kind: "repeat", min, max: max ?? Infinity, greedy, of: fromHir(sub) };
    }
    case "Capture":
      return { kind: "group", index: kind["@values"][0].index, of: fromHir(kind["@values"][0].sub) };
    case "Concat":
      return sequence(kind["@values"][0].map(fromHir).flatMap((part) => (part.kind === "sequence" ? part.of : part)));
    case "Alternation":
      return { kind: "choice", of: kind["@values"][0].map(fromHir) };
  }
}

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
