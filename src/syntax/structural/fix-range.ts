// Which nodes a fix replaces, which may be less or more than the match.
import type { SgNode } from "./ast-grep.ts";
import type { Shape } from "./shape.ts";
import type { RuleCore, RuleNode } from "./types.ts";

/** The last node that a pattern speaks of. What a match has after it, such as a semicolon or an `else`, stays. */
export function lastMatched(shape: Shape, node: SgNode): SgNode {
  const last = shape.children.at(-1);
  if (!last) return node;
  const children = node.children();
  const fits = (goal: Shape, child: SgNode): boolean => {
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
