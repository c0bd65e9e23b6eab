import { groupsOf } from "../../../base/pool/groups.ts";
import { newJobId } from "../../../base/pool/job.ts";
import type { Place } from "../../../base/pool/pool.ts";
import { compileMatcher } from "../../../regex/matcher.ts";
import { placeFor } from "../../grep/files.ts";
import type { Recipe } from "../edits/recipe.ts";
import type { RewriteOptions } from "../types.ts";
import { candidateRounds, type Search } from "./candidates.ts";
import type { Candidate, FilePlan, PlanInput, PlanJob } from "./plan.ts";
import { planFilesTask } from "./task.ts";

/** One thread's next piece of work. Opening a file costs as much as some of its bytes. */
const BATCH_BYTES = 128 << 10;
const FILE_WEIGHT = 1 << 10;
/** More could keep the calling thread from its other callers for seconds. */
const MAX_HERE_BYTES = 512 << 10;

/** Asks once for each edit, however many paths lead to its file, and not at all after a "stop". */
class Questions {
  isStopped = false;
  readonly #answers = new Map<string, boolean>();
  readonly #ask: NonNullable<RewriteOptions["confirm"]>;
  readonly #pathOf: (row: number) => string;

  constructor(ask: NonNullable<RewriteOptions["confirm"]>, pathOf: (row: number) => string) {
    this.#ask = ask;
    this.#pathOf = pathOf;
  }

  readonly confirm: PlanInput["confirm"] = async ({ row }, hunk, key) => {
    if (!this.#answers.has(key) && !this.isStopped) {
      const answer = await this.#ask({ path: this.#pathOf(row), hunk: Buffer.from(hunk, "latin1").toString() });
      this.isStopped = answer === "stop";
      this.#answers.set(key, answer === true);
    }
    return this.#answers.get(key) ?? false;
  };
}

/** What is to become of each file that matches, in order. They are worked out on all cores, a little ahead. */
export async function* plansOf(recipe: Recipe, search: Search, options: RewriteOptions): AsyncGenerator<FilePlan> {
  const { corpus, pool, signal } = search;
  const { rows } = corpus.snapshot;
  const job: PlanJob = {
    id: newJobId(),
    recipe,
    root: corpus.root,
    untilStable: options.untilStable ?? false,
    checksSyntax: options.checkSyntax ?? true,
    audience: options.audience,
    makes: options.write ? "entry" : options.readable ? "readable diff" : "diff",
  };
  const questions = options.confirm && new Questions(options.confirm, search.pathOf);
  const weightOf = ({ row }: Candidate): number => rows.size(row) + FILE_WEIGHT;
  const placeOf = ({ files }: PlanInput): Place => {
    if (questions) return "here";
    if (files.some((file) => weightOf(file) > MAX_HERE_BYTES)) return "away";
    return recipe.kind === "structure" ? "anywhere" : placeFor(compileMatcher(recipe.pattern));
  };
  function* inputsOf(round: Candidate[]): Generator<PlanInput> {
    for (const files of groupsOf(round, weightOf, BATCH_BYTES))
      if (!questions?.isStopped) yield { job, files, confirm: questions?.confirm };
  }
  for await (const round of candidateRounds(recipe, search)) {
    for await (const plans of pool.map(planFilesTask, inputsOf(round), { signal, placeOf })) yield* plans;
    if (questions?.isStopped) return;
  }
}
