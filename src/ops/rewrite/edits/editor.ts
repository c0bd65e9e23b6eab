// Makes the editor for a change, and holds the one for structural patterns and rules.

import type { Pattern } from "../../../model/pattern.ts";
import type { ReplacementPart } from "../../../regex/matcher.ts";
import { languageFor, rulesFor } from "../../../syntax/structural/compile/compile.ts";
import { runRules } from "../../../syntax/structural/run/run-rules.ts";
import type { StructuralMatch, StructuralQuestion } from "../../../syntax/structural/types.ts";
import { appliesTo } from "../../match/paths.ts";
import { type Edit, type Editor, type EditorResult, FileRefusal, isEffective, toByteString } from "./edit.ts";
import { regexEditor } from "./regex-editor.ts";
import { type RenameSpec, renameEditor } from "./rename-editor.ts";

/** A validated change as plain data, from which any thread can make its editor. */
export type EditSpec =
  | { readonly kind: "structure"; readonly question: StructuralQuestion }
  | { readonly kind: "regex"; readonly pattern: Pattern; readonly replacement: readonly ReplacementPart[] }
  | ({ readonly kind: "spellings" } & RenameSpec);

export function editorFor(spec: EditSpec): Editor {
  if (spec.kind === "structure") return structuralEditor(spec.question);
  if (spec.kind === "regex") return regexEditor(spec.pattern, spec.replacement);
  return renameEditor(spec);
}

/** Of fixes that overlap, the one that starts first is taken, and of those the outer one. */
export function editsFromMatches(text: Buffer, matches: readonly StructuralMatch[]): EditorResult {
  const fixes = matches
    .flatMap(({ fix, ruleId = "" }) => (fix ? { ...fix, text: toByteString(fix.text), causes: [ruleId] } : []))
    .filter((fix) => isEffective(text, fix))
    .sort((a, b) => a.start - b.start || b.end - a.end);
  const edits: Edit[] = [];
  const skipped: number[] = [];
  const refused: { start: number; reason: string }[] = [];
  for (const { refusal, ...fix } of fixes) {
    if (fix.start < (edits.at(-1)?.end ?? 0)) skipped.push(fix.start);
    else if (refusal) refused.push({ start: fix.start, reason: refusal });
    else edits.push(fix);
  }
  return { edits, skipped, refused };
}

function structuralEditor(question: StructuralQuestion): Editor {
  return async (text, path) => {
    const language = (await languageFor(question, path, text)) ?? "";
    const rules = (await rulesFor(question, language)).filter((rule) => appliesTo(rule, path));
    const { matches, omitted } = await runRules(rules, language, text);
    if (omitted) throw new FileRefusal(omitted);
    return editsFromMatches(text, matches);
  };
}
