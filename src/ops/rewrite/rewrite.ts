// What is done with a rewrite's plans: they are printed as a diff, or recorded and applied.
import { join } from "node:path";
import { DowseError } from "../../base/errors.ts";
import { pathFrom } from "../../base/platform.ts";
import { comparePaths } from "../../text/paths.ts";
import type { Entry } from "./disk/entry.ts";
import { undo, type WorkPlace, write } from "./disk/history.ts";
import type { ByteString } from "./edits/edit.ts";
import { Ledger } from "./ledger.ts";
import type { Planned } from "./plan/plan.ts";
import type { RewriteOptions, RewriteReport, UndoOptions, UndoReport } from "./types.ts";

/** Hard links to one file share an entry, so they wait until all paths are known. */
async function* entriesOf(ledger: Ledger, { onNotice }: RewriteOptions) {
  const linked = new Map<string, { entry: Entry; paths: string[]; links: number }>();
  for await (const plan of ledger.editedOnes()) {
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
async function diffsOf(ledger: Ledger, isNamed: boolean, { onDiff }: RewriteOptions) {
  const byRepository = new Map<string, Buffer[]>();
  for await (const plan of ledger.editedOnes()) {
    const [file, diff] = [ledger.edit(plan), Buffer.from(plan.made as ByteString, "latin1")];
    const { repo = "" } = file;
    if (onDiff) await onDiff(diff, file);
    else if (!byRepository.get(repo)?.push(diff)) byRepository.set(repo, [diff]);
  }
  if (onDiff) return {};
  if (!isNamed) return { diff: Buffer.concat(byRepository.get("") ?? []) };
  return { patches: Object.fromEntries(Array.from(byRepository, ([repo, diffs]) => [repo, Buffer.concat(diffs)])) };
}

/** The named repositories have no work place, and so get only diffs. */
export async function carryOut(
  planned: Planned,
  place: WorkPlace | undefined,
  options: RewriteOptions,
): Promise<RewriteReport> {
  const ledger = new Ledger(planned);
  if (!options.write || !place) {
    const diffs = await diffsOf(ledger, !place, options);
    return { ...ledger.report(false), ...diffs };
  }
  ledger.refuse((await write(place, planned.description, entriesOf(ledger, options), options)).refused);
  return ledger.report(true);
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
