import { createHash } from "node:crypto";
import { DowseError } from "../../../base/errors.ts";
import { composed, type Edit, growthOf, isEffective, sizeAfter, spliced } from "./edit.ts";
import type { Editor, Findings } from "./editor.ts";
import { Refusal } from "./refusal.ts";

export const MAX_FILE_BYTES = 128 << 20;
/** A pass undoes one level of nesting, and code is seldom a tenth as deep. */
const MAX_PASSES = 250;
/** Rules that feed on their own output often double it, and would fill the memory long before the last pass. */
const maxGrownBytes = (size: number): number => Math.min(MAX_FILE_BYTES, 8 * size + (64 << 10));

export const hashOf = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

/** One pass, without the edits that change nothing. */
export async function editOnce(editor: Editor, text: Buffer, path: string): Promise<Findings> {
  const { edits, ...rest } = await editor(text, path);
  if (sizeAfter(text.length, edits) > MAX_FILE_BYTES)
    throw new Refusal(`it would grow past ${MAX_FILE_BYTES >> 20} MiB`);
  return { ...rest, edits: edits.filter((edit) => isEffective(text, edit)) };
}

function neverStable(path: string, passes: readonly (readonly string[])[], symptom: string): DowseError {
  const names = [...new Set(passes.flat())].filter(Boolean);
  const culprits =
    names.length > 0 ? `the cycle is ${[...names, names[0]].join(" -> ")}` : "the replacement matches again";
  const remedy = "nothing was changed; break the cycle, or leave out --until-stable";
  return new DowseError("bad-argument", `${path} never becomes stable, as ${symptom}: ${culprits}; ${remedy}`);
}

/** Ascending places of an edited text, as places of the text before. One within an edit goes to its start. */
function beforeEdits<Place extends { start: number }>(places: readonly Place[], edits: readonly Edit[]): Place[] {
  let [i, growth] = [0, 0];
  return places.map((place) => {
    while (i < edits.length && edits[i].start + growth + edits[i].text.length <= place.start)
      growth += growthOf(edits[i++]);
    return { ...place, start: Math.min(place.start - growth, edits[i]?.start ?? Number.POSITIVE_INFINITY) };
  });
}

/** Passes over a text until one changes nothing. Rules that would go on for ever end the whole rewrite. */
export async function editUntilStable(editor: Editor, original: Buffer, path: string): Promise<Findings> {
  const passesBefore = new Map<string, number>();
  const causesByPass: string[][] = [];
  let all: Edit[] = [];
  // Only the first pass tells of places in the text as it is.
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
