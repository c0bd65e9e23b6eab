import type { Node } from "web-tree-sitter";
import type { Dialect, MaybeNode } from "../dialect.ts";
import { fieldOf, kindBySpelling, ofType } from "./nodes.ts";

/** In `LANG=C sort`, the variable is set for that command alone. */
const assignedName = (node: Node): MaybeNode =>
  node.parent?.type === "command" ? undefined : ofType(fieldOf(node, "name"), "variable_name");

export const shell: Dialect = {
  languages: ["Shell"],
  grammar: {
    name: "bash",
    definitions: {
      function_definition: { kind: "function" },
      variable_assignment: { kind: (_node, name) => kindBySpelling(name), names: assignedName, skipsLocals: true },
    },
    comments: ["comment"],
    strings: ["string", "raw_string", "ansi_c_string", "heredoc_body"],
    interpolations: ["expansion", "simple_expansion", "command_substitution", "arithmetic_expansion"],
  },
};
