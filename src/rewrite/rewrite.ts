// A rewrite from start to end: plan every file, then print the plans as a diff, or record and apply them.
import { dirname, join } from "node:path";
import { DowseError } from "../model/errors.ts";
import type { View } from "../model/view.ts";
import { pathFrom } from "../platform/slashes.ts";
import type { Pool } from "../pool/pool.ts";
import { comparePaths } from "../text/paths.ts";
import type { Entry } from "./disk/entry.ts";
import { undo, type WorkPlace, write } from "./disk/history.ts";
import type { ByteString } from "./edits/edit.ts";
import { type Edited, Ledger } from "./ledger.ts";
import type { FilePlan } from "./plan/plan.ts";
import { plansOf } from "./plan/plans.ts";
import { prepare } from "./plan/prepare.ts";
import { scopeOf } from "./plan/scope.ts";
import type { Change, RewriteOptions, RewriteReport, UndoOptions, UndoReport } from "./types.ts";

/** Does a checked rewrite in a view. A view of the named repositories has no work place. */
export type Rewrite = (view: View, place: WorkPlace | undefined, pool: Pool) => Promise<RewriteReport>;

function descriptionOf(change: Change): string {
  if (change.mode === "rules") return `--rules ${change.path ?? ""}`.trimEnd();
  const { mode = "structural", pattern, replacement } = change;
  const words = [pattern, replacement].map((text) => (/^[\w-]+$/.test(text) ? text : `'${text}'`));
  return [...(mode === "structural" ? [] : [`--${mode}`]), ...words].join(" ");
}

/** The plans that change a file. The others go to the ledger. */
async function* editedOnes(plans: AsyncIterable<FilePlan>, ledger: Ledger): AsyncGenerator<Edited> {
  for await (const plan of plans) {
    if ("refusal" in plan) ledger.refuse(plan.row, plan.refusal);
    else if ("omission" in plan) ledger.omit(plan.row, plan.omission);
    else yield plan;
  }
}

/** Hard links to one file share an entry, so they wait until all paths are known. */
async function* entriesOf(plans: AsyncIterable<Edited>, ledger: Ledger, { onNotice }: RewriteOptions) {
  const linked = new Map<string, { entry: Entry; paths: string[]; links: number }>();
  for await (const plan of plans) {
    const entry = plan.made as Entry;
    ledger.edit(plan);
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

/** The diffs that `onDiff` does not take. */
async function preview(plans: AsyncIterable<Edited>, ledger: Ledger, view: View, { onDiff }: RewriteOptions) {
  const byRepository = new Map<string, Buffer[]>();
  for await (const plan of plans) {
    const [file, diff] = [ledger.edit(plan), Buffer.from(plan.made as ByteString, "latin1")];
    const { repo = "" } = file;
    if (onDiff) await onDiff(diff, file);
    else if (!byRepository.get(repo)?.push(diff)) byRepository.set(repo, [diff]);
  }
  if (onDiff) return {};
  if (!view.named) return { diff: Buffer.concat(byRepository.get("") ?? []) };
  return { patches: Object.fromEntries(Array.from(byRepository, ([repo, diffs]) => [repo, Buffer.concat(diffs)])) };
}

/** Refuses a change that makes no sense, before any tree is indexed for it. */
export function checkedRewrite(change: Change, options: RewriteOptions): Rewrite {
  const preparation = prepare(change, options);
  return async (view, place, pool) => {
    const { paths } = view.snapshot.rows;
    const nameOf = (row: number): string =>
      place
        ? pathFrom(place.root, join(view.root, paths[row]))
        : paths[row].slice(view.snapshot.rows.repository(row).length + 1);
    const scope = scopeOf(view, change, options, place && dirname(place.journals.path));
    const recipe = await preparation(view, scope);
    const ledger = new Ledger(view);
    const search = { ...options, view, scope, pool, nameOf, onOmission: ledger.omit.bind(ledger) };
    const plans = editedOnes(plansOf(recipe, search, options), ledger);
    const spellings = recipe.kind === "spellings" ? recipe.spellings : undefined;
    if (!options.write || !place) {
      const diffs = await preview(plans, ledger, view, options);
      return { ...ledger.report(false, spellings), ...diffs };
    }
    const { refused } = await write(place, descriptionOf(change), entriesOf(plans, ledger, options), options);
    for (const row of refused.size > 0 ? ledger.editedRows : []) {
      const reason = refused.get(nameOf(row));
      if (reason !== undefined) ledger.refuse(row, reason);
    }
    return ledger.report(true, spellings);
  };
}

/** Undoes the last rewrite of a work tree. The report's paths are relative to `dir`, a real path. */
export async function undoRewrite(place: WorkPlace, dir: string, options: UndoOptions): Promise<UndoReport> {
  const undone = await undo(place, options.forget ?? false, options);
  if (!undone) throw new DowseError("not-found", `there is no rewrite of ${place.root} left to undo`);
  const shown = (path: string): string => pathFrom(dir, join(place.root, path));
  const sorted = <T>(map: Map<string, T>): [string, T][] => [...map].sort(([a], [b]) => comparePaths(a, b));
  return {
    description: undone.description,
    files: sorted(undone.changed).map(([path, edits]) => ({ path: shown(path), edits })),
    refused: sorted(undone.refused).map(([path, reason]) => ({ path: shown(path), reason })),
  };
}
