import type { Pool } from "../../base/pool/pool.ts";
import type { ClusterSettings } from "../../model/cluster.ts";
import type { Home } from "../home.ts";
import type { NamedStore } from "./store.ts";

/** Opens the store of the named repositories when it is first needed, and again after that has failed. */
export class LazyStore {
  readonly #open: () => Promise<NamedStore>;
  #store: Promise<NamedStore> | undefined;

  /** In a process that `isLongLived`, no query waits to store the outlines that it parsed: a sync may hold their lock for minutes. */
  constructor(home: Home, cluster: ClusterSettings | undefined, pool: Pool, isLongLived = false) {
    this.#open = async () =>
      cluster
        ? (await import("../cluster/cluster-store.ts")).openClusterStore(home, cluster, pool)
        : new (await import("../embedded/embedded-store.ts")).EmbeddedStore(home, pool, isLongLived);
  }

  get(): Promise<NamedStore> {
    this.#store ??= this.#open().catch((error: unknown) => {
      this.#store = undefined;
      throw error;
    });
    return this.#store;
  }

  async close(): Promise<void> {
    await (await this.#store?.catch(() => {}))?.close();
  }
}
