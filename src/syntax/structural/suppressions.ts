// The comments by which ast-grep's rules are turned off for a line or a file.
import type { Node } from "web-tree-sitter";

export const SUPPRESSION = "ast-grep-ignore";

/** Stands for every line. */
const FILE = -1;

function lineSuppressedBy({ startPosition: { row }, previousSibling, nextSibling }: Node): number {
  if (previousSibling?.endPosition.row === row) return previousSibling.startPosition.row;
  return row === 0 && (nextSibling?.startPosition.row ?? 2) >= 2 ? FILE : row + 1;
}

/** Tells whether a rule is turned off on a line, counted from 0. */
export function suppressionsIn(root: Node, text: string): (id: string, line: number) => boolean {
  const idsByLine = new Map<number, string[] | undefined>();
  for (let at = text.indexOf(SUPPRESSION); at >= 0; at = text.indexOf(SUPPRESSION, at + 1)) {
    let comment = root.descendantForIndex(at, at + 1);
    while (comment?.parent?.type.includes("comment")) comment = comment.parent;
    if (!comment?.type.includes("comment")) continue;
    const [, list] = /:(.*)/.exec(text.slice(at, comment.endIndex)) ?? [];
    const ids = list?.split(",").map((id) => id.trim().split(" ")[0]);
    idsByLine.set(lineSuppressedBy(comment), ids);
  }
  return (id, line) => [FILE, line].some((key) => idsByLine.has(key) && (idsByLine.get(key)?.includes(id) ?? true));
}
