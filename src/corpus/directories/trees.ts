import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { DowseError } from "../../base/errors.ts";
import { pathFrom, pathInside } from "../../base/platform.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions, HeldCorpus } from "../../model/corpus.ts";
import { realDirectory, realPath } from "../../sources/entries.ts";
import { LiveListing } from "../../sources/live-listing.ts";
import { refuseVcsPath } from "../../sources/vcs.ts";
import { holdsMoreThan } from "../../sources/walk.ts";
import { findWorkTree } from "../../sources/work-tree.ts";
import { nativePath } from "../../text/paths.ts";
import type { Home } from "../home.ts";
import { type Backlog, type Freshness, holdsDirectory, Tree } from "./tree.ts";

/** Outside git, a larger directory is more likely a mistake than a project. */
const UNASKED_BYTES = 2e9;
/** Past either limit the trees that were used longest ago are closed, which bounds memory, watches and open files. */
const MAX_OPEN_TREES = 16;
const MAX_OPEN_FILES = 500_000;

const below = (root: string, dir: string): string => (root === dir ? "" : pathFrom(root, dir));
const isTooWide = (dir: string): boolean => dir === dirname(dir) || dir === realPath(homedir());

/** The enclosing git work tree, unless that leaves the directory out or is someone's whole home. */
export async function rootFor(dir: string): Promise<string> {
  refuseVcsPath(dir);
  const root = findWorkTree(dir)?.root;
  if (root === undefined || root === dir || isTooWide(root)) return dir;
  return (await wouldList(root, dir)) ? root : dir;
}

async function wouldList(root: string, dir: string): Promise<boolean> {
  return holdsDirectory(await new LiveListing(root, undefined).current(below(root, dir)), below(root, dir));
}

function refuseUnasked(root: string): void {
  let reason: string | undefined;
  if (isTooWide(root)) reason = root === dirname(root) ? "is the root directory" : "is your home directory";
  else if (findWorkTree(root)?.root !== root && holdsMoreThan(root, UNASKED_BYTES))
    reason = "holds over 2 GB outside git";
  if (!reason) return;
  const remedy = {
    command: "search a project's directory with --dir, or run `dowse index` there to index all of it",
    program: "open a project's directory instead, or have `dowse index` run there to index all of it",
  };
  throw new DowseError("needs-index", `${root} ${reason}, so it is not indexed unasked`, { remedy });
}

/** The open trees, and which of them answers for a directory. */
export class Trees {
  readonly home: Home;
  readonly #freshness: Freshness;
  readonly pool: Pool;
  /** By root, the most recently used last. */
  readonly #byRoot = new Map<string, Tree>();
  readonly #closing = new Set<Promise<void>>();

  constructor(home: Home, freshness: Freshness, pool: Pool) {
    this.home = home;
    this.#freshness = freshness;
    this.pool = pool;
  }

  get byRoot(): ReadonlyMap<string, Tree> {
    return this.#byRoot;
  }

  /** A corpus of a directory from the nearest index that holds it. */
  openIndexed(dir: string, options: CallOptions): Promise<HeldCorpus | undefined> {
    return this.#nearest(realDirectory(dir), (tree, under) => tree.open(under, options));
  }

  /** The same without indexing or waiting: the files that have changed are omitted. */
  openPartial(dir: string, options: CallOptions): Promise<HeldCorpus | undefined> {
    return this.#nearest(realDirectory(dir), (tree, under) => tree.openPartial(under, options));
  }

  /** A corpus of a directory, which is indexed if no index holds it. */
  async open(dir: string, options: CallOptions): Promise<HeldCorpus> {
    const corpus = await this.openIndexed(dir, options);
    if (corpus) return corpus;
    const real = realDirectory(dir);
    const root = await rootFor(real);
    refuseUnasked(root);
    return this.tree(root)
      .open(below(root, real), options)
      .finally(() => this.trim());
  }

  /** How much indexing a query of a directory would wait for. Undefined if no sound index holds it. */
  async backlog(dir: string): Promise<Backlog | undefined> {
    const real = realDirectory(dir);
    for (const root of this.indexedAround(real)) {
      const backlog = await this.tree(root)
        .backlog(below(root, real))
        .catch(() => undefined);
      if (backlog) return backlog;
    }
    return undefined;
  }

  /** Those of some real paths that are not searched as a part of another. One that is ignored or hidden there stays. */
  async distinct(dirs: readonly string[]): Promise<string[]> {
    const kept: string[] = [];
    for (const dir of [...new Set(dirs)].sort((a, b) => a.length - b.length)) {
      const outer = kept.findLast((other) => pathInside(other, dir) !== undefined);
      if (outer === undefined || !(await this.#searches(outer, dir))) kept.push(dir);
    }
    return [...new Set(dirs)].filter((dir) => kept.includes(dir));
  }

  /** The indexed trees that are or enclose a real path, nearest first. */
  *indexedAround(real: string): Generator<string> {
    for (let root = real, last = ""; root !== last; last = root, root = dirname(root)) {
      if (this.#byRoot.get(root)?.fileCount || this.home.isIndexed(root)) yield root;
    }
  }

  tree(root: string): Tree {
    const tree = this.#byRoot.get(root) ?? new Tree(root, this.home, this.#freshness, this.pool);
    this.#byRoot.delete(root);
    this.#byRoot.set(root, tree);
    return tree;
  }

  close(root: string, store: boolean): Promise<void> {
    const closed = this.#byRoot.get(root)?.close(store) ?? Promise.resolve();
    this.#byRoot.delete(root);
    this.#closing.add(closed);
    return closed.finally(() => this.#closing.delete(closed));
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#closing, ...Array.from(this.#byRoot.keys(), (root) => this.close(root, true))]);
  }

  /** Closes idle trees until the open ones are within their limits. */
  trim(): void {
    let files = 0;
    for (const tree of this.#byRoot.values()) files += tree.fileCount;
    for (const tree of [...this.#byRoot.values()].slice(0, -1)) {
      if (this.#byRoot.size <= MAX_OPEN_TREES && files <= MAX_OPEN_FILES) break;
      if (tree.isBusy) continue;

      files -= tree.fileCount;
      void this.close(tree.root, true);
    }
  }

  async #searches(outer: string, inner: string): Promise<boolean> {
    // A directory that has gone must not fail the search of the one around it.
    if (!existsSync(nativePath(inner))) return true;
    const corpus = await this.openPartial(outer, {}).catch(() => undefined);
    corpus?.release();
    if (corpus) return holdsDirectory(corpus.listing, below(corpus.root, inner));
    // Such a directory is not indexed unasked, and listing it could take minutes.
    return !isTooWide(outer) && wouldList(await rootFor(outer), inner);
  }

  async #nearest(
    real: string,
    open: (tree: Tree, under: string) => Promise<HeldCorpus | undefined>,
  ): Promise<HeldCorpus | undefined> {
    for (const root of this.indexedAround(real)) {
      const under = below(root, real);
      const corpus = await open(this.tree(root), under);
      this.trim();
      if (corpus && holdsDirectory(corpus.listing, under)) return corpus;
      corpus?.release();
    }
    return undefined;
  }
}
