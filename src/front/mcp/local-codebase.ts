import { isAbsolute, join } from "node:path";
import { DowseError } from "../../base/errors.ts";
import { pathFrom, pathInside } from "../../base/platform.ts";
import { unindexedCorpus } from "../../corpus/directories/directory-corpus.ts";
import { type CorpusSource, directoriesSource, type NamedDirectory, namedDirectories } from "../../engine/ask.ts";
import type { DirectoryOptions, Dowse } from "../../engine/dowse.ts";
import { delayOf, FirstIndex, INDEXING_TIMEOUT_MS } from "../../engine/first-index.ts";
import type { HeldCorpus, Progress } from "../../model/corpus.ts";
import type { AnswerOf, ArgumentsOf, Ask, OperationName } from "../../ops/table.ts";
import { realDirectory } from "../../sources/entries.ts";
import { type Codebase, type FileName, pathWithRepository } from "./tool.ts";

/** The files that an index of the directory will hold. ripgrep's walk could also reach ignored ones, and git's own. */
const listedCorpus = ({ dir }: NamedDirectory): Promise<HeldCorpus> => unindexedCorpus(dir);

/** Directories of this machine, or without any the named repositories. One directory's paths have no name before them. */
export class LocalCodebase implements Codebase {
  readonly #dowse: Dowse;
  readonly #directories: readonly NamedDirectory[];
  readonly #only: NamedDirectory | undefined;
  /** Each directory as it was given, and as it really is. */
  readonly #spellings: readonly { readonly given: string; readonly real: string }[];
  readonly #indexes: ReadonlyMap<string, FirstIndex>;
  readonly #source: CorpusSource | undefined;
  readonly #where: DirectoryOptions;
  /** Of each question that is indexing. */
  readonly #progress = new Map<object, Progress>();

  /** The directories must be absolute. `searched` are the real paths of those that no other includes, which it starts to index. */
  constructor(dowse: Dowse, dirs: readonly string[], searched = dirs.map((dir) => realDirectory(dir))) {
    this.#dowse = dowse;
    this.#spellings = dirs.flatMap((given) => {
      const real = realDirectory(given);
      return [given, real].map((spelling) => ({ given: spelling, real }));
    });
    this.#directories = namedDirectories(searched);
    this.#only = searched.length === 1 ? this.#directories[0] : undefined;
    this.#source = searched.length > 0 ? dowse.sourceOf(this.#directories) : undefined;
    this.#where = this.#only ? { dir: this.#only.dir } : { all: true, source: this.#source };
    this.#indexes = new Map(searched.map((dir) => [dir, new FirstIndex(dowse, dir)]));
  }

  pathOf(file: FileName): string {
    return this.#only ? file.path : pathWithRepository(file);
  }

  readonly ask = (async (name: OperationName, args: { path?: string }) => {
    if (name === "grep") return this.#grep(args as ArgumentsOf<"grep">);
    const delay = (await Promise.all(Array.from(this.#indexes.values(), (index) => index.delay()))).find(Boolean);
    if (delay) throw new DowseError("indexing", delay);
    const own = { ...args, ...this.#where, ...(args.path !== undefined && { path: this.#ownPath(args.path) }) };
    return this.#unlessIndexing((onProgress) => this.#dowse.ask(name, { ...own, audience: "program", onProgress }));
  }) as Ask;

  async #grep(args: ArgumentsOf<"grep">): Promise<AnswerOf<"grep">> {
    const own = this.#ownPath(args.below ?? "");
    const below = this.#only ? [this.#only.name, own].filter(Boolean).join("/") : own;
    const delay = await this.#delay();
    if (delay) args.onNotice?.(`read from disk without text after a NUL, since the index is ${delay}`);
    const source = delay ? directoriesSource(this.#directories, listedCorpus) : this.#source;
    const page = await this.#dowse.ask("grep", { ...args, all: true, source, below: own && below, readsDisk: !!delay });
    const lead = this.#only ? this.#only.name.length + 1 : 0;
    const omissions = page.omissions.map(({ path, reason }) => ({ path: path.slice(lead) || ".", reason }));
    return { ...page, omissions };
  }

  /** Why the index cannot answer at once. */
  async #delay(): Promise<string | undefined> {
    for (const [dir, index] of this.#indexes) {
      const backlog = await this.#dowse.backlog(dir);
      if (backlog === "large") return "being updated";
      if (!backlog && !index.isDone) return "still being built";
    }
    return undefined;
  }

  /** Ends the wait for a question that has set off long indexing, or waits behind one that has. The indexing goes on. */
  #unlessIndexing<T>(ask: (onProgress: (progress: Progress) => void) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const timer = setInterval(() => {
        const [progress] = this.#progress.values();
        if (progress) reject(new DowseError("indexing", delayOf(progress)));
      }, INDEXING_TIMEOUT_MS);
      ask((progress) => this.#progress.set(timer, progress))
        .then(resolve, reject)
        .finally(() => {
          clearInterval(timer);
          this.#progress.delete(timer);
        });
    });
  }

  /** An absolute path in a directory as answers would give it. Any other stays as it is, and so names no indexed file. */
  #ownPath(path: string): string {
    const spelling = isAbsolute(path) && this.#spellings.find(({ given }) => pathInside(given, path) !== undefined);
    if (!spelling) return path;
    const real = join(spelling.real, pathFrom(spelling.given, path));
    const around = this.#directories.filter(({ dir }) => pathInside(dir, real) !== undefined);
    const [member] = around.sort((a, b) => b.dir.length - a.dir.length);
    return member ? this.pathOf({ repo: member.name, path: pathFrom(member.dir, real) }) : path;
  }
}

/** Returns what gives the codebase of some directories. It is the same one until they, or the rules between them, change. */
export function localCodebases(dowse: Dowse): (dirs: readonly string[]) => Promise<Codebase> {
  let last: { readonly key: string; readonly codebase: Codebase } | undefined;
  return async (dirs) => {
    const searched = await dowse.distinct(dirs.map((dir) => realDirectory(dir)));
    const key = JSON.stringify([dirs, searched]);
    if (last?.key !== key) last = { key, codebase: new LocalCodebase(dowse, dirs, searched) };
    return last.codebase;
  };
}
