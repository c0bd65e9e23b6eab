// Leads a search or a listing through the paths of a command line: files, directories, or paths in the named repositories.

import { statSync } from "node:fs";
import { onBranches } from "../../../../corpus/branches.ts";
import { isElsewhere } from "../../../../corpus/rows.ts";
import type { Dowse } from "../../../../engine/dowse.ts";
import type { CallOptions, Corpus } from "../../../../model/corpus.ts";
import type { Pattern } from "../../../../model/pattern.ts";
import type { RepositoryFilter } from "../../../../model/repository-filter.ts";
import { repositoriesForGrep } from "../../../../ops/grep/driver.ts";
import { locate } from "../../../../ops/grep/files.ts";
import {
  FileSelection,
  NO_ROW,
  type RowFilters,
  type SelectedFile,
  selectRows,
  unlistedFiles,
} from "../../../../ops/grep/selection.ts";
import { dateOf } from "../../../../ops/page.ts";
import { realPath } from "../../../../sources/entries.ts";
import type { FileSelector } from "../../../../sources/walk.ts";
import { comparePaths, nativePath } from "../../../../text/paths.ts";
import type { Io } from "../../command.ts";
import { type PathArgument, STDIN } from "../args/parsed-args.ts";
import type { Messages } from "./messages.ts";

export interface SortOrder {
  readonly by: "path" | "modified" | "accessed" | "created";
  readonly isReversed: boolean;
}

/** Where to look, and for which files. */
export interface GrepTargets {
  readonly roots: readonly PathArgument[];
  readonly selector: FileSelector;
  /** Set if the roots are paths in the named repositories. */
  readonly named: RowFilters | undefined;
  /** Set if those repositories are a server's. */
  readonly server: string | undefined;
  readonly order: SortOrder | undefined;
  readonly messages: Messages;
  readonly io: Io;
  readonly dowse: Dowse;
}

/** Something to search, by the path that is printed for it. */
export interface Haystack extends SelectedFile {
  /** A "walked" or "named" one is a regular file; a "device" is anything else that was named, such as a pipe. */
  readonly kind: "walked" | "named" | "device" | "stdin";
}

/** `prefix` is printed before each path. */
export function* walkedHaystacks(prefix: string, files: Iterable<SelectedFile>): Generator<Haystack> {
  for (const { path, row, isRuledOut } of files) yield { path: prefix + path, row, isRuledOut, kind: "walked" };
}

function namedHaystack({ path, stats }: PathArgument): Haystack {
  const kind = path === STDIN ? "stdin" : stats?.isFile() ? "named" : "device";
  return { path: kind === "stdin" ? "<stdin>" : path, row: NO_ROW, isRuledOut: false, kind };
}

/** What is done with the files. */
export interface Visitor {
  /** Whether the rest can be skipped. */
  isDone(): boolean;
  /** Takes the next files, in their final order. They are on disk, unless they are `storedIn` a corpus. */
  visit(haystacks: Iterable<Haystack>, storedIn?: Corpus): Promise<void>;
  /** Takes a path that an index covers, and returns the files below it that are still to be visited. */
  visitIndexed(selection: FileSelection, prefix: string): Promise<Iterable<SelectedFile>>;
  /** A directory's index is of no use to it, and is not opened. */
  readonly skipsIndexes?: boolean;
  /** If set, it needs only the repositories in which this may match. */
  readonly pattern?: Pattern;
}

/** Visits paths on disk. */
export async function visitRoots(targets: GrepTargets, visitor: Visitor): Promise<void> {
  const { roots, selector, order, messages, io } = targets;
  // Files wait here while more may join their batches, or until all are known and can be sorted.
  const pending: Iterable<Haystack>[] = [];
  const catchUp = async (): Promise<void> => {
    if (!order && pending.length > 0 && !visitor.isDone()) await visitor.visit(chain(pending.splice(0)));
  };
  for (const root of roots) {
    const { path, problem, stats } = root;
    if (visitor.isDone()) return;
    if (problem) messages.error(`${path}: ${problem}`);
    else if (!stats?.isDirectory()) pending.push([namedHaystack(root)]);
    else {
      const prefix = path === "" || path.endsWith("/") ? path : `${path}/`;
      const visitCorpus = async (corpus: Corpus): Promise<Iterable<SelectedFile>> => {
        await catchUp();
        const walked = selector.select(path, corpus.listing, corpus.prefix, messages.onProblem);
        return visitor.visitIndexed(new FileSelection(corpus, { readsDisk: true, ...walked }), prefix);
      };
      const left = visitor.skipsIndexes ? undefined : await withIndex(targets, path, visitCorpus);
      if (!left) messages.debug(`${path || "."} is searched without an index`);
      pending.push(walkedHaystacks(prefix, left ?? unlistedFiles(selector.walk(path, messages.onProblem))));
    }
  }
  if (order) await visitor.visit(sorted(chain(pending), order, ({ path }) => timeOnDisk(locate(io.cwd, path), order)));
  else await catchUp();
}

