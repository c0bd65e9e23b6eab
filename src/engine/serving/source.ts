import { join } from "node:path";
import type { CallOptions } from "../../model/view.ts";
import type { Pool } from "../../pool/pool.ts";
import { rangeOfPath } from "../../text/paths.ts";
import { Home } from "../home.ts";
import type { Known } from "../repositories/catalog.ts";
import { NamedView } from "../repositories/named-view.ts";
import { Tree } from "../tree.ts";
import type { HeldView } from "../trees.ts";
import { allViews } from "./directory-set.ts";
import type { GivenDirectory, Offer, ServedRepository, ServedView } from "./served.ts";
import { Union } from "./union.ts";

/** Where one thread's views come from. It opens nothing that was not offered, whatever else is indexed. */
export interface Source {
  /** The caller must release it. With `asNamed`, even a single directory is shown as a named repository. */
  view(options: CallOptions & { readonly asNamed?: boolean }): Promise<ServedView>;
  close(): Promise<void>;
}

function namedSource(home: Home, pool: Pool): Source {
  const named = new NamedView(home, pool, true);
  const describe = (known: Known): ServedRepository => ({
    id: known.id,
    name: known.name,
    isPublic: known.isPublic ?? false,
    isGivenDirectory: false,
    lead: `${known.name}/`,
    place:
      known.kind === "git"
        ? { kind: "clone", path: home.cloneOf(known.id) }
        : { kind: "directory", path: known.location },
    known,
  });
  let last: { catalog: readonly Known[]; repositories: ServedRepository[] } | undefined;
  return {
    async view(options) {
      const { catalog, ...view } = await named.view(options);
      if (last?.catalog !== catalog) last = { catalog, repositories: catalog.map(describe) };
      return { ...view, repositories: last.repositories };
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
  const show = (views: HeldView[], asNamed: boolean): ServedView =>
    asNamed || views.length > 1
      ? { ...union.of(views), repositories }
      : { ...views[0], showsName: true, repositories: [{ ...repositories[0], lead: views[0].prefix }] };
  const viewOf = async ({ root, prefix }: GivenDirectory, options: CallOptions): Promise<HeldView> => {
    const under = prefix.slice(0, -1);
    const lease = await (trees.get(root) as Tree).lease(under, options);
    return { ...lease, root, prefix, scope: rangeOfPath(lease.listing.paths, under) };
  };
  return {
    async view(options) {
      return show(await allViews(directories.map((directory) => viewOf(directory, options))), !!options.asNamed);
    },
    async close() {
      await Promise.all(Array.from(trees.values(), (tree) => tree.close(true)));
    },
  };
}

export function openSource({ home, directories }: Offer, pool: Pool): Source {
  return directories.length > 0
    ? directorySource(directories, new Home(home), pool)
    : namedSource(new Home(home), pool);
}
