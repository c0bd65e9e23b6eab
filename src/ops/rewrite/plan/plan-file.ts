// Works out one file's edits from its own bytes.
import { join } from "node:path";
import { advised } from "../../../base/errors.ts";
import { inodeOf } from "../../../base/platform.ts";
import { perJob } from "../../../base/pool/job.ts";
import { countLines } from "../../../regex/lines.ts";
import { compileMatcher } from "../../../regex/matcher.ts";
import { hasGeneratedHeader } from "../../../syntax/generated-header.ts";
import { languageFor } from "../../../syntax/structural/compile.ts";
import { languagesOf } from "../../../syntax/structural/headers.ts";
import { diffOf, hunksOf } from "../diff.ts";
import { entryOf } from "../disk/entry.ts";
import { type DiskFile, readDiskFile } from "../disk/read-file.ts";
import type { Edit } from "../edits/edit.ts";
import type { Editor, Findings } from "../edits/editor.ts";
import { fileTextOf } from "../edits/file-text.ts";
import { editInEncoding } from "../edits/legacy-encodings.ts";
import { editOnce, editUntilStable, hashOf } from "../edits/passes.ts";
import { editorFor } from "../edits/recipe.ts";
import { Refusal, refusalOf } from "../edits/refusal.ts";
import { matchesOf } from "../edits/regex-editor.ts";
import type { Candidate, FilePlan, PlanInput, PlanJob } from "./plan.ts";
import { addsSyntaxErrors, soundEdits } from "./syntax-check.ts";

const SKIP_CHECK = { command: "if the new text is right, add --no-syntax-check" };

const editorOf = perJob(({ recipe }: PlanJob) => editorFor(recipe));

function read({ root }: PlanJob, { path, stored }: Candidate): Pick<DiskFile, "bytes"> & Partial<DiskFile> {
  if (!stored) return readDiskFile(join(root, path));
  return { bytes: Buffer.from(stored.text.buffer, stored.text.byteOffset, stored.text.length) };
}

function findEdits(job: PlanJob, { path, found }: Candidate, original: Buffer): Promise<Findings> {
  const isKnown = found !== undefined && found.hash === hashOf(original);
  const plain: Editor = (text) => (isKnown && text === original ? found : editorOf(job)(text, path));
  const editor: Editor = (text) => editInEncoding(plain, job.recipe, text, path);
  return (job.untilStable ? editUntilStable : editOnce)(editor, original, path);
}

const languageIn = async ({ recipe }: PlanJob, path: string, text: Buffer): Promise<string | null> =>
  recipe.kind === "structure" ? languageFor(recipe.question, path, text) : languagesOf(path, text)[0];

function linesAt(text: Buffer, offsets: readonly number[]): number[] {
  let line = 1;
  return offsets.map((offset, i) => (line += countLines(text, offsets[i - 1] ?? 0, offset)));
}

function leftIn(text: Buffer, places: NonNullable<Findings["left"]>): FilePlan["left"] {
  const lines = linesAt(
    text,
    places.map(({ start }) => start),
  );
  return [...new Set(places.map(({ reason }) => reason))].map((reason) => ({
    reason,
    lines: [...new Set(lines.filter((_, i) => places[i].reason === reason))],
  }));
}

function refusedIn(text: Buffer, refused: NonNullable<Findings["refused"]>): FilePlan["refusedEdits"] {
  const starts = refused.map(({ start }) => start);
  return linesAt(text, starts).map((line, i) => ({ line, reason: refused[i].reason }));
}

/** Of a file that is not to be edited, only where it matches is wanted. */
function matchesIn({ recipe }: PlanJob, { found }: Candidate, text: Buffer): readonly { start: number }[] {
  if (recipe.kind === "structure")
    return [...(found?.edits ?? []), ...(found?.refused ?? [])].sort((a, b) => a.start - b.start);
  return matchesOf(text, compileMatcher(recipe.pattern));
}

async function planFile({ job, confirm }: PlanInput, file: Candidate): Promise<FilePlan | undefined> {
  const { row, path, name } = file;
  const { bytes, stats } = read(job, file);
  const { text, isUtf16, inFile } = fileTextOf(bytes);
  const treatment = file.protection[Number(hasGeneratedHeader(text))];
  if (treatment === "pass") return undefined;
  if (treatment !== "edit") {
    const places = matchesIn(job, file, text).map(({ start }) => ({ start, reason: treatment }));
    return { row, isUnchanged: true, left: leftIn(text, places) };
  }
  const findings = await findEdits(job, file, text);
  const { skipped, conflict, refused = [] } = findings;
  let { edits } = findings;
  const left = leftIn(text, findings.left ?? []);
  let refusedEdits = refusedIn(text, refused);
  if (edits.length === 0) return { row, isUnchanged: true, left, refusedEdits };
  if (conflict) return { row, conflict };
  if (file.stored?.hasNuls || text.includes(0)) return { row, omission: "it matches, but holds NUL bytes" };
  if (file.stored?.isExact === false)
    throw new Refusal("it has a byte order mark, which the index lacks; rewrite it in a checkout");
  if (confirm) {
    const wanted: Edit[] = [];
    for (const edit of edits) {
      const key = `${stats ? inodeOf(stats) : row} ${edit.start} ${edit.end} ${edit.text}`;
      if (await confirm(file, hunksOf(text, [edit]), key)) wanted.push(edit);
    }
    if (wanted.length === 0) return { row, isUnchanged: true, left, refusedEdits };
    edits = wanted;
  }
  const language = job.checksSyntax ? await languageIn(job, path, text) : null;
  if (await addsSyntaxErrors(language, text, edits)) {
    const reason = advised("it would have a new syntax error", SKIP_CHECK, job.audience);
    // Each structural edit is whole in itself, where half of a rename would break the file.
    const sound = new Set(job.recipe.kind === "structure" ? await soundEdits(language, text, edits) : []);
    if (sound.size === 0) throw new Refusal(reason);
    const faulty = edits.filter((edit) => !sound.has(edit)).map(({ start }) => ({ start, reason }));
    refusedEdits = refusedIn(
      text,
      [...refused, ...faulty].sort((a, b) => a.start - b.start),
    );
    edits = [...sound];
  }

  const counts = new Map<string, number>();
  let count = 0;
  for (const { causes } of edits) {
    count += causes.length;
    for (const cause of causes) counts.set(cause, (counts.get(cause) ?? 0) + 1);
  }
  const splices = inFile(edits);
  const made =
    job.makes === "entry"
      ? entryOf(name, bytes, splices, count)
      : isUtf16 && job.makes === "readable diff"
        ? diffOf(name, text, edits)
        : diffOf(name, bytes, splices);
  const links = stats && stats.nlink > 1 ? { inode: inodeOf(stats), count: Number(stats.nlink) } : undefined;
  return { row, counts, skippedLines: linesAt(text, skipped), links, made, left, refusedEdits };
}

/** The plans of those files that match. */
export async function planFiles(input: PlanInput): Promise<FilePlan[]> {
  const plans: FilePlan[] = [];
  for (const file of input.files) {
    const plan = await planFile(input, file).catch((error: unknown) => ({ row: file.row, refusal: refusalOf(error) }));
    if (plan) plans.push(plan);
  }
  return plans;
}
