// Which nodes a fix replaces, which may be less or more than the match.
import type { Node } from "web-tree-sitter";
import type { SgNode } from "../ast-grep.ts";
import type { PatternNode } from "../compile/pattern.ts";
import type { RuleCore, RuleNode } from "../types.ts";

/** The last node of a match that its pattern has too. What a match has after it, such as a semicolon or an `else`, stays. */
export function lastMatched(shape: PatternNode, node: SgNode): SgNode {
  const last = shape.children.at(-1);
  if (!last) return node;
  const children = node.children();
  const fits = (goal: PatternNode, child: SgNode): boolean => {
    if (goal.takes || goal.kind === "ERROR")
      return child.isNamed() ? !child.kind().includes("comment") : goal.takes === "token";
    return child.kind() === goal.kind;
  };
  let at = -1;
  for (const goal of shape.children) {
    if (goal.takes === "many") return node;
    at = children.findIndex((child, i) => i > at && fits(goal, child));
    if (at < 0) return node;
  }
  return lastMatched(last, children[at]);
}

/** Tokens that may be dropped, since they add no meaning. */
const PUNCTUATION = /^(?:[\s,;(){}]*|then|do)$/;

/** The nodes of a match that its pattern lacks and the matcher skips, such as `async` or an `else`. */
export function passedOver({ takes, kind, children: goals }: PatternNode, node: Node): Node[] {
  if (takes || kind !== node.type || goals.length === 0) return [];
  const children = node.children.filter((child) => !child.isExtra && (child.isNamed || !PUNCTUATION.test(child.text)));
  const found: Node[] = [];
  let [at, isInList] = [0, false];
  for (const goal of goals) {
    if (!goal.isNamed && PUNCTUATION.test(goal.text)) continue;
    isInList ||= goal.takes === "many";
    if (goal.takes === "many" || (isInList && goal.takes)) continue;
    const fits = (child: Node): boolean =>
      goal.takes ? child.isNamed || goal.takes === "token" : child.type === goal.kind;
    const next = isInList ? children.findLastIndex(fits) : children.findIndex((child, i) => i >= at && fits(child));
    if (next < 0) return found;
    found.push(...(isInList ? [] : children.slice(at, next)), ...passedOver(goal, children[next]));
    at = next + 1;
  }
  return isInList ? found : found.concat(children.slice(at));
}

/** The sibling that `expandStart` or `expandEnd` reaches, or else the node itself. */
export function expanded(
  node: SgNode,
  side: "prev" | "next",
  expansion: RuleNode | undefined,
  { utils }: RuleCore,
): SgNode {
  if (!expansion) return node;
  const { stopBy = "neighbor", field, ...rule } = expansion;
  for (let sibling = node[side](); sibling; sibling = sibling[side]()) {
    if (sibling.matches({ rule, utils })) return sibling;
    if (stopBy === "neighbor" || (stopBy !== "end" && sibling.matches({ rule: stopBy, utils }))) break;
  }
  return node;
}
