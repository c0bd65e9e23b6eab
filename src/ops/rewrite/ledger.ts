import type { Omission } from "../../model/page.ts";
import { comparePaths } from "../../text/paths.ts";
import type { NamedPlan, Planned } from "./plan/plan.ts";
import type { ChangedFile, RewriteReport, SkippedMatch, Tally } from "./types.ts";

export type Edited = Extract<NamedPlan, { made: unknown }>;

/** Keeps count of what a rewrite does to each file, and gives its report. */
export class Ledger {
  readonly #planned: Planned;
  readonly #edited = new Map<
    number,
    Pick<Edited, "name" | "path" | "counts" | "skippedLines"> & { file: ChangedFile }
  >();
  readonly #inodes = new Set<string>();
  readonly #refused: Omission[] = [];

  constructor(planned: Planned) {
    this.#planned = planned;
  }

  /** The plans that change a file. The others are only noted. */
  async *editedOnes(): AsyncGenerator<Edited> {
    for await (const plan of this.#planned.plans) {
      for (const left of plan.left ?? []) this.#planned.left.push({ path: plan.path, ...left });
      for (const edit of plan.refusedEdits ?? []) this.#refused.push({ path: plan.path, ...edit });
      if ("refusal" in plan) this.#refused.push({ path: plan.path, reason: plan.refusal });
      else if ("omission" in plan) this.#planned.omissions.push({ path: plan.path, reason: plan.omission });
      else if ("made" in plan) yield plan;
    }
  }

  /** Takes back the edits of files that could not be written. The reasons are by their names. */
  refuse(reasons: ReadonlyMap<string, string>): void {
    for (const [row, { name, path }] of this.#edited) {
      const reason = reasons.get(name);
      if (reason === undefined) continue;
      this.#edited.delete(row);
      this.#refused.push({ path, reason });
    }
  }

  /** A file's edits count once, under the first of its paths. */
  edit({ row, name, path, repo, links, counts, skippedLines }: Edited): ChangedFile {
    const isRepeat = links !== undefined && this.#inodes.has(links.inode);
    if (links) this.#inodes.add(links.inode);
    const own = isRepeat ? { counts: new Map<string, number>(), skippedLines: [] } : { counts, skippedLines };
    const edits = [...own.counts.values()].reduce((sum, count) => sum + count, 0);
    const file = repo === undefined ? { path, edits } : { repo, path: path.slice(repo.length + 1), edits };
    this.#edited.set(row, { ...own, name, path, file });
    return file;
  }

  report(written: boolean): RewriteReport {
    const { spellings, omissions, left } = this.#planned;
    const tallies = new Map<string, Tally>();
    const skipped: SkippedMatch[] = [];
    for (const { path, counts, skippedLines } of this.#edited.values()) {
      for (const line of skippedLines) skipped.push({ path, line });
      for (const [name, count] of counts) {
        const { edits = 0, files = 0 } = tallies.get(name) ?? {};
        const becomes = spellings && { becomes: spellings.get(name) };
        if (name) tallies.set(name, { name, ...becomes, edits: edits + count, files: files + 1 });
      }
    }
    const files = Array.from(this.#edited.values(), ({ file }) => file);
    return {
      written,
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
