// Brings a repository's rows from the refs that they were made of to those that its clone has now, by what changed.

import { ignoreExpected } from "../../base/errors.ts";
import type { Ref } from "../../model/repositories.ts";
import { lastCommits, redatedBetween, shallowCommits } from "../../sources/git/history.ts";
import { diffTrees, listTree, type TreeChanges } from "../../sources/git/objects.ts";
import type { GitOptions } from "../../sources/git/run.ts";
import type { ReadingList } from "../../store/named/reading-list.ts";
import {
  listingOfCommits,
  packRows,
  type RepositoryRows,
  type Row,
  unpackRows,
} from "../../store/named/repository-rows.ts";
import { mustReread } from "../../store/row-table.ts";
import { comparePaths, indexOfPath } from "../../text/paths.ts";

const IN_SUBMODULE = "it is a submodule; add its repository to search it";

/** Rows whose text is still to be read. */
export interface RowsDraft {
  /** What they replace. */
  readonly old: RepositoryRows | undefined;
  readonly rows: readonly Row[];
  /** Once it has been. */
  finish(): Promise<RepositoryRows>;
}

/** How a ref's files come about: from those of an old ref or of the new default branch, or else from nothing. */
interface RefStep {
  readonly from: { readonly bit: bigint; readonly commit: string } | undefined;
  readonly changes: TreeChanges;
}

const bitOf = (position: number): bigint => 1n << BigInt(position);
const firstOf = (refs: bigint): bigint => refs & -refs;
const NO_CHANGES: TreeChanges = { paths: [], blobs: [], sizes: new Float64Array(0), submodules: [], removed: [] };

/** A legacy table credits the files that are older than a shallow history to its first commit. Those are to be dated anew. */
export async function forgetCutOffCommits(rows: readonly Row[], gitDir: string, options: GitOptions): Promise<void> {
  const cutOff = await shallowCommits(gitDir, options);
  for (const row of rows) if (row.commit && cutOff.has(row.commit.id)) row.commit = undefined;
}

class RowEditor {
  /** The old rows stay in their sorted list, so that a small change costs little. */
  readonly #old: readonly Row[];
  readonly #oldPaths: readonly string[];
  readonly #oldRefs: readonly bigint[];
  /** All rows, old ones too, of each path that was touched. */
  readonly #touched = new Map<string, Row[]>();
  readonly #added: Row[] = [];
  readonly #gitDir: string;
  readonly #options: GitOptions;
  readonly #textOf: (blob: string, path: string, size: number) => Row["text"];

