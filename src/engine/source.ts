import type { Pool } from "../base/pool/pool.ts";
import { allViews } from "../corpus/directories/directory-set.ts";
import { Tree } from "../corpus/directories/tree.ts";
import { Home } from "../corpus/home.ts";
import { LazyStore } from "../corpus/repositories/lazy-store.ts";
import type { ViewOptions } from "../corpus/repositories/store.ts";
import { Union } from "../corpus/union.ts";
import type { ClusterSettings } from "../model/cluster.ts";
import type { CallOptions, HeldCorpus } from "../model/corpus.ts";

/** A directory that is served by itself, as a repository of this name. */
export interface GivenDirectory {
  readonly name: string;
  /** The indexed tree that holds it, and its path there: "" or a directory and a slash. */
  readonly root: string;
  readonly prefix: string;
}

/** What is served: these directories, or the named repositories if there are none. Plain data, for any thread. */
export interface ServeConfig {
  readonly home: string;
  readonly cluster?: ClusterSettings;
  readonly directories: readonly GivenDirectory[];
}

export interface SourceOptions extends ViewOptions {
  /** Even a single directory is shown as a named repository. */
  readonly asNamed?: boolean;
}

/** Where one thread's corpora come from. It opens nothing that was not offered, whatever else is indexed. */
export interface Source {
  /** The caller must release it. */
  view(options: SourceOptions): Promise<HeldCorpus>;
  close(): Promise<void>;
}

const namedSource = (store: LazyStore): Source => ({
  view: async (options) => (await store.get()).view(options),
  close: () => store.close(),
});

function directorySource(directories: readonly GivenDirectory[], home: Home, pool: Pool): Source {
  const roots = new Set(directories.map(({ root }) => root));
  const trees = new Map(Array.from(roots, (root) => [root, new Tree(root, home, "watch", pool)]));
  const union = new Union(directories.map(({ name }) => name));
  const show = (corpora: HeldCorpus[], asNamed: boolean): HeldCorpus =>
    asNamed || corpora.length > 1 ? union.of(corpora) : { ...corpora[0], showsNames: true };
  const viewOf = ({ root, prefix }: GivenDirectory, options: CallOptions): Promise<HeldCorpus> =>
    (trees.get(root) as Tree).view(prefix.slice(0, -1), options);
  return {
    async view(options) {
      return show(await allViews(directories.map((directory) => viewOf(directory, options))), !!options.asNamed);
    },
    async close() {
      await Promise.all(Array.from(trees.values(), (tree) => tree.close(true)));
    },
  };
}

export function openSource({ home, cluster, directories }: ServeConfig, pool: Pool): Source {
  return directories.length > 0
    ? directorySource(directories, new Home(home), pool)
    : namedSource(new LazyStore(new Home(home), cluster, pool, true));
}
