import { join } from "node:path";
import type { Pool } from "../base/pool/pool.ts";
import { allViews } from "../corpus/directories/directory-set.ts";
import { type HeldCorpus, Tree } from "../corpus/directories/tree.ts";
import { Home } from "../corpus/home.ts";
import type { RepositoryRecord } from "../corpus/repositories/catalog.ts";
import { LazyStore } from "../corpus/repositories/lazy-store.ts";
import type { NamedStore, ViewOptions } from "../corpus/repositories/store.ts";
import { syncStatusOf } from "../corpus/repositories/sync-status.ts";
import type { GivenDirectory, Identity, ServeConfig, ServedRepository, ServedView } from "../corpus/served.ts";
import { Union } from "../corpus/union.ts";
import type { CallOptions } from "../model/corpus.ts";

export interface SourceOptions extends Omit<ViewOptions, "mayRead"> {
  /** Even a single directory is shown as a named repository. */
  readonly asNamed?: boolean;
  readonly mayRead?: (repository: Identity) => boolean;
}

/** Where one thread's views come from. It opens nothing that was not offered, whatever else is indexed. */
export interface Source {
  /** The caller must release it. */
  view(options: SourceOptions): Promise<ServedView>;
  close(): Promise<void>;
}

const identityOf = ({ id, name, isPublic = false }: RepositoryRecord): Identity => ({
  id,
  name,
  isPublic,
  isGivenDirectory: false,
});

function namedSource(named: LazyStore): Source {
  const describe = (known: RepositoryRecord, store: NamedStore): ServedRepository => ({
    ...identityOf(known),
    lead: `${known.name}/`,
    // Few are ever asked for.
    get place() {
      return known.kind === "git"
        ? { kind: "clone" as const, path: store.cloneOf(known) }
        : { kind: "directory" as const, path: known.location };
    },
    known,
  });
  let last: { catalog: readonly RepositoryRecord[]; repositories: ServedRepository[] } | undefined;
  return {
    async view({ mayRead, ...options }) {
      const store = await named.get();
      const { catalog, ...view } = await store.view({
        ...options,
        mayRead: mayRead && ((known) => mayRead(identityOf(known))),
      });
      if (last?.catalog !== catalog) last = { catalog, repositories: catalog.map((known) => describe(known, store)) };
      return { ...view, repositories: last.repositories, syncStatus: (call) => syncStatusOf(store, call) };
    },
    close: () => named.close(),
  };
}

function directorySource(directories: readonly GivenDirectory[], home: Home, pool: Pool): Source {
  const roots = new Set(directories.map(({ root }) => root));
  const trees = new Map(Array.from(roots, (root) => [root, new Tree(root, home, "watch", pool)]));
  const union = new Union(directories.map(({ name }) => name));
  const repositories = directories.map(({ name, root, prefix }): ServedRepository => {
    const place = { kind: "directory", path: join(root, prefix.slice(0, -1)) } as const;
    return { id: `directory:${place.path}`, name, isPublic: false, isGivenDirectory: true, lead: `${name}/`, place };
  });
  const show = (views: HeldCorpus[], asNamed: boolean): ServedView =>
    asNamed || views.length > 1
      ? { ...union.of(views), repositories }
      : { ...views[0], showsName: true, repositories: [{ ...repositories[0], lead: views[0].prefix }] };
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
