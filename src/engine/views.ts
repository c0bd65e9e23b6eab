import { DowseError, isDamage } from "../model/errors.ts";
import type { Purpose } from "../model/need.ts";
import type { CallOptions } from "../model/view.ts";
import type { DirectoryOptions } from "./options.ts";
import type { LazyStore } from "./repositories/lazy-store.ts";
import { noRepositoriesIn } from "./repositories/store.ts";
import type { HeldView } from "./trees/tree.ts";
import type { Trees } from "./trees/trees.ts";

/** Which view answers a call: that of a directory, or that of the named repositories. The caller must release each. */
export class Views {
  readonly #trees: Trees;
  readonly #store: LazyStore;
  #hasViewedAll = false;

  constructor(trees: Trees, store: LazyStore) {
    this.#trees = trees;
    this.#store = store;
  }

  get hasUsedIndex(): boolean {
    return this.#trees.open.size > 0 || this.#hasViewedAll;
  }

  /** Indexes a directory on first use. */
  of(options: DirectoryOptions & Purpose): Promise<HeldView> {
    return options.all ? this.ofAll(options) : this.#trees.view(options.dir ?? ".", options);
  }

  async ofAll(options: DirectoryOptions & Purpose): Promise<HeldView> {
    if (options.dir !== undefined)
      throw new DowseError("bad-argument", "--all and --dir exclude each other; narrow --all with repo: and path:");
    if (options.among) return options.among.view((dir) => this.#trees.view(dir, options));
    const store = await this.#store.get();
    const view = await store.view(options);
    this.#hasViewedAll = true;
    if (view.named?.repositories.length) return view;
    view.release();
    throw new DowseError("not-found", noRepositoriesIn(store));
  }

  /** For `grep`, which can do without an index: none is made or updated, and one that cannot be read is passed over. */
  async partial(dir: string, options: CallOptions): Promise<HeldView | undefined> {
    try {
      return await this.#trees.partialView(dir, options);
    } catch (error) {
      if (!(error instanceof DowseError && (error.code === "storage" || isDamage(error)))) throw error;
      options.onNotice?.(`searching without the index: ${error.message}`);
      return undefined;
    }
  }
}
