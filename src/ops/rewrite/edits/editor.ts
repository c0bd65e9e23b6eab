// Makes the editor for a change, and runs it over a text: once, or until the text is stable.
import { DowseError } from "../../../base/errors.ts";
import type { Pattern } from "../../../model/pattern.ts";
import type { ReplacementPart } from "../../../regex/matcher.ts";
import type { StructuralQuestion } from "../../../syntax/structural/types.ts";
import {
  composed,
  type Edit,
  type Editor,
  type EditorResult,
  FileRefusal,
  growthOf,
  hashOf,
  isEffective,
  MAX_FILE_BYTES,
  sizeAfter,
  spliced,
} from "./edit.ts";
import { regexEditor } from "./regex-editor.ts";
import { type RenameSpec, renameEditor } from "./rename-editor.ts";
import { structuralEditor } from "./structural-editor.ts";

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

/** A pass undoes one level of nesting, and code is seldom a tenth as deep. */
const MAX_PASSES = 250;
/** Rules that feed on their own output often double it, and would fill the memory long before the last pass. */
const maxGrownBytes = (size: number): number => Math.min(MAX_FILE_BYTES, 8 * size + (64 << 10));

/** One pass, without the edits that change nothing. */
export async function editOnce(editor: Editor, text: Buffer, path: string): Promise<EditorResult> {
  const { edits, ...rest } = await editor(text, path);
  if (sizeAfter(text.length, edits) > MAX_FILE_BYTES)
    throw new FileRefusal(`it would grow past ${MAX_FILE_BYTES >> 20} MiB`);
  return { ...rest, edits: edits.filter((edit) => isEffective(text, edit)) };
}

function neverStable(path: string, passes: readonly (readonly string[])[], symptom: string): DowseError {
  const names = [...new Set(passes.flat())].filter(Boolean);
  const culprits =
    names.length > 0 ? `the cycle is ${[...names, names[0]].join(" -> ")}` : "the replacement matches again";
  const remedy = "nothing was changed; break the cycle, or leave out --until-stable";
  return new DowseError("bad-argument", `${path} never becomes stable, as ${symptom}: ${culprits}; ${remedy}`);
}

/** Maps ascending positions in an edited text back to the original. One within an edit maps to the edit's start. */
function beforeEdits<Place extends { start: number }>(places: readonly Place[], edits: readonly Edit[]): Place[] {
  let [i, growth] = [0, 0];
  return places.map((place) => {
    while (i < edits.length && edits[i].start + growth + edits[i].text.length <= place.start)
      growth += growthOf(edits[i++]);
    return { ...place, start: Math.min(place.start - growth, edits[i]?.start ?? Number.POSITIVE_INFINITY) };
  });
}

/** Passes over a text until one changes nothing. Rules that would go on for ever end the whole rewrite. */
export async function editUntilStable(editor: Editor, original: Buffer, path: string): Promise<EditorResult> {
  const passesBefore = new Map<string, number>();
  const causesByPass: string[][] = [];
  let all: Edit[] = [];
  // Only the first pass reports positions in the original text.
  const first = await editOnce(editor, original, path);
  for (let text = original; ; ) {
    const { edits, refused = [] } = text === original ? first : await editOnce(editor, text, path);
    if (edits.length === 0) {
      const effective = all.filter((edit) => isEffective(original, edit));
      return { ...first, edits: effective, skipped: [], refused: beforeEdits(refused, all) };
    }
    const hash = hashOf(text);
    const earlier = passesBefore.get(hash);
    if (earlier !== undefined) throw neverStable(path, causesByPass.slice(earlier), "its text comes back");
    passesBefore.set(hash, causesByPass.length);
    const count = causesByPass.push([...new Set(edits.flatMap(({ causes }) => causes))]);
    text = spliced(text, edits);
    if (count > MAX_PASSES || (count > 2 && text.length > maxGrownBytes(original.length)))
      throw neverStable(path, causesByPass.slice(count >> 1), `it still changes after ${count} passes`);
    all = composed(all, edits, text);
  }
}
