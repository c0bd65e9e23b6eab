/** Stored by position: add at the end. */
export const DEFINITION_KINDS = [
  "class",
  "struct",
  "interface",
  "enum",
  "type",
  "module",
  "namespace",
  "function",
  "method",
  "constructor",
  "macro",
  "constant",
  "variable",
  "field",
  "label",
  "target",
  "table",
] as const;

export type DefinitionKind = (typeof DEFINITION_KINDS)[number];

export interface Definition {
  readonly name: string;
  readonly kind: DefinitionKind;
  /** The bare name of the nearest thing that owns it: `Map` for `std::Map<K>::find`, and for a Go method on `*Map[K]`. */
  readonly container: string | null;
  /** Where the name starts. Both count from 1, the column in bytes. */
  readonly line: number;
  readonly column: number;
  /** The lines of the whole definition, both included. */
  readonly firstLine: number;
  readonly lastLine: number;
  /** It only announces what is defined elsewhere: a prototype, an abstract method, an `extern` variable. */
  readonly isDeclaration: boolean;
}

export type AnalysisStatus =
  | { readonly kind: "whole" }
  /** The parser recovered from syntax errors, near which definitions may be missing. */
  | { readonly kind: "errors" }
  /** The file was not parsed. Whatever needs no parser, such as the macros of C, is still there. */
  | { readonly kind: "too-large" | "too-slow" | "crashed"; readonly reason: string };

export type Region = "code" | "comment" | "string";

/** What a file's text holds. */
export interface Analysis {
  /** In the order of their names in the file. */
  readonly definitions: readonly Definition[];
  /** Half-open ranges of byte offsets, as pairs, ascending and disjoint. Delimiters are included. */
  readonly comments: Uint32Array;
  /** Like `comments`. Code that is interpolated into a string is not part of it. */
  readonly strings: Uint32Array;
  readonly status: AnalysisStatus;
}
