import type { Expression, Leaf } from "../expression.ts";

/** A place in an expression. Past a leaf, or at once if there is none, a match goes on at any of `next`. */
export interface Node {
  readonly id: number;
  readonly leaf: Leaf | undefined;
  readonly next: Node[];
  /** For whoever walks the graph. */
  visitedIn: number;
}

export interface Graph {
  readonly start: Node;
  readonly accept: Node;
}

const MAX_NODES = 4096;

/** An expression with its repetitions written out. Undefined if that is too large. */
export function graphOf(expression: Expression): Graph | undefined {
  let count = 0;
  const nodeOf = (next: Node[], leaf?: Leaf): Node => ({ id: count++, leaf, next, visitedIn: 0 });
  const leadTo = (rest: Node, part: Expression): Node => {
    if (count > MAX_NODES) return rest;
    switch (part.kind) {
      case "group":
        return leadTo(rest, part.of);
      case "sequence":
        return part.of.reduceRight(leadTo, rest);
      case "choice":
        return nodeOf(part.of.map((branch) => leadTo(rest, branch)));
      case "repeat": {
        let node = nodeOf([rest]);
        if (part.max === Infinity) node.next.push(leadTo(node, part.of));
        else
          for (let i = part.min; i < part.max && count <= MAX_NODES; i++) node = nodeOf([rest, leadTo(node, part.of)]);
        for (let i = 0; i < part.min && count <= MAX_NODES; i++) node = nodeOf([leadTo(node, part.of)]);
        return node;
      }
      default:
        return nodeOf([rest], part);
    }
  };
  const accept = nodeOf([]);
  const start = leadTo(accept, expression);
  return count > MAX_NODES ? undefined : { start, accept };
}
