import type { Pool } from "../../../../base/pool/pool.ts";
import type { BranchOptions } from "../../../../corpus/branches.ts";
import type { CallOptions, Corpus } from "../../../../model/corpus.ts";
import type { Purpose } from "../../../../model/repository-filter.ts";
import { locate } from "../../../../ops/grep/files.ts";
import { IndexedDirectory } from "../../../../ops/grep/indexed.ts";
import { realPath } from "../../../../sources/entries.ts";
import type { FileSelector, WalkOptions } from "../../../../sources/walk.ts";
import type { Io } from "../../io.ts";
import type { Root } from "../args/inputs.ts";
import type { Order } from "../args/settings.ts";
import type { Messages } from "./messages.ts";
import { namedTarget, sortTargets, type Target, walkedTargets } from "./targets.ts";

/** What `grep` needs of the library. */
export interface GrepEngine {
  readonly pool: Pool;
  coverPartially<T>(dir: string, options: CallOptions, use: (corpus: Corpus | undefined) => Promise<T>): Promise<T>;
  coverAll<T>(options: CallOptions & Purpose, use: (corpus: Corpus) => Promise<T>): Promise<T>;
}

/** Which files of the named repositories are asked for. */
export type NamedChoice = WalkOptions & BranchOptions;

/** Where to look, and for which files. */
export interface GrepTargets {
  readonly roots: readonly Root[];
  readonly selector: FileSelector;
  /** Set if the roots are paths in the named repositories. */
  readonly named: NamedChoice | undefined;
  /** Set if those repositories are a server's. */
  readonly server: string | undefined;
  readonly order: Order | undefined;
  readonly messages: Messages;
  readonly io: Io;
  readonly engine: GrepEngine;
}

/** What is done with the files. */
export interface Visitor {
  /** Whether the rest can be skipped. */
  isDone(): boolean;
  /** Takes the next files, in their final order. */
  visit(targets: Iterable<Target>): Promise<void>;
  /** Takes a directory that an index covers, and returns the files below it that are still to be visited. */
  visitIndexed?(root: Root, directory: IndexedDirectory): Promise<Iterable<Target>>;
}

/** Leads a visitor through the paths of a command line. */
export async function visitRoots(survey: GrepTargets, visitor: Visitor): Promise<void> {
  const { roots, selector, order, messages, io } = survey;
  // Files wait here while more may join their batches, or until all are known and can be sorted.
  const pending: Iterable<Target>[] = [];
  const catchUp = async (): Promise<void> => {
    if (!order && pending.length > 0 && !visitor.isDone()) await visitor.visit(chain(pending.splice(0)));
  };
  for (const root of roots) {
    if (visitor.isDone()) return;
    if (root.problem) messages.error(`${root.path}: ${root.problem}`);
    else if (!root.stats?.isDirectory()) pending.push([namedTarget(root)]);
    else {
      const narrowed = await withIndex(survey, root, visitor, catchUp);
      if (!narrowed) messages.debug(`${root.path || "."} is searched without an index`);
      pending.push(narrowed ?? walkedTargets(root, selector.walk(root.path, messages.onProblem)));
    }
  }
  if (order) await visitor.visit(sortTargets([...chain(pending)], order, io.cwd));
  else await catchUp();
}

async function withIndex(
  { selector, messages, io, engine }: GrepTargets,
  root: Root,
  visitor: Visitor,
  catchUp: () => Promise<void>,
): Promise<Iterable<Target> | undefined> {
  if (!visitor.visitIndexed) return undefined;
  const dir = realPath(locate(io.cwd, root.path || "."));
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
  return engine.coverPartially(dir, options, async (corpus) => {
    if (!corpus) return undefined;
    await catchUp();
    const selection = selector.select(root.path, corpus.listing, corpus.prefix, messages.onProblem);
    return visitor.visitIndexed?.(root, new IndexedDirectory(corpus, selection));
  });
}

function* chain<Item>(lists: readonly Iterable<Item>[]): Generator<Item> {
  for (const list of lists) yield* list;
}