  constructor(old: RepositoryRows | undefined, gitDir: string, reading: ReadingList, options: GitOptions) {
    const place = { kind: "clone", path: gitDir } as const;
    this.#textOf = (blob, path, size) => reading.blob(place, blob, path, size);
    const renewed = (row: Row, i: number): Row =>
      old && mustReread(old.table, i) ? { ...row, text: this.#textOf(row.blob, row.path, row.size) } : row;
    this.#old = old ? unpackRows(old).map(renewed) : [];
    this.#oldRefs = this.#old.map(({ refs }) => refs);
    this.#oldPaths = old?.table.listing.paths ?? [];
    this.#gitDir = gitDir;
    this.#options = options;
  }

  /** Gives every row the refs that follow from those that it has. */
  mapRefs(change: (refs: bigint) => bigint): void {
    const changed = new Map<bigint, bigint>();
    for (const rows of [this.#old, this.#added]) {
      for (const row of rows) {
        const refs = changed.get(row.refs) ?? change(row.refs);
        changed.set(row.refs, refs);
        row.refs = refs;
      }
    }
  }

  /** Makes the rows that have `bit` the files of its ref. */
  apply(bit: bigint, { changes }: RefStep): void {
    for (const path of [changes.removed, changes.paths].flat()) for (const row of this.#at(path)) row.refs &= ~bit;
    for (const [i, path] of changes.paths.entries()) {
      const [rows, blob, size] = [this.#at(path), changes.blobs[i], changes.sizes[i]];
      let row = rows.find((other) => other.blob === blob);
      if (!row) {
        row = { path, blob, size, text: this.#textOf(blob, path, size), refs: 0n, commit: undefined };
        rows.push(row);
        this.#added.push(row);
      }
      row.refs |= bit;
    }
  }

  /** Finds the last commits that are missing or may be stale. A row that refs share tells of the first of them. */
  async date(refs: readonly Ref[], origins: readonly RefStep["from"][]): Promise<void> {
    const [gitDir, options] = [this.#gitDir, this.#options];
    const byFirst = new Map(origins.map((from, i) => [bitOf(i), { from, dated: [] as Row[], undated: [] as Row[] }]));
    for (const [i, row] of this.#old.concat(this.#added).entries()) {
      const own = byFirst.get(firstOf(row.refs));
      (row.commit && firstOf(this.#oldRefs[i]) === own?.from?.bit ? own.dated : own?.undated)?.push(row);
    }
    for (const [i, { from, dated, undated }] of [...byFirst.values()].entries()) {
      const { commit } = refs[i];
      const isStale = from && dated.length > 0 && (await redatedBetween(gitDir, from.commit, commit, options));
      const rows = isStale ? undated.concat(dated.filter(({ path }) => isStale(path))) : undated;
      const files = { paths: rows.map(({ path }) => path), blobs: rows.map(({ blob }) => blob) };
      const commits = await lastCommits(gitDir, commit, files, { ...options, since: from?.commit });
      for (const [at, row] of rows.entries()) row.commit = commits[at];
    }
  }

  /** By path, and a path's by their first ref. */
  rows(): Row[] {
    const rows = this.#old.concat(this.#added).filter(({ refs }) => refs !== 0n);
    return rows.sort((a, b) => comparePaths(a.path, b.path) || (firstOf(a.refs) < firstOf(b.refs) ? -1 : 1));
  }

  #at(path: string): Row[] {
    let rows = this.#touched.get(path);
    if (!rows) {
      rows = [];
      for (let row = indexOfPath(this.#oldPaths, path); this.#oldPaths[row] === path; row++) rows.push(this.#old[row]);
      this.#touched.set(path, rows);
    }
    return rows;
  }
}

async function stepFrom(gitDir: string, from: RefStep["from"], { commit }: Ref, options: GitOptions): Promise<RefStep> {
  if (from?.commit === commit) return { from, changes: NO_CHANGES };
  // It fails if the clone has lost the old commit.
  const changes = from && (await diffTrees(gitDir, from.commit, commit, options).catch(ignoreExpected));
  if (changes) return { from, changes };
  return { from: undefined, changes: { ...(await listTree(gitDir, commit, options)), removed: [] } };
}

/** `refs` has the default branch first. */
export async function draftGitRows(
  gitDir: string,
  old: RepositoryRows | undefined,
  refs: readonly Ref[],
  reading: ReadingList,
  options: GitOptions,
): Promise<RowsDraft> {
  const oldRefs = old?.refs ?? [];
  const steps: (RefStep | undefined)[] = [];
  for (const [i, ref] of refs.entries()) {
    // The default branch follows the old one whatever their names, as submodules are known of that alone.
    const position = oldRefs.findIndex(({ name, kind }) => i === 0 || (name === ref.name && kind === ref.kind));
    const from = position < 0 ? undefined : { bit: bitOf(position), commit: oldRefs[position].commit };
    steps.push(from || i === 0 ? await stepFrom(gitDir, from, ref, options) : undefined);
  }
  const editor = new RowEditor(old, gitDir, reading, options);
  editor.mapRefs((had) => steps.reduce((has, step, i) => (had & (step?.from?.bit ?? 0n) ? has | bitOf(i) : has), 0n));
  if (steps[0]) editor.apply(1n, steps[0]);
  // A new branch or tag starts as the default branch, from which it mostly differs little.
  const fromDefault: RefStep[] = [];
  for (const [i, ref] of refs.entries()) {
    if (!steps[i]) fromDefault[i] = await stepFrom(gitDir, { bit: 1n, commit: refs[0].commit }, ref, options);
  }
  const copies = fromDefault.reduce((bits, { from }, i) => (from ? bits | bitOf(i) : bits), 0n);
  if (copies !== 0n) editor.mapRefs((has) => (has & 1n ? has | copies : has));
  for (let i = 1; i < refs.length; i++) editor.apply(bitOf(i), steps[i] ?? fromDefault[i]);
  if (old?.table.isLegacy) await forgetCutOffCommits(editor.rows(), gitDir, options);
  // The commits of a new ref's own rows are not those that the old default branch gave them.
  const origins = steps.map((step) => (step ? step.from : { bit: 0n, commit: refs[0].commit }));
  await editor.date(refs, origins);

  const rows = editor.rows();
  const { from, changes } = steps[0] ?? { changes: NO_CHANGES };
  const kept = from ? (old?.table.listing.omissions ?? []).map(({ path }) => path) : [];
  const submodules = new Set([...kept.filter((path) => !changes.removed.includes(path)), ...changes.submodules]);
  const omissions = [...submodules].sort(comparePaths).map((path) => ({ path, reason: IN_SUBMODULE }));
  return { old, rows, finish: async () => packRows(rows, listingOfCommits(rows, omissions), refs) };
}
