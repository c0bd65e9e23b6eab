// Finds the files that a change may edit, and has the pool plan them. The index only narrows the choice: in a work tree,
// the text that is edited is read from the disk.

import { isUtf8 } from "node:buffer";
import type { Pool, ThreadAffinity } from "../../../base/pool/pool.ts";
import { groupsOf, newJobId } from "../../../base/pool/task.ts";
import { wholeTexts } from "../../../corpus/line-sets.ts";
import { pathInRepository } from "../../../corpus/rows.ts";
import type { CallOptions, Corpus } from "../../../model/corpus.ts";
import { STAMP_WIDTH } from "../../../model/listing.ts";
import type { Pattern } from "../../../model/pattern.ts";
import { FileKind } from "../../../model/store.ts";
import { planInAnyEncoding } from "../../../query/planner.ts";
import { compileMatcher } from "../../../regex/matcher.ts";
import { hasGeneratedHeader } from "../../../syntax/generated-header.ts";
import { placeFor } from "../../grep/files.ts";
import { structuralMatches } from "../../match/find.ts";
import { hashOf, MAX_FILE_BYTES } from "../edits/edit.ts";
import { type EditSpec, editsFromMatches } from "../edits/editor.ts";
import type { RewriteOptions } from "../types.ts";
import type { RewriteScope } from "./scope.ts";
import { planFilesTask } from "./task.ts";
import type { CandidateFile, FilePlan, PlanInput, PlanJob } from "./types.ts";

/** Candidates come in rounds of about this size, which bounds the edits and stored text in memory. */
const ROUND_BYTES = 32 << 20;

export interface RewriteContext extends CallOptions, RewriteScope {
  readonly corpus: Corpus;
  readonly pool: Pool;
  /** A row's path from the root of its work tree or repository. */
  nameOf(row: number): string;
  /** A row's path from the rewrite's directory, as reports show it. */
  pathOf(row: number): string;

  onOmission(row: number, reason: string, line?: number): void;
}

/**
 * Whether the stored text equals the file's bytes. The index drops a byte order mark and transcodes UTF-16. Both change
 * the size, except where the text would have the same size in UTF-16, which therefore counts as inexact.
 */
function isExact({ snapshot: { rows }, listing }: Corpus, row: number, text: Buffer): boolean {
  if (rows.kinds[row] !== FileKind.text || listing.stamps[row * STAMP_WIDTH] !== text.length) return false;
  return !isUtf8(text) || 2 + 2 * text.toString().length !== text.length;
}

/** A file with NULs is never edited, and may have its matches only in the stored text, as UTF-16 without a mark does. */
const isReadFromIndex = ({ root, snapshot }: Corpus, row: number): boolean =>
  !root || snapshot.rows.kinds[row] === FileKind.partlyBinary;

function candidateOf(
  { corpus, nameOf, protectionOf }: RewriteContext,
  row: number,
  text: Buffer | undefined,
): CandidateFile {
  const hasNuls = corpus.snapshot.rows.kinds[row] === FileKind.partlyBinary;
  const stored =
    isReadFromIndex(corpus, row) && text ? { text, isExact: isExact(corpus, row, text), hasNuls } : undefined;
  const name = nameOf(row);
  return { row, path: pathInRepository(corpus, row), name, stored, protection: protectionOf(row) };
}

