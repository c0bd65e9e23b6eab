import type { Node } from "web-tree-sitter";
import type { DefinitionRule, Dialect, MaybeNode } from "../dialect.ts";
import { allParts, boundNames, childrenOf, fieldOf, ofType } from "./nodes.ts";

/** `C` in `A::B::C`. */
const lastPart = (path: MaybeNode): MaybeNode => (path?.type === "scope_resolution" ? fieldOf(path, "name") : path);

const scope = (kind: "class" | "module"): DefinitionRule => ({
  kind,
  names: (node) => lastPart(fieldOf(node, "name")),
  container: (node) => lastPart(fieldOf(fieldOf(node, "name"), "scope")),
});

const ATTRIBUTES = /^[cm]?attr(?:_reader|_writer|_accessor)?$|^class_attribute$/;
const METHOD_MAKERS = /^(?:alias_method|define_(?:singleton_)?method|scope|has_(?:one|many)|belongs_to)$/;

/** The names in `attr_reader :a, :b` and `alias_method :new, :old`, and in Rails' `has_many :posts`. */
function madeNames(call: Node): Node[] {
  const maker = fieldOf(call, "method")?.text ?? "";
  const count = ATTRIBUTES.test(maker) ? undefined : METHOD_MAKERS.test(maker) ? 1 : 0;
  if (count === 0) return [];
  return childrenOf(fieldOf(call, "arguments"), "simple_symbol").slice(0, count);
}

const PATTERNS = { left_assignment_list: allParts, scope_resolution: (node: Node) => [lastPart(node)] };

export const ruby: Dialect = {
  languages: ["Ruby"],
  nameCharacters: { last: "!?" },
  grammar: {
    name: "ruby",
    definitions: {
      class: scope("class"),
      module: scope("module"),
      method: { kind: (_node, name) => (name.text === "initialize" ? "constructor" : "function") },
      singleton_method: { kind: "method", container: (node) => ofType(fieldOf(node, "object"), "constant") },
      alias: { kind: "function" },
      call: {
        kind: (node) => (ATTRIBUTES.test(fieldOf(node, "method")?.text ?? "") ? "field" : "method"),
        names: madeNames,
      },
      assignment: { kind: "constant", names: (node) => boundNames(fieldOf(node, "left"), ["constant"], PATTERNS) },
    },
    comments: ["comment", "uninterpreted"],
    strings: ["string", "heredoc_body", "regex", "subshell", "string_array", "character"],
    interpolations: ["interpolation"],
  },
};
