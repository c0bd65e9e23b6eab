import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { DowseError, isDamage } from "../base/errors.ts";
import { homeOf } from "../base/home.ts";
import { Pool } from "../base/pool/pool.ts";
import type { BranchOptions } from "../corpus/branches.ts";
import { checkIndexes, listIndexes, removeIndex, removeStaleIndexes } from "../corpus/directories/maintenance.ts";
import type { Backlog } from "../corpus/directories/tree.ts";
import { rootFor, Trees } from "../corpus/directories/trees.ts";
import { Home } from "../corpus/home.ts";
import { LazyStore } from "../corpus/installation.ts";
import type { AddOptions } from "../corpus/repositories/repositories.ts";
import { noRepositoriesIn } from "../corpus/repositories/store.ts";
import type { IndexStatus, IndexSummary } from "../corpus/status.ts";
import type { SyncOptions, SyncResult } from "../corpus/sync/sync.ts";
import { type ClusterSettings, clusterSettingsOf } from "../model/cluster.ts";
import type { CallOptions, Corpus, HeldCorpus } from "../model/corpus.ts";
import type { Definition } from "../model/definitions.ts";
import type { Page } from "../model/page.ts";
import type { RepositoryInfo } from "../model/repositories.ts";
import { type LazyRepositoryFilter, NO_ROWS, type RepositoryFilter } from "../model/repository-filter.ts";
import type { FileLines, ReadOptions } from "../ops/browse/files.ts";
import { repositoriesForGrep } from "../ops/grep/driver.ts";
import { flatten, grepBatches } from "../ops/grep/iterator.ts";
import { type GrepFile, type GrepOptions, patternOf } from "../ops/grep/options.ts";
import type { MatchOptions, MatchQuery } from "../ops/match/match-page.ts";
import type { Operation } from "../ops/operation.ts";
import type { Change, RewriteOptions, RewriteReport, UndoOptions, UndoReport } from "../ops/rewrite/types.ts";
import type { FilesOptions, SearchOptions } from "../ops/search/search.ts";
import type { SuggestOptions } from "../ops/suggest/suggest.ts";
import type { Suggestion } from "../ops/suggest/suggestion.ts";
import type { NameOptions } from "../ops/symbols/def-refs.ts";
import type { Draft, DraftOptions, FilePlace } from "../ops/symbols/draft.ts";
import type { LocateOptions, SymbolsOptions, UsesOptions } from "../ops/symbols/editor.ts";
import type { Name } from "../ops/symbols/name-lookup.ts";
import type { AnswerOf, ArgumentsOf, OperationName } from "../ops/table.ts";
import { realDirectory } from "../sources/entries.ts";
import { ask, type CorpusRequest, type CorpusSource, directoriesSource, type NamedDirectory } from "./ask.ts";
import { Calls } from "./calls.ts";

export interface OpenOptions {
  /** Where indexes are kept. Default: `DOWSE_HOME`, or else the platform's directory for a user's data. */
  readonly home?: string;
  /** False answers from the last `index()` without looking at the disk, for trees that do not change. */
  readonly live?: boolean;
  /** False has each query check every file instead of watching for changes, which suits a single query. */
  readonly watch?: boolean;
  /** Keeps the named repositories in OpenSearch, or with null in `home`. Default: as `DOWSE_OPENSEARCH_URL` and the like say. */
  readonly cluster?: ClusterSettings | null;
}

export interface DirectoryOptions extends CallOptions {
  /** The directory to search, with all below it. Default: the current one. */
  readonly dir?: string;
  /** Searches all named repositories instead. */
  readonly all?: boolean;
  /** @internal Searches this corpus instead. */
  readonly source?: CorpusSource;
}

/** What every call takes that answers from the index alone. */
export interface QuestionOptions extends DirectoryOptions, DraftOptions {}

export interface IndexOptions extends CallOptions {
  /** False returns once text is searchable. */
  readonly definitions?: boolean;
}

const repositories = () => import("../corpus/repositories/repositories.ts");

/** Searches directory trees, and keeps their indexes. An expected failure is a `DowseError`. */
export class Dowse {
  /** @internal */
  readonly pool = new Pool();
  /** Where indexes are kept. */
  readonly home: string;
  readonly #calls = new Calls();
  readonly #home: Home;
  readonly #trees: Trees;
  readonly #store: LazyStore;
  readonly #isInCluster: boolean;
  #hasOpenedNamed = false;
  #closed: Promise<void> | undefined;

