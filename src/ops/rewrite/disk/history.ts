// A work tree's rewrites form a stack: a write pushes a journal, and an undo pops one. A journal is removed only when its
// edits were found and reverted, or on request, so that an undo never reaches an older rewrite than the user meant.

import { dirname, join } from "node:path";
import { DowseError, errnoOf, reasonOf } from "../../../base/errors.ts";
import { pathFrom } from "../../../base/platform.ts";
import type { Home } from "../../../corpus/home.ts";
import type { CallOptions, Corpus } from "../../../model/corpus.ts";
import { findWorkTree } from "../../../sources/work-tree.ts";
import { type Directory, syncDirectory } from "../../../store/files/directory.ts";
import { comparePaths } from "../../../text/paths.ts";
import type { UndoOptions, UndoReport } from "../types.ts";
import { type ApplyResult, applyJournal, removeTemporaries } from "./apply.ts";
import { abortedWritesIn, BEGUN, type Journal, type JournalEntry, journalsIn, recordJournal, Side } from "./journal.ts";

/** A work tree, and where its journals are kept. */
export interface JournaledTree {
  /** A real path. */
  readonly root: string;
  readonly journals: Directory;
}

const NOTHING: ApplyResult = { changed: new Map(), refused: new Map(), untouched: [] };
const ABSENT = "it has its old text already, as after a stash or on another branch";
const UNCHANGED = "no file was changed";
const FINISH = "run `dowse rewrite --undo` to restore the files that were changed";

function storageFailure(cause: unknown, journals: Directory, aftermath: string): unknown {
  if (!errnoOf(cause)) return cause;
  const where = (cause as NodeJS.ErrnoException).path ?? journals.path;
  return new DowseError("storage", `cannot write to ${where}: ${reasonOf(cause)}; ${aftermath}`, { cause });
}

/** Runs `work` under the tree's lock, after removing the temporary files of killed runs. */
async function exclusively<T>(
  { root, journals }: JournaledTree,
  { signal, onNotice }: CallOptions,
  aftermath: () => string,
  work: (latest: Journal | undefined) => Promise<T>,
): Promise<T> {
  const onWait = (): void => onNotice?.(`waiting for another rewrite of ${root}`);
  try {
    return await journals.exclusively(
      async () => {
        const all = await journalsIn(journals);
        for (const journal of all.filter(({ isOpen }) => isOpen)) {
          // A journal that cannot be read is reported when it is next to be undone.
          if (await journal.verify().catch(() => undefined)) await removeTemporaries(journal, root);
        }
        return work(all.at(-1));
      },
      { signal, onWait },
    );
  } catch (cause) {
    throw storageFailure(cause, journals, aftermath());
  }
}

/** Marks that a write has begun. If it is interrupted before it has a journal, an undo then does not revert the rewrite before it. */
export async function beginWrite({ journals }: JournaledTree, id: string): Promise<void> {
  try {
    journals.create(id + BEGUN).close();
    await journals.syncDirectory();
  } catch (cause) {
    throw storageFailure(cause, journals, UNCHANGED);
  }
}

export const endWrite = ({ journals }: JournaledTree, id: string): Promise<void> => journals.remove(id + BEGUN);

/** Records all entries, and only then changes their files. */
export function write(
  tree: JournaledTree,
  description: string,
  entries: AsyncIterable<JournalEntry>,
  options: CallOptions,
): Promise<ApplyResult> {
  const { root, journals } = tree;
  let journal: Journal | undefined;
  const aftermath = (): string => (journal ? FINISH : UNCHANGED);
  return exclusively(tree, options, aftermath, async () => {
    journal = await recordJournal(journals, { root, date: new Date().toISOString(), description }, entries);
    if (!journal) return NOTHING;
    // The journals' directory, and the one that holds it, may be new.
    await Promise.all([dirname(journals.path), dirname(dirname(journals.path))].map(syncDirectory));
    const outcome = await applyJournal(journal, root, Side.after, options.signal).catch((error: unknown) => {
      if (options.signal?.aborted) options.onNotice?.(`the rewrite is not complete; ${FINISH}`);
      throw error;
    });
    const { changed } = outcome;
    if (outcome.refused.size > 0) await journal.closeWith((path) => changed.has(path));
    else await journal.mark("done");
    return outcome;
  });
}

/** Restores the files of the latest rewrite. The report's paths are relative to `dir`, a real path. */
export function undoRewrite(tree: JournaledTree, dir: string, options: UndoOptions): Promise<UndoReport> {
  const shown = (path: string): string => pathFrom(dir, join(tree.root, path));
  const sorted = <T>(map: Map<string, T>): [string, T][] => [...map].sort(([a], [b]) => comparePaths(a, b));
  const reportOf = ({ changed, refused }: ApplyResult, description?: string): UndoReport => ({
    description,
    files: sorted(changed).map(([path, edits]) => ({ path: shown(path), edits })),
    refused: sorted(refused).map(([path, reason]) => ({ path: shown(path), reason })),
  });
  const aftermath = (): string => "when that is mended, run `dowse rewrite --undo` again";
  return exclusively(tree, options, aftermath, async (journal) => {
    const falseStarts = await abortedWritesIn(tree.journals);
    if (options.forget) for (const name of falseStarts) await tree.journals.remove(name);
    if (falseStarts.length > 0) return reportOf(NOTHING);
    if (!journal) throw new DowseError("not-found", `there is no rewrite of ${tree.root} left to undo`);
    if (options.forget) {
      const { description } = await journal.verify().catch(() => ({ description: "a rewrite that cannot be read" }));
      await journal.remove();
      return reportOf(NOTHING, description);
    }
    const { description } = await journal.verify();
    const wasInterrupted = journal.isOpen;
    await journal.mark("open");
    const outcome = await applyJournal(journal, tree.root, Side.before, options.signal);
    const { changed, refused, untouched } = outcome;
    // After an interruption, files without the edits may never have had them. If none has them, they may be stashed.
    if (!wasInterrupted) for (const path of untouched) refused.set(path, ABSENT);
    if (refused.size > 0) await journal.closeWith((path) => refused.has(path));
    else if (changed.size > 0) await journal.remove();
    return reportOf(outcome, description);
  });
}

export const journaledTreeAt = (root: string, home: Home): JournaledTree => ({ root, journals: home.journalsOf(root) });

/** The git work tree of a corpus, which need not be the tree that is indexed. None if its files are not on this disk. */
export const journaledTreeOf = ({ root, prefix }: Corpus, home: Home): JournaledTree | undefined =>
  root ? journaledTreeAt(findWorkTree(`${root}/${prefix}`)?.root ?? root, home) : undefined;
