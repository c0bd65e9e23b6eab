// The columns of the table of languages. The rows are in languages/, and their order in dialects.ts.
import type { Node } from "web-tree-sitter";
import type { DefinitionKind } from "../model/definitions.ts";

export interface Dialect {
  /** Linguist's names for the languages that this row handles. */
  readonly languages: readonly string[];
  readonly nameCharacters?: Partial<NameCharacters>;
  /** Finds comments and strings without a parser. A row that lacks it names their nodes in `grammar`. */
  readonly lexis?: Lexis;
  /** Needs `lexis`. */
  readonly patterns?: readonly LinePattern[];
  readonly grammar?: Grammar;
}

/** What a name may hold besides letters, digits and `_`. */
export interface NameCharacters {
  /** Like the `$` of JavaScript's `$el`. */
  readonly anywhere: string;
  /** At most one, at the end, like the `!` of Ruby's `save!`. */
  readonly last: string;
}

/** Its patterns see one character per byte, and should also match a token that is never closed. */
export interface Lexis {
  readonly comment: RegExp;
  /** Whether a comment that opens with a slash and a star may hold others. */
  readonly commentsNest?: boolean;
  readonly string?: RegExp;
  /** Strings that may hold code. They are tried first. */
  readonly templates?: readonly StringTemplate[];
}

export interface StringTemplate {
  /** Without groups. */
  readonly open: RegExp;
  /**
   * Global. Finds what matters inside: the group `close` ends the string, `hole` opens code that lasts to the matching
   * bracket, and `variable` is code by itself. Any other match, such as an escape, is skipped.
   */
  readonly marks: RegExp;
}

/** Sees one character per byte, comments as spaces, and strings as spaces between double quotes. */
export interface LinePattern {
  readonly kind: DefinitionKind;
  /** Global. Its first group is the name, with which the match must end: look ahead for the rest. */
  readonly pattern: RegExp;
  /** What follows the name: a block in braces, or the match of a sticky pattern. By default nothing. */
  readonly rest?: "block" | RegExp;
}

export interface Grammar {
  /** The file `dist/grammars/NAME.wasm`. */
  readonly name: string;
  /** Another grammar, for text that matches. */
  readonly variant?: { readonly name: string; readonly when: RegExp };
  /** Needs `lexis`. */
  readonly skeleton?: Skeleton;
  /** By node type. */
  readonly definitions: Readonly<Record<string, DefinitionRule>>;
  /** Nodes that define nothing but add members to a type, such as Rust's `impl`, with the way to that type's name. */
  readonly extensions?: Readonly<Record<string, (node: Node) => MaybeNode>>;
  /** Nodes in which variables are local, besides the definitions of functions. */
  readonly locals?: readonly string[];
  readonly comments?: readonly string[];
  readonly strings?: readonly string[];
  readonly interpolations?: readonly string[];
}

/** What to hide from the parser, which then reads a fraction of the file. */
export interface Skeleton {
  /** Matches the text of a statement up to a `{` if the block holds definitions. Every other block is emptied. */
  readonly opensScope: RegExp;
  /** Global. The start of a named function or type: a block that holds one, however deep, is not emptied after all. */
  readonly nested?: RegExp;
  /** Whether parentheses may hold definitions, as in Go's `type ( ... )`. Otherwise a block in them is a value. */
  readonly groupsInParentheses?: boolean;
  readonly hasPreprocessor?: boolean;
  /** What the grammar would stumble over. Matches are blanked in order, but for their groups. Global, and `d` if it has groups. */
  readonly noise?: readonly RegExp[];
}

export type MaybeNode = Node | null | undefined;

/** In a type, a function becomes a method and a variable a field, so a rule need not tell them apart. */
export interface DefinitionRule {
  /** Undefined if this node defines nothing after all. */
  readonly kind: DefinitionKind | ((node: Node, name: Node, isLocal: boolean) => DefinitionKind | undefined);
  /** By default the field `name`. */
  readonly names?: (node: Node) => MaybeNode | readonly MaybeNode[];
  /** The owner's name, where the owner does not enclose the node. */
  readonly container?: (node: Node, name: Node) => MaybeNode;
  readonly isDeclaration?: (node: Node, kind: DefinitionKind) => boolean;
  /** Whatever its kind, it counts only outside functions. */
  readonly skipsLocals?: boolean;
  /** Without a field `body`, it holds the rest of the file, as `namespace App;` does. */
  readonly coversRest?: boolean;
  /** The node lists names, each of which is a whole definition. */
  readonly isList?: boolean;
}
