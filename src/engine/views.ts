import { DowseError, isDamage } from "../base/errors.ts";
import type { Trees } from "../corpus/directories/trees.ts";
import type { LazyStore } from "../corpus/repositories/lazy-store.ts";
import { noRepositoriesIn } from "../corpus/repositories/store.ts";
import type { CallOptions, HeldCorpus } from "../model/corpus.ts";
import type { Purpose } from "../model/repository-filter.ts";
import type { DirectoryOptions } from "./options.ts";

/** Which corpus answers a call: that of a directory, or that of the named repositories. The caller must release each. */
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
  of(options: DirectoryOptions & Purpose): Promise<HeldCorpus> {
    return options.all ? this.ofAll(options) : this.#trees.view(options.dir ?? ".", options);
  }

  async ofAll(options: DirectoryOptions & Purpose): Promise<HeldCorpus> {
    if (options.dir !== undefined)
      throw new DowseError("bad-argument", "--all and --dir exclude each other; narrow --all with repo: and path:");
    if (options.among) return options.among.view((dir) => this.#trees.view(dir, options));
    const store = await this.#store.get();
    const corpus = await store.view(options);
    this.#hasViewedAll = true;
    if (corpus.repositories.length > 0) return corpus;
    corpus.release();
    throw new DowseError("not-found", noRepositoriesIn(store));
  }

  /** For `grep`, which can do without an index: none is made or updated, and one that cannot be read is passed over. */
  async partial(dir: string, options: CallOptions): Promise<HeldCorpus | undefined> {
    try {
      return await this.#trees.partialView(dir, options);
    } catch (error) {
      if (!(error instanceof DowseError && (error.code === "storage" || isDamage(error)))) throw error;
      options.onNotice?.(`searching without the index: ${error.message}`);
      return undefined;
    }
  }
}
