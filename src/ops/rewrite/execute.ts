// Executes a rewrite's plan, by making diffs or by recording and applying its edits, and builds the report.

import type { Omission } from "../../model/page.ts";
import { comparePaths } from "../../text/paths.ts";
import { type JournaledTree, write } from "./disk/history.ts";
import type { JournalEntry } from "./disk/journal.ts";
import type { ByteString } from "./edits/edit.ts";
import type { FilePlanWithPath, RewritePlan } from "./plan/types.ts";
import type { ChangedFile, RewriteOptions, RewriteReport, SkippedMatch, Tally } from "./types.ts";

type EditingPlan = Extract<FilePlanWithPath, { output: unknown }>;
type EditedFile = Pick<EditingPlan, "name" | "path" | "counts" | "skippedLines"> & { readonly file: ChangedFile };

/** Keeps count of what a rewrite does to each file, and gives its report. */
class ReportBuilder {
  readonly #planned: RewritePlan;
  readonly #edited: EditedFile[] = [];
  readonly #inodes = new Set<string>();
  readonly #refused: Omission[] = [];

  constructor(planned: RewritePlan) {
    this.#planned = planned;
  }

  /** Yields the plans that change a file, and adds the others to the report. */
  async *editingPlans(): AsyncGenerator<EditingPlan> {
    for await (const plan of this.#planned.plans) {
      for (const left of plan.left ?? []) this.#planned.left.push({ path: plan.path, ...left });
      for (const edit of plan.refusedEdits ?? []) this.#refused.push({ path: plan.path, ...edit });
      if ("refusal" in plan) this.#refused.push({ path: plan.path, reason: plan.refusal });
      else if ("omission" in plan) this.#planned.omissions.push({ path: plan.path, reason: plan.omission });
      else if ("output" in plan) yield plan;
    }
  }

  /** Adds a file to the report. With hard links, its edits count only under the first of its paths. */
  edit({ name, path, repo, links, counts, skippedLines }: EditingPlan): ChangedFile {
    const isRepeat = links !== undefined && this.#inodes.has(links.inode);
    if (links) this.#inodes.add(links.inode);
    const own = isRepeat ? { counts: new Map<string, number>(), skippedLines: [] } : { counts, skippedLines };
    const edits = [...own.counts.values()].reduce((sum, count) => sum + count, 0);
    const file = repo === undefined ? { path, edits } : { repo, path: path.slice(repo.length + 1), edits };
    this.#edited.push({ ...own, name, path, file });
    return file;
  }

  /** After a write, `unwritten` has the reasons for the files that it refused, by their paths in the work tree. */
  report(unwritten?: ReadonlyMap<string, string>): RewriteReport {
    const { spellings, omissions, left } = this.#planned;
    const tallies = new Map<string, Tally>();
    const skipped: SkippedMatch[] = [];
    const files: ChangedFile[] = [];
    for (const { name, path, counts, skippedLines, file } of this.#edited) {
      const reason = unwritten?.get(name);
      if (reason !== undefined) {
        this.#refused.push({ path, reason });
        continue;
      }
      files.push(file);
      for (const line of skippedLines) skipped.push({ path, line });
      for (const [name, count] of counts) {
        const { edits = 0, files = 0 } = tallies.get(name) ?? {};
        const becomes = spellings && { becomes: spellings.get(name) };
        if (name) tallies.set(name, { name, ...becomes, edits: edits + count, files: files + 1 });
      }
    }

    return {
      written: unwritten !== undefined,
      files,
      edits: files.reduce((sum, { edits }) => sum + edits, 0),
      tallies: [...tallies.values()].sort((a, b) => b.edits - a.edits || comparePaths(a.name, b.name)),
      skipped,
      refused: this.#refused.sort((a, b) => comparePaths(a.path, b.path)),
      left,
      omissions,
    };
  }
}

/** Hard links to one file share a journal entry, so theirs are yielded last, when all paths are known. */
async function* entriesOf(builder: ReportBuilder, { onNotice }: RewriteOptions) {
  const linked = new Map<string, { entry: JournalEntry; paths: string[]; links: number }>();
  for await (const plan of builder.editingPlans()) {
    const entry = plan.output as JournalEntry;
    builder.edit(plan);
    if (!plan.links) {
      yield entry;
      continue;
    }
    const key = `${plan.links.inode} ${entry.hashes}`;
    const group = linked.get(key) ?? { entry, paths: [], links: plan.links.count };
    linked.set(key, group);
    group.paths.push(...entry.paths);
  }
  for (const { entry, paths } of linked.values()) yield { ...entry, paths };
  const [parted, ...others] = [...linked.values()].filter(({ paths, links }) => paths.length < links);
  const names = others.length > 0 ? `${parted.paths[0]} and ${others.length} more` : parted?.paths[0];
  if (names) onNotice?.(`${names}: other hard links, which this rewrite does not cover, keep the old text`);
}

/** Passes each diff to `onDiff`, or without that collects them for the report. */
async function diffsOf(builder: ReportBuilder, isNamed: boolean, { onDiff }: RewriteOptions) {
  const byRepository = new Map<string, Buffer[]>();
  for await (const plan of builder.editingPlans()) {
    const [file, diff] = [builder.edit(plan), Buffer.from(plan.output as ByteString, "latin1")];
    const { repo = "" } = file;
    if (onDiff) await onDiff(diff, file);
    else if (!byRepository.get(repo)?.push(diff)) byRepository.set(repo, [diff]);
  }
  if (onDiff) return {};
  if (!isNamed) return { diff: Buffer.concat(byRepository.get("") ?? []) };
  return { patches: Object.fromEntries(Array.from(byRepository, ([repo, diffs]) => [repo, Buffer.concat(diffs)])) };
}

/** Without a `tree`, as for the named repositories, it only makes diffs. */
export async function executePlan(
  planned: RewritePlan,
  tree: JournaledTree | undefined,
  options: RewriteOptions,
): Promise<RewriteReport> {
  const builder = new ReportBuilder(planned);
  if (!options.write || !tree) {
    const diffs = await diffsOf(builder, !tree, options);
    return { ...builder.report(), ...diffs };
  }
  const { refused } = await write(tree, planned.description, entriesOf(builder, options), options);
  return builder.report(refused);
}
