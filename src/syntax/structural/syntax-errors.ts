import type { Node } from "web-tree-sitter";
import { type Parse, withParser } from "../parser.ts";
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

const itemsOf = (node: Node): Node[] => node.namedChildren.filter(({ type }) => type !== "comment");

/** A positional argument follows a named one, or a name is given twice. */
function misordersArguments(list: Node): boolean {
  if (!/[=:]|\*\*/.test(list.text)) return false;
  const names = new Set<string>();
  return itemsOf(list).some((item) => {
    const isNamed = item.type === "keyword_argument" || item.type === "argument";
    const name = item.type === "dictionary_splat" ? "**" : isNamed && item.childForFieldName("name")?.text;
    if (!name) return names.size > 0 && item.type !== "list_splat";
    const isRepeated = name !== "**" && names.has(name);
    names.add(name);
    return isRepeated;
  });
}

/** What a grammar takes and its language refuses, by grammar and kind of node. */
const FAULTS: Readonly<Record<string, Readonly<Record<string, (node: Node) => boolean>>>> = {
  go: {
    argument_list: (list) =>
      /\.{3}/.test(list.text) &&
      itemsOf(list)
        .slice(0, -1)
        .some(({ type }) => type === "variadic_argument"),
  },
  php_only: { arguments: misordersArguments },
  python: { block: (block) => itemsOf(block).length === 0, argument_list: misordersArguments },
};

function faultsIn(root: Node, grammar: string): number {
  const faults = FAULTS[grammar];
  return faults ? root.descendantsOfType(Object.keys(faults)).filter((node) => faults[node.type](node)).length : 0;
}

/** How many places of a text do not parse. Undefined if its language has no grammar, or the parser gave up. */
export async function countSyntaxErrors(language: string | null, text: Buffer): Promise<number | undefined> {
  const syntax = syntaxOf(language);
  const input = syntax && parserInput(text, undefined);
  if (!input) return undefined;
  const count = (parse: Parse): number => {
    const { rootNode } = parse(input.text);
    return errorsIn(rootNode) + faultsIn(rootNode, syntax.grammar);
  };
  return withParser((syntax.page ?? syntax).grammar, count, (): number | undefined => undefined);
}
