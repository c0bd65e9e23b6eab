import type { Pattern } from "../../../model/pattern.ts";
import type { ReplacementPart } from "../../../regex/matcher.ts";
import type { Question } from "../../../syntax/structural/types.ts";
import type { Editor } from "./editor.ts";
import { regexEditor } from "./regex-editor.ts";
import { type Renaming, renameEditor } from "./rename-editor.ts";
import { structuralEditor } from "./structural-editor.ts";

/** A change as plain data, checked and complete, from which any thread can make its editor. */
export type Recipe =
  | { readonly kind: "structure"; readonly question: Question }
  | { readonly kind: "regex"; readonly pattern: Pattern; readonly replacement: readonly ReplacementPart[] }
  | ({ readonly kind: "spellings" } & Renaming);

export function editorFor(recipe: Recipe): Editor {
  if (recipe.kind === "structure") return structuralEditor(recipe.question);
  if (recipe.kind === "regex") return regexEditor(recipe.pattern, recipe.replacement);
  return renameEditor(recipe);
}
