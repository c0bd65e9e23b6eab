import type { Node } from "web-tree-sitter";
import { withTree } from "../parser.ts";
import { parserInput } from "../parser-input.ts";
import { syntaxOf } from "./languages.ts";

function errorsIn(root: Node): number {
  let count = 0;
  for (const stack = [root]; stack.length > 0; ) {
    const node = stack.pop() as Node;
    const faulty = node.isError ? [] : node.children.filter((child) => child.hasError);
    if (faulty.length === 0 && node.hasError) count++;
    for (const child of faulty) stack.push(child);
  }
  return count;
}

/** Python's grammar takes a block without a statement, which Python refuses. */
const emptyBlocksIn = (root: Node): number =>
  root.descendantsOfType("block").filter((block) => block.children.every(({ type }) => type === "comment")).length;

/** How many places of a text do not parse. Undefined if its language has no grammar, or the parser gave up. */
export async function countSyntaxErrors(language: string | null, text: Buffer): Promise<number | undefined> {
  const syntax = syntaxOf(language);
  const input = syntax && parserInput(text, undefined);
  let count: number | undefined;
  if (input) {
    await withTree((syntax.page ?? syntax).grammar, input.text, (tree) => {
      count = errorsIn(tree.rootNode) + (syntax.statements?.areIndented ? emptyBlocksIn(tree.rootNode) : 0);
    });
  }
  return count;
}
