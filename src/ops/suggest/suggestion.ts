import type { DefinitionKind } from "../../model/definitions.ts";
import { keyOf } from "../../text/words.ts";

export interface Suggestion {
  readonly kind: "name" | "path" | "filter";
  /** What to put in place of the last term. */
  readonly text: string;
  /** Between what was typed and its start. */
  readonly edits: number;
  /** How many files have it, where that is known. */
  readonly files?: number;
  /** For a name that is defined: as what. */
  readonly defines?: DefinitionKind;
}

/** Fewer than for a whole name, as so many more names start nearly alike. */
export function prefixEditsOf(prefix: string): number {
  const { length } = keyOf(prefix);
  return length < 4 ? 0 : length < 8 ? 1 : 2;
}

/** Text as one term of a query. */
export const asTerm = (text: string): string => (/[\s"()*?]|^\//.test(text) ? JSON.stringify(text) : text);

/** A language as the value of `lang:`. */
export const asLanguageValue = (language: string): string => language.toLowerCase().replaceAll(" ", "-");

export const bestFirst = (a: Suggestion, b: Suggestion): number =>
  (b.files ?? 0) - (a.files ?? 0) || a.text.length - b.text.length || (a.text < b.text ? -1 : 1);
