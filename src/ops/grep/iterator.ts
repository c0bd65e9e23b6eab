// The library's `grep`: the driver's runs as an iterator of files.

import { DowseError } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import { unindexedCorpus } from "../../corpus/directories/directory-corpus.ts";
import { rowAt } from "../../corpus/rows.ts";
import type { Corpus } from "../../model/corpus.ts";
import { realDirectory } from "../../sources/entries.ts";
import type { OnProblem } from "../../sources/options.ts";
import { FileSelector } from "../../sources/walk.ts";
import { collect, collectFiles } from "./collect.ts";
import { type GrepFile, type GrepOptions, patternOf, walkOptionsOf } from "./options.ts";
import { FileSelection, NO_ROW, selectRows, unlistedFiles } from "./selection.ts";
import { Submatches } from "./submatches.ts";

/** The files below `dir` that match a regex, in path order and many at a time. With a corpus, only what it lacks is read from disk. */
export async function* grepBatches(
  source: string,
  options: GrepOptions,
  dir: string,
  indexed: Corpus | undefined,
  pool: Pool,
): AsyncGenerator<GrepFile[], void> {
  const { signal, onOmission } = options;
  signal?.throwIfAborted();
  const submatches = new Submatches(patternOf(source, options));
  if (submatches.matcher.needsNul)
    throw new DowseError("bad-regex", "the pattern needs a NUL, which no text file holds");
  let corpus = indexed;
  if (options.where?.trim() || options.branches?.length) {
    // Filters choose among rows, so without an index the files are listed as one would list them.
    corpus ??= await unindexedCorpus(realDirectory(dir));
    corpus = (await import("../scoping.ts")).scoped(corpus, options);
  }
  const collecting = { submatches, pool, signal, onOmission };
  if (!corpus) {
    const walked = new FileSelector(walkOptionsOf(options, dir)).walk("", onProblemOf(options));
    for await (const { files } of collectFiles(unlistedFiles(walked), dir, collecting)) yield files;
    return;
  }

  let held: GrepFile[] = [];
  let heldRow = NO_ROW;
  for await (const { files, rows, mayGoOn } of collect(selectionOf(corpus, options, dir), collecting)) {
    if (held.length > 0 && rows[0] === heldRow)
      for (const line of (files.shift() as GrepFile).lines) held[0].lines.push(line);
    const ready = held.length > 0 ? held.concat(files) : files;
    [held, heldRow] = [mayGoOn ? ready.splice(-1) : [], rows[rows.length - 1]];
    if (ready.length > 0) yield ready;
  }
  if (held.length > 0) yield held;
}

const onProblemOf =
  ({ onOmission }: GrepOptions): OnProblem =>
  ({ kind, path, reason }) => {
    if (kind === "entry") onOmission?.({ path, reason });
  };

/** What ripgrep would search in a directory, or else rows alone: of a corpus that has no directory, or that filters have narrowed. */
function selectionOf(corpus: Corpus, options: GrepOptions, dir: string): FileSelection {
  const walk = walkOptionsOf(options, dir);
  if (!corpus.root || options.where?.trim()) {
    const selection = selectRows(corpus, "", { ...walk, branches: options.branches }, !!corpus.root);
    // A row without stored text is read from disk, if there is one, and is told of then if that fails.
    const isRead = (path: string): boolean => selection.readsDisk && rowAt(corpus, corpus.prefix + path) >= 0;
    if (options.onOmission) for (const one of selection.omissions()) if (!isRead(one.path)) options.onOmission(one);
    return selection;
  }
  const { listing, prefix } = corpus;
  // A selector reads git's settings, which takes longer than many answers.
  const isWhole = listing.omissions.length === 0 && listing.unlisted.length === 0;
  if (isWhole && !options.hidden && !options.globs && !options.types)
    return new FileSelection(corpus, { readsDisk: true });
  const walked = new FileSelector(walk).select("", listing, prefix, onProblemOf(options));
  return new FileSelection(corpus, { readsDisk: true, ...walked });
}

/** What is used of an async generator of lists. */
export interface Batches<Item> {
  next(): Promise<IteratorResult<readonly Item[], unknown>>;
  return(): Promise<unknown>;
}

/** The items of batches, one by one. An async generator would spend several turns of the microtask queue on each. */
export function flatten<Item>(batches: Batches<Item>): AsyncIterableIterator<Item> {
  let batch: readonly Item[] = [];
  let next = 0;
  let refilling: Promise<boolean> | undefined;
  const refill = async (): Promise<boolean> => {
    try {
      const { done, value } = await batches.next();
      [batch, next] = [done ? [] : value, 0];
      return !done;
    } finally {
      refilling = undefined;
    }
  };
  const iterator: AsyncIterableIterator<Item> = {
    [Symbol.asyncIterator]: () => iterator,
    next() {
      if (next < batch.length) return Promise.resolve({ done: false, value: batch[next++] });
      refilling ??= refill();
      return refilling.then((hasMore) => (hasMore ? iterator.next() : { done: true, value: undefined }));
    },
    async return() {
      batch = [];
      await batches.return();
      return { done: true, value: undefined };
    },
  };
  return iterator;
}