  private constructor({ home, live = true, watch = true, cluster = clusterSettingsOf(process.env) }: OpenOptions) {
    this.home = home === undefined ? homeOf(process.env, homedir) : resolve(home);
    this.#home = new Home(this.home);
    this.#trees = new Trees(this.#home, live ? (watch ? "watch" : "check") : "frozen", this.pool);
    this.#store = new LazyStore(this.#home, cluster ?? undefined, this.pool);
    this.#isInCluster = !!cluster;
  }

  static async open(options: OpenOptions = {}): Promise<Dowse> {
    return new Dowse(options);
  }

  /** Builds or updates the index of a directory, or of the git work tree that it is part of. */
  index(dir = ".", options: IndexOptions = {}): Promise<IndexSummary> {
    return this.#calls.run(options, async (options) => {
      const tree = this.#trees.tree(await rootFor(realDirectory(dir)));
      const summary = await tree.index(options.definitions ?? true, options);
      this.#trees.trim();
      return summary;
    });
  }

  /** @internal Runs any operation of the table. */
  ask<Name extends OperationName>(name: Name, args: ArgumentsOf<Name> & QuestionOptions): Promise<AnswerOf<Name>> {
    return this.#calls.run(args, async (args) => {
      const { operations } = await import("../ops/table.ts");
      const operation = operations[name] as Operation<ArgumentsOf<Name>, AnswerOf<Name>>;
      return ask(operation, args, (request) => this.#open(args, request), { pool: this.pool, home: this.#home });
    });
  }

  /** A page of the files that match a query, best first. Indexes the directory on first use. */
  search(query: string, options: SearchOptions & QuestionOptions = {}): Promise<Page> {
    return this.ask("search", { ...options, q: query });
  }

  /** The files whose paths match a query, best first. Indexes the directory on first use. */
  files(query = "", options: FilesOptions & QuestionOptions = {}): Promise<Page> {
    return this.ask("files", { ...options, q: query });
  }

  /** Where a name such as `parse` or `Parser.parse` is defined. If it is not, where the nearest names are. */
  def(name: string, options: NameOptions & QuestionOptions = {}): Promise<Page> {
    return this.ask("def", { ...options, q: name });
  }

  /** Where a whole identifier stands outside comments and strings. It goes by name alone. */
  refs(name: string, options: NameOptions & QuestionOptions = {}): Promise<Page> {
    return this.ask("refs", { ...options, q: name });
  }

  /** The code that matches an ast-grep pattern such as `parse($A)`, or the rules of a YAML text. */
  match(query: MatchQuery, options: MatchOptions & QuestionOptions = {}): Promise<Page> {
    const subject = typeof query === "string" ? { q: query } : { rules: query.rules, rulesPath: query.path };
    return this.ask("match", { ...options, ...subject });
  }

  /** All that a file defines, in its order. Its path is relative to `dir`, as a hit's is, or with `all` starts with its repository's name. */
  async outline(path: string, options: BranchOptions & QuestionOptions = {}): Promise<Definition[]> {
    return (await this.ask("outline", { ...options, path })).definitions;
  }

  /** Lines of an indexed file, from its stored text. Its path is as for `outline`. */
  read(path: string, options: ReadOptions & QuestionOptions = {}): Promise<FileLines> {
    return this.ask("lines", { ...options, path, maxBytes: Number.POSITIVE_INFINITY });
  }

  /** Names, paths and filters that could finish the last term of a query that is being typed. */
  async suggest(typed: string, options: SuggestOptions & QuestionOptions = {}): Promise<Suggestion[]> {
    return (await this.ask("suggest", { ...options, q: typed })).suggestions;
  }

  /** The text of a file as an editor holds it, which a question can take among its `drafts` in place of what is saved. */
  async draft(path: string, text: string): Promise<Draft> {
    this.#calls.admit({});
    return new (await import("../ops/symbols/draft.ts")).Draft(path, text, this.pool);
  }

  /** The definitions whose names are, start with or hold what is being typed, in any style and with typos. */
  symbols(typed: string, options: SymbolsOptions & QuestionOptions = {}): Promise<FilePlace[]> {
    return this.ask("symbols", { ...options, q: typed });
  }

  /** Where exactly this name is defined, the likeliest first. A draft's `nameAt` gives one. */
  locateDefinitions(name: Name, options: LocateOptions & QuestionOptions = {}): Promise<FilePlace[]> {
    return this.ask("locateDefinitions", { ...options, q: name });
  }

  /** Each place where exactly this name is used. */
  locateUses(name: string, options: UsesOptions & QuestionOptions = {}): Promise<FilePlace[]> {
    return this.ask("locateUses", { ...options, q: name });
  }

  /** @internal Does what a first question would wait for, and has definitions found in the background. `close` stops it. */
  prepare(given: Omit<DirectoryOptions, "signal">): Promise<void> {
    return this.#calls.run(given, async (options) => {
      const corpus = await this.#open(options, { ...options, repositoryFilter: () => NO_ROWS });
      await corpus.outlines().finally(() => corpus.release());
    });
  }

  /** The lines that match a regex, by file in path order. Uses an index if there is one, and never creates one. */
  grep(pattern: string, options: GrepOptions & DirectoryOptions = {}): AsyncIterableIterator<GrepFile> {
    return flatten(this.#calls.iterate(options, (options) => this.#grep(pattern, options)));
  }

  /** Works out the edits of a change, and gives them as a diff. With `write` it makes them, so that they can be undone. */
  rewrite(change: Change, options: RewriteOptions & DirectoryOptions = {}): Promise<RewriteReport> {
    return this.#calls.run(options, async (options) => {
      const open = (repositoryFilter: LazyRepositoryFilter) => this.#open(options, { ...options, repositoryFilter });
      return (await import("./rewriting.ts")).rewrite(change, options, { home: this.#home, pool: this.pool, open });
    });
  }

  /** Restores the files of a work tree's last rewrite, but for those that have been edited since. */
  undoRewrite(options: UndoOptions & Pick<DirectoryOptions, "dir"> = {}): Promise<UndoReport> {
    return this.#calls.run(options, async (options) =>
      (await import("./rewriting.ts")).undo(options.dir ?? ".", options, this.#home),
    );
  }

  /** Adds a directory, a folder of checkouts, a git URL or an owner on a code host to the named repositories, and syncs it. */
  addRepository(source: string, options: AddOptions = {}): Promise<SyncResult[]> {
    return this.#calls.run(options, async (options) =>
      (await repositories()).addRepository(await this.#store.get(), source, options),
    );
  }

  listRepositories(options: CallOptions = {}): Promise<RepositoryInfo[]> {
    return this.#calls.run(options, async (options) =>
      (await repositories()).listRepositories(await this.#store.get(), options),
    );
  }

  /** Removes a repository by its name, or a whole source as it was added, and returns the names of what went. */
  removeRepository(name: string, options: CallOptions & Pick<AddOptions, "cwd"> = {}): Promise<string[]> {
    return this.#calls.run(options, async (options) =>
      (await repositories()).removeRepository(await this.#store.get(), name, options),
    );
  }

  /** Brings all named repositories up to date, or those of one name or organization. One that fails stops no other. */
  syncRepositories(options: SyncOptions & { readonly name?: string } = {}): Promise<SyncResult[]> {
    return this.#calls.run(options, async (options) =>
      (await repositories()).syncRepositories(await this.#store.get(), options.name, options),
    );
  }

  /** What is indexed. Indexes of trees that are gone or long unused are removed first. */
  status(options: CallOptions = {}): Promise<IndexStatus[]> {
    return this.#calls.run(options, async (options) => {
      await this.tidy(options);
      return this.#indexes(options, false);
    });
  }

  /** Verifies every checksum of every index on this machine. A damaged one is deleted, and rebuilt when it is next used. */
  check(options: CallOptions = {}): Promise<IndexStatus[]> {
    return this.#calls.run(options, async (options) =>
      checkIndexes(this.#trees, await this.#indexes(options, this.#isInCluster), options),
    );
  }

  /** Deletes the index of a directory, or of the git work tree that it is part of, and returns that tree's root. */
  remove(dir = ".", options: CallOptions = {}): Promise<string> {
    return this.#calls.run(options, async (options) => {
      const real = realDirectory(dir);
      const [nearest] = this.#trees.indexedAround(real);
      const root = nearest === real ? real : await rootFor(real);
      if (root !== nearest) {
        const hint = nearest ? `it is part of ${nearest}` : "`dowse status` lists those that have";
        throw new DowseError("not-found", `${root} has no index of its own; ${hint}`);
      }
      await removeIndex(this.#trees, root, this.#home.indexOf(root), options);
      return root;
    });
  }

  /** Deletes the indexes of trees that are gone, or were not used for 60 days. */
  tidy(options: CallOptions = {}): Promise<void> {
    return this.#calls.run(options, async (options) => {
      await removeStaleIndexes(this.#trees, options);
    });
  }

  /** Ends the calls that are under way, stores what is only in memory, and ends all threads and watches. */
  close(): Promise<void> {
    this.#closed ??= this.#calls
      .close()
      .then(() => Promise.all([this.#trees.closeAll(), this.#store.close()]))
      .then(() => {})
      .finally(() => this.pool.close());
    return this.#closed;
  }

  /** @internal Whether it has opened a tree, or searched the named repositories. */
  get hasUsedIndex(): boolean {
    return this.#trees.byRoot.size > 0 || this.#hasOpenedNamed;
  }

  /** @internal The roots of the trees that are open. */
  get openTrees(): string[] {
    return [...this.#trees.byRoot.keys()];
  }

  /** @internal How much indexing a question about a directory would wait for. Undefined if no index holds it. */
  backlog(dir: string): Promise<Backlog | undefined> {
    return this.#calls.run({}, () => this.#trees.backlog(dir));
  }

  /** @internal Those of some real paths that are not searched as a part of another. */
  distinct(dirs: readonly string[]): Promise<string[]> {
    return this.#calls.run({}, () => this.#trees.distinct(dirs));
  }

  /** @internal The `source` that searches these directories as one. */
  sourceOf(directories: readonly NamedDirectory[]): CorpusSource {
    return directoriesSource(directories, ({ dir }, options) => this.#trees.open(dir, options));
  }

  /** @internal Lends a corpus of all named repositories. */
  async coverAll<T>(options: CorpusRequest, use: (corpus: Corpus) => Promise<T>): Promise<T> {
    this.#calls.admit(options);
    const corpus = await this.#open({ all: true }, options);
    return use(corpus).finally(() => corpus.release());
  }

  /** @internal Lends a fresh corpus of a directory, if an index holds it. */
  async cover<T>(dir: string, options: CallOptions, use: (corpus: Corpus | undefined) => Promise<T>): Promise<T> {
    this.#calls.admit(options);
    const corpus = await this.#trees.openIndexed(dir, options);
    return use(corpus).finally(() => corpus?.release());
  }

  /** @internal The same for `grep`, which indexes nothing: the files that have changed are omitted, to be read from disk. */
  async coverPartially<T>(
    dir: string,
    options: CallOptions,
    use: (corpus: Corpus | undefined) => Promise<T>,
  ): Promise<T> {
    this.#calls.admit(options);
    const corpus = await this.#openPartial(dir, options);
    return use(corpus).finally(() => corpus?.release());
  }

  async #indexes(options: CallOptions, withoutNamed: boolean): Promise<IndexStatus[]> {
    const indexes = await listIndexes(this.#trees);
    if (withoutNamed || !(this.#isInCluster || existsSync(this.#home.repositories.path))) return indexes;
    const named = await (await this.#store.get()).status(options);
    return named.repositories?.count || named.cluster ? [...indexes, named] : indexes;
  }

  /** Indexes a directory on first use. */
  async #open({ dir, all, source }: DirectoryOptions, request: CorpusRequest): Promise<HeldCorpus> {
    if (source) return source(request);
    if (!all) return this.#trees.open(dir ?? ".", request);
    if (dir !== undefined)
      throw new DowseError("bad-argument", "--all and --dir exclude each other; narrow --all with repo: and path:");
    const store = await this.#store.get();
    const corpus = await store.open(request);
    this.#hasOpenedNamed = true;
    if (corpus.repositories.length > 0) return corpus;
    corpus.release();
    throw new DowseError("not-found", noRepositoriesIn(store));
  }

  /** For `grep`, which can do without an index: none is made or updated, and one that cannot be read is passed over. */
  async #openPartial(dir: string, options: CallOptions): Promise<HeldCorpus | undefined> {
    try {
      return await this.#trees.openPartial(dir, options);
    } catch (error) {
      if (!(error instanceof DowseError && (error.code === "storage" || isDamage(error)))) throw error;
      options.onNotice?.(`searching without the index: ${error.message}`);
      return undefined;
    }
  }

  async *#grep(pattern: string, options: GrepOptions & DirectoryOptions): AsyncGenerator<GrepFile[], void> {
    const dir = resolve(options.dir ?? ".");
    const repositoryFilter = (): RepositoryFilter => repositoriesForGrep([""], patternOf(pattern, options));
    const corpus = await (options.all
      ? this.#open(options, { ...options, repositoryFilter })
      : this.#openPartial(dir, options));
    try {
      yield* grepBatches(pattern, options, dir, corpus, this.pool);
    } finally {
      corpus?.release();
    }
  }
}
