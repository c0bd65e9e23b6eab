import type { Omission } from "../model/page.ts";
import type { View } from "../model/view.ts";
import { comparePaths } from "../text/paths.ts";
import type { FilePlan } from "./plan/plan.ts";
import type { ChangedFile, RewriteReport, SkippedMatch, Tally } from "./types.ts";

export type Edited = Extract<FilePlan, { made: unknown }>;

/** Keeps count of what a rewrite does to each file, and gives its report. */
export class Ledger {
  readonly #view: View;
  readonly #edited = new Map<number, Pick<Edited, "counts" | "skippedLines"> & { readonly file: ChangedFile }>();
  readonly #inodes = new Set<string>();
  readonly #refused: Omission[] = [];
  readonly #omissions: Omission[];

  constructor(view: View) {
    const { prefix, snapshot } = view;
    this.#view = view;
    this.#omissions = snapshot.rows.omissions
      .filter(({ path }) => path.startsWith(prefix))
      .map(({ path, reason }) => ({ path: path.slice(prefix.length), reason }));
  }

  get editedRows(): number[] {
    return [...this.#edited.keys()];
  }

  omit(row: number, reason: string): void {
    this.#omissions.push({ path: this.#pathOf(row), reason });
  }

  refuse(row: number, reason: string): void {
    this.#edited.delete(row);
    this.#refused.push({ path: this.#pathOf(row), reason });
  }

  /** A file's edits count once, under the first of its paths. */
  edit({ row, links, counts, skippedLines }: Edited): ChangedFile {
    const isRepeat = links !== undefined && this.#inodes.has(links.inode);
    if (links) this.#inodes.add(links.inode);
    const own = isRepeat ? { counts: new Map<string, number>(), skippedLines: [] } : { counts, skippedLines };
    const repo = this.#view.named?.repositoryOf(row).name;
    const edits = [...own.counts.values()].reduce((sum, count) => sum + count, 0);
    const path = this.#pathOf(row);
    const file = repo === undefined ? { path, edits } : { repo, path: path.slice(repo.length + 1), edits };
    this.#edited.set(row, { ...own, file });
    return file;
  }

  report(written: boolean, spellings: ReadonlyMap<string, string> | undefined): RewriteReport {
    const tallies = new Map<string, Tally>();
    const skipped: SkippedMatch[] = [];
    for (const [row, { counts, skippedLines }] of this.#edited) {
      for (const line of skippedLines) skipped.push({ path: this.#pathOf(row), line });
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
      omissions: this.#omissions,
    };
  }

  #pathOf(row: number): string {
    return this.#view.snapshot.rows.paths[row].slice(this.#view.prefix.length);
  }
}
