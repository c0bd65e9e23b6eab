// Works out one file's edits from its own bytes.
import { join } from "node:path";
import { advised } from "../../../base/errors.ts";
import { inodeOf } from "../../../base/platform.ts";
import { perJob } from "../../../base/pool/task.ts";
import type { LeftReason } from "../../../model/preview.ts";
import { compileMatcher } from "../../../regex/matcher.ts";
import { hasGeneratedHeader } from "../../../syntax/generated-header.ts";
import { linesAt, withLines } from "../../../syntax/lines.ts";
import { languageFor } from "../../../syntax/structural/compile/compile.ts";
import { languagesOf } from "../../../syntax/structural/languages.ts";
import { diffOf, hunksOf } from "../diff.ts";
import { entryOf } from "../disk/journal.ts";
import {
  type Edit,
  type Editor,
  type EditorResult,
  editOnce,
  editUntilStable,
  FileRefusal,
  hashOf,
  refusalOf,
} from "../edits/edit.ts";
import { editorFor } from "../edits/editor.ts";
import { type DiskFile, fileTextOf, readDiskFile } from "../edits/file-text.ts";
import { editInEncoding } from "../edits/legacy-encodings.ts";
import { matchesOf } from "../edits/regex-editor.ts";
import { addsSyntaxErrors, soundEdits } from "./syntax-check.ts";
import type { CandidateFile, FilePlan, PlanInput, PlanJob } from "./types.ts";

const SKIP_CHECK = { command: "if the new text is right, add --no-syntax-check" };

const editorOf = perJob(({ spec }: PlanJob) => editorFor(spec));

function read({ root }: PlanJob, { path, stored }: CandidateFile): Pick<DiskFile, "bytes"> & Partial<DiskFile> {
  if (!stored) return readDiskFile(join(root, path));
  return { bytes: Buffer.from(stored.text.buffer, stored.text.byteOffset, stored.text.length) };
}

function findEdits(job: PlanJob, { path, found }: CandidateFile, original: Buffer): Promise<EditorResult> {
  const isKnown = found !== undefined && found.hash === hashOf(original);
  const plain: Editor = (text) => (isKnown && text === original ? found : editorOf(job)(text, path));
  const editor: Editor = (text) => editInEncoding(plain, job.spec, text, path);
  return (job.untilStable ? editUntilStable : editOnce)(editor, original, path);
}

const languageIn = async ({ spec }: PlanJob, path: string, text: Buffer): Promise<string | null> =>
  spec.kind === "structure" ? languageFor(spec.question, path, text) : languagesOf(path, text)[0];

function leftIn(text: Buffer, places: NonNullable<EditorResult["left"]>): FilePlan["left"] {
  const linesByReason = new Map<LeftReason, Set<number>>();
  for (const { line, reason } of withLines(text, places))
    linesByReason.set(reason, (linesByReason.get(reason) ?? new Set<number>()).add(line));
  return Array.from(linesByReason, ([reason, lines]) => ({ reason, lines: [...lines] }));
}

/** For a protected file only the positions of the matches are needed, to report them. */
function matchesIn({ spec }: PlanJob, { found }: CandidateFile, text: Buffer): readonly { start: number }[] {
  if (spec.kind === "structure") return [...(found?.edits ?? []), ...(found?.refused ?? [])];
  return matchesOf(text, compileMatcher(spec.pattern));
}

async function planFile({ job, confirm }: PlanInput, file: CandidateFile): Promise<FilePlan | undefined> {
  const { row, path, name } = file;
  const { bytes, stats } = read(job, file);
  const { text, isUtf16, inFile } = fileTextOf(bytes);
  const treatment = file.protection[Number(hasGeneratedHeader(text))];
  if (treatment === "pass") return undefined;
  if (treatment !== "edit") {
    const places = matchesIn(job, file, text).map(({ start }) => ({ start, reason: treatment }));
    return { row, isUnchanged: true, left: leftIn(text, places) };
  }
  const result = await findEdits(job, file, text);
  const { skipped, conflict, refused = [] } = result;
  let { edits } = result;
  const left = leftIn(text, result.left ?? []);
  let refusedEdits = withLines(text, refused);
  if (edits.length === 0) return { row, isUnchanged: true, left, refusedEdits };
  if (conflict) return { row, conflict };
  if (file.stored?.hasNuls || text.includes(0)) return { row, omission: "it matches, but holds NUL bytes" };
  if (file.stored?.isExact === false)
    throw new FileRefusal("it has a byte order mark, which the index lacks; rewrite it in a checkout");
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
    // Structural edits are independent, so the sound ones can be kept. Half of a rename would break the file.
    const sound = new Set(job.spec.kind === "structure" ? await soundEdits(language, text, edits) : []);
    if (sound.size === 0) throw new FileRefusal(reason);
    const faulty = edits.filter((edit) => !sound.has(edit)).map(({ start }) => ({ start, reason }));
    refusedEdits = withLines(text, [...refused, ...faulty]);
    edits = [...sound];
  }

  const counts = new Map<string, number>();
  let count = 0;
  for (const { causes } of edits) {
    count += causes.length;
    for (const cause of causes) counts.set(cause, (counts.get(cause) ?? 0) + 1);
  }
  const splices = inFile(edits);
  const output =
    job.outputKind === "entry"
      ? entryOf(name, bytes, splices, count)
      : isUtf16 && job.outputKind === "readable diff"
        ? diffOf(name, text, edits)
        : diffOf(name, bytes, splices);
  const links = stats && stats.nlink > 1 ? { inode: inodeOf(stats), count: Number(stats.nlink) } : undefined;
  return { row, counts, skippedLines: linesAt(text, skipped), links, output, left, refusedEdits };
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
