// Applies a grammar's row to a tree. One call fetches every node that the row names: compiling a tree-sitter query
// instead would cost each thread more than parsing a small project does.

import type { Language, Node, Tree } from "web-tree-sitter";
import { memoized } from "../base/memoized.ts";
import type { Region } from "../model/definitions.ts";
import type { DefinitionRule, Grammar, MaybeNode } from "./dialect.ts";
import type { RegionCollector } from "./lexer.ts";
import { MAX_NESTING, Overrun, TOO_MUCH_WORK } from "./limits.ts";
import { isValue, type OutlineBuilder } from "./outline-builder.ts";
import type { ParserInput } from "./parser-input.ts";

/** What a row says of one type of node. */
interface NodeRule {
  rule?: DefinitionRule;
  extended?: (node: Node) => MaybeNode;
  isLocal?: boolean;
  region?: Region;
}

/** The types of node that a row names, and its rules by their ids. */
function compileNodeRules(
  language: Language,
  grammar: Grammar,
): { types: string[]; byTypeId: (NodeRule | undefined)[] } {
  const byType = new Map<string, NodeRule>();
  const assign = (type: string, role: NodeRule) => byType.set(type, { ...byType.get(type), ...role });
  for (const [type, rule] of Object.entries(grammar.definitions)) assign(type, { rule });
  for (const [type, extended] of Object.entries(grammar.extensions ?? {})) assign(type, { extended });
  for (const type of grammar.locals ?? []) assign(type, { isLocal: true });
  for (const type of grammar.comments ?? []) assign(type, { region: "comment" });
  for (const type of grammar.strings ?? []) assign(type, { region: "string" });
  for (const type of grammar.interpolations ?? []) assign(type, { region: "code" });
  // A keyword may be spelled like a type of node, as Ruby's `class` is.
  const byTypeId = language.types.map((type, id) => (language.nodeTypeIsNamed(id) ? byType.get(type) : undefined));
  return { types: [...byType.keys()], byTypeId };
}

const nodeRulesIn = memoized((language: Language) =>
  memoized((grammar: Grammar) => compileNodeRules(language, grammar)),
);

export function readTree(
  tree: Tree,
  grammar: Grammar,
  input: ParserInput,
  outline: OutlineBuilder,
  ranges: RegionCollector,
): void {
  const { offsetOf } = input;
  const nameOf = (node: MaybeNode): string | undefined =>
    node ? outline.nameAt(offsetOf(node.startIndex), offsetOf(node.endIndex)) : undefined;

  function define(rule: DefinitionRule, node: Node, start: number, end: number): void {
    const isLocal = outline.isLocalAt(start);
    if (isLocal && skipsLocals(rule)) return;
    const names = rule.names ? rule.names(node) : node.childForFieldName("name");
    for (const name of Array.isArray(names) ? names : [names]) {
      const kind = name && (typeof rule.kind === "string" ? rule.kind : rule.kind(node, name, isLocal));
      if (!kind) continue;
      const nameStart = offsetOf(name.startIndex);
      const nameEnd = offsetOf(name.endIndex);
      outline.add({
        kind,
        nameStart,
        nameEnd,
        start: rule.isList ? nameStart : start,
        end: rule.isList ? nameEnd : end,
        container: nameOf(rule.container?.(node, name)),
        isDeclaration: rule.isDeclaration?.(node, kind) ?? false,
      });
    }
  }

  const { types, byTypeId } = nodeRulesIn(tree.language)(grammar);
  const openEnds: number[] = [];
  for (const node of tree.rootNode.descendantsOfType(types)) {
    const role = byTypeId[node.typeId];
    if (!role) continue;
    const { rule, extended, isLocal, region } = role;
    const start = offsetOf(node.startIndex);
    const end = offsetOf(node.endIndex);
    while (openEnds.length > 0 && openEnds[openEnds.length - 1] <= start) openEnds.pop();
    if (rule && openEnds.push(end) > MAX_NESTING) throw new Overrun(TOO_MUCH_WORK);
    if (region) ranges.add(region, start, end);
    if (rule) define(rule, node, start, end);
    if (rule?.coversRest && !node.childForFieldName("body")) outline.extendScope();
    if (isLocal) outline.enter("local", undefined, start, end);
    const type = extended && nameOf(extended(node));
    if (type) outline.enter("type", type, start, end);
  }
}

/** Only the comments and strings of a tree. */
export function readRegions(tree: Tree, grammar: Grammar, { offsetOf }: ParserInput, ranges: RegionCollector): void {
  const { types, byTypeId } = nodeRulesIn(tree.language)(grammar);
  for (const node of tree.rootNode.descendantsOfType(types)) {
    const region = byTypeId[node.typeId]?.region;
    if (region) ranges.add(region, offsetOf(node.startIndex), offsetOf(node.endIndex));
  }
}

/** The outline drops local values anyway, but not before their names were fetched. */
const skipsLocals = (rule: DefinitionRule): boolean =>
  rule.skipsLocals ?? (typeof rule.kind === "string" && isValue(rule.kind) && !rule.container);