/** The files that may match, in the order of their rows and some at a time. */
async function* candidateRounds(spec: EditSpec, context: RewriteContext): AsyncGenerator<CandidateFile[]> {
  const { corpus, scope, pool, signal, onOmission } = context;
  if (spec.kind === "structure") {
    let [round, bytes]: [CandidateFile[], number] = [[], 0];
    for await (const file of structuralMatches(corpus, spec.question, scope, pool, context)) {
      const { row, text, matches, omitted, unparsed = [] } = file;
      // Unparsed code is not worth reporting in a protected file, which would not be edited anyway.
      if (unparsed.length > 0 && context.protectionOf(row)[Number(hasGeneratedHeader(text))] === "edit")
        for (const { line, reason } of unparsed) onOmission(row, reason, line);
      if (omitted) onOmission(row, omitted);
      else if (matches.length > 0)
        round.push({
          ...candidateOf(context, row, text),
          found: { ...editsFromMatches(text, matches), hash: hashOf(text) },
        });
      bytes += text.length;
      if (bytes < ROUND_BYTES) continue;
      yield round;
      [round, bytes] = [[], 0];
    }
    yield round;
    return;
  }
  if (spec.pattern.sources.length === 0) return;
  const { snapshot } = corpus;
  const unit = spec.pattern.multiline ? "file" : "line";
  const found = await snapshot.candidates(lookupOfPattern(spec.pattern).plan, scope, { unit, exact: true });
  const sizeOf = (row: number): number => snapshot.rows.size(row);
  const rows = Array.from(found.rows).filter((row) => {
    if (sizeOf(row) > MAX_FILE_BYTES) onOmission(row, `it is larger than ${MAX_FILE_BYTES >> 20} MiB`);
    return sizeOf(row) <= MAX_FILE_BYTES;
  });
  const isStored = (row: number): boolean => isReadFromIndex(corpus, row);
  for (const round of groupsOf(rows, (row) => (isStored(row) ? sizeOf(row) : 0), ROUND_BYTES)) {
    const texts = await wholeTexts(snapshot, round.filter(isStored), signal);
    yield round.map((row) => candidateOf(context, row, texts.get(row)));
  }
}

/** What a file must contain to be a candidate, and so what its repository must. */
export const lookupOfPattern = (pattern: Pattern) =>
  ({ kind: "plan", plan: planInAnyEncoding(compileMatcher(pattern)) }) as const;

/** The size of one batch for a thread. Each file counts for `FILE_WEIGHT` more, as the cost of opening it. */
const BATCH_BYTES = 128 << 10;
const FILE_WEIGHT = 1 << 10;
/** A larger file is planned on a worker, as it could block the calling thread for seconds. */
const MAX_HERE_BYTES = 512 << 10;

/** The plan of each file that matches, in order. The pool makes them on all cores, slightly ahead of the reader. */
export async function* planCandidates(
  spec: EditSpec,
  context: RewriteContext,
  options: RewriteOptions,
): AsyncGenerator<FilePlan> {
  const { corpus, pool, signal } = context;
  const { rows } = corpus.snapshot;
  const job: PlanJob = {
    id: newJobId(),
    spec,
    root: corpus.root,
    untilStable: options.untilStable ?? false,
    checksSyntax: options.checkSyntax ?? true,
    audience: options.audience,
    outputKind: options.write ? "entry" : options.readable ? "readable diff" : "diff",
  };
  const ask = options.confirm;
  const answers = new Map<string, boolean>();
  let isStopped = false;
  // It asks once for each edit, however many paths lead to its file, and not at all after a "stop".
  const confirm: PlanInput["confirm"] =
    ask &&
    (async ({ row }, hunk, key) => {
      if (!answers.has(key) && !isStopped) {
        const answer = await ask({ path: context.pathOf(row), hunk: Buffer.from(hunk, "latin1").toString() });
        isStopped = answer === "stop";
        answers.set(key, answer === true);
      }
      return answers.get(key) ?? false;
    });
  const weightOf = ({ row }: CandidateFile): number => rows.size(row) + FILE_WEIGHT;
  const placeOf = ({ files }: PlanInput): ThreadAffinity => {
    if (confirm) return "here";
    if (files.some((file) => weightOf(file) > MAX_HERE_BYTES)) return "away";
    return spec.kind === "structure" ? "anywhere" : placeFor(compileMatcher(spec.pattern));
  };
  function* inputsOf(round: CandidateFile[]): Generator<PlanInput> {
    for (const files of groupsOf(round, weightOf, BATCH_BYTES)) if (!isStopped) yield { job, files, confirm };
  }
  for await (const round of candidateRounds(spec, context)) {
    for await (const plans of pool.map(planFilesTask, inputsOf(round), { signal, placeOf })) yield* plans;
    if (isStopped) return;
  }
}