/** Undefined if no index covers the directory. */
function withIndex<T>(
  { selector, messages, io, dowse }: GrepTargets,
  path: string,
  use: (corpus: Corpus) => Promise<T>,
): Promise<T | undefined> {
  const options: CallOptions = {
    signal: io.signal,
    onNotice(notice) {
      messages.notice(notice);
      // A write fails only when the caller has gone, which the signal tells.
      messages.flush().catch(() => {});
    },
    // With other rules than the listing's, the selector reads the ignore files itself.
    onIgnoreFile: (problem) => !selector.switchesRules && messages.onProblem({ kind: "ignore-file", ...problem }),
  };
  return dowse.coverPartially(realPath(locate(io.cwd, path || ".")), options, async (corpus) => corpus && use(corpus));
}

/** A root as a path in the named repositories. */
export const namedPathOf = ({ path }: PathArgument): string => path.replace(/^\.(\/|$)|\/+$/g, "");

/** Visits paths in the named repositories. Tells whether a cluster passed over any of those, as the pattern cannot match there. */
export function visitNamed(targets: GrepTargets, filters: RowFilters, visitor: Visitor): Promise<boolean> {
  const { roots, order, messages, io, dowse } = targets;
  const repositoryFilter = (): RepositoryFilter => repositoriesForGrep(roots.map(namedPathOf), visitor.pattern);
  return dowse.coverAll(
    { signal: io.signal, onNotice: (notice) => messages.notice(notice), repositoryFilter },
    async (all) => {
      const corpus = onBranches(all, filters);
      const selections = roots.map((root) => {
        const selection = selectRows(corpus, namedPathOf(root), filters);
        for (const { path, reason } of selection.omissions()) messages.notice(`not searched: ${path}: ${reason}`);
        const forms = "with --all, a path is ORG, ORG/NAME or ORG/NAME/DIR";
        if (!selection.exists) messages.error(`${root.path}: no such path in the named repositories; ${forms}`);
        return selection;
      });
      const left: Iterable<SelectedFile>[] = [];
      for (const selection of selections) if (!visitor.isDone()) left.push(await visitor.visitIndexed(selection, ""));
      const haystacks = walkedHaystacks("", chain(left));
      await visitor.visit(order ? sorted(haystacks, order, ({ row }) => dateOf(corpus, row)) : haystacks, corpus);
      return isElsewhere(corpus);
    },
  );
}

function* chain<Item>(lists: readonly Iterable<Item>[]): Generator<Item> {
  for (const list of lists) yield* list;
}

function sorted(
  haystacks: Iterable<Haystack>,
  order: SortOrder,
  timeOf: (file: Haystack) => number | bigint,
): Haystack[] {
  const sign = order.isReversed ? -1 : 1;
  if (order.by === "path") return [...haystacks].sort((a, b) => sign * comparePaths(a.path, b.path));
  return Array.from(haystacks, (haystack) => ({ haystack, time: timeOf(haystack) }))
    .sort((a, b) => sign * (Number(a.time > b.time) - Number(a.time < b.time)))
    .map(({ haystack }) => haystack);
}

/** A file that has gone sorts last. */
function timeOnDisk(path: string, { by }: SortOrder): number | bigint {
  try {
    const { mtimeNs, atimeNs, birthtimeNs } = statSync(nativePath(path), { bigint: true });
    return by === "modified" ? mtimeNs : by === "accessed" ? atimeNs : birthtimeNs;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}
