import { isAbsolute, join } from "node:path";
import { pathFrom, pathInside } from "../../../base/platform.ts";
import { DirectorySet } from "../../../corpus/directories/directory-set.ts";
import type { Dowse } from "../../../engine/dowse.ts";
import { FirstIndex } from "../../../engine/first-index.ts";
import type { DirectoryOptions } from "../../../engine/options.ts";
import type { RepositoryFilter } from "../../../model/repository-filter.ts";
import { patternOf } from "../../../ops/grep/options.ts";
import { grepPage } from "../../../ops/grep/page.ts";
import { needOfGrep } from "../../../ops/needs/places.ts";
import { previewOf } from "../../../ops/rewrite/preview.ts";
import { realDirectory } from "../../../sources/entries.ts";
import { type Codebase, type GrepPage, type GrepQuestion, type Located, NotReady } from "../codebase.ts";
import { Patience } from "./patience.ts";
import { type Delay, isScanCursor, scannedPage } from "./scanning.ts";

/** Directories of this machine, or without any the named repositories. One directory's paths have no name before them. */
export class LocalCodebase implements Codebase {
  readonly #dowse: Dowse;
  readonly #set: DirectorySet | undefined;
  readonly #only: DirectorySet["members"][number] | undefined;
  /** Each directory as it was given, and as it really is. */
  readonly #spellings: readonly { readonly given: string; readonly real: string }[];
  readonly #indexes: ReadonlyMap<string, FirstIndex>;
  readonly #where: DirectoryOptions;
  readonly #patience = new Patience();

  /** The directories must be absolute. `searched` are the real paths of those that no other includes, which it starts to index. */
  constructor(dowse: Dowse, dirs: readonly string[], searched = dirs.map((dir) => realDirectory(dir))) {
    this.#dowse = dowse;
    this.#spellings = dirs.flatMap((given) => {
      const real = realDirectory(given);
      return [given, real].map((spelling) => ({ given: spelling, real }));
    });
    this.#set = searched.length > 0 ? new DirectorySet(searched) : undefined;
    this.#only = searched.length === 1 ? this.#set?.members[0] : undefined;
    this.#where = this.#only ? { dir: this.#only.dir } : { all: true, among: this.#set };
    this.#indexes = new Map(searched.map((dir) => [dir, new FirstIndex(dowse, dir)]));
  }

  pathOf({ repo, path }: Located): string {
    return this.#only ? path : path ? `${repo}/${path}` : `${repo}`;
  }

  readonly page: Codebase["page"] = async (kind, text, question, signal) => {
    const notices: string[] = [];
    const options = { ...question, ...(await this.#ready(signal)), onNotice: (notice: string) => notices.push(notice) };
    return {
      ...(await this.#patience.answer((onProgress) => this.#dowse[kind](text, { ...options, onProgress }))),
      notices,
    };
  };

  readonly preview: Codebase["preview"] = async (pattern, question, signal) => {
    const where = await this.#ready(signal);
    return previewOf(pattern, question, (change, options) => this.#dowse.rewrite(change, { ...options, ...where }));
  };

  readonly outline: Codebase["outline"] = async (path, signal) =>
    this.#dowse.outline(this.#ownPath(path), await this.#ready(signal));

  readonly read: Codebase["read"] = async (path, from, to, signal) =>
    this.#dowse.read(this.#ownPath(path), { from, to, ...(await this.#ready(signal)) });

  async grep(pattern: string, question: GrepQuestion, signal: AbortSignal): Promise<GrepPage> {
    const own = this.#ownPath(question.below ?? "");
    const below = this.#only ? [this.#only.name, own].filter(Boolean).join("/") : own;
    const { cursor } = question;
    const delay = await this.#delay();
    const mustScan = cursor ? isScanCursor(cursor) : delay !== undefined;
    if (this.#set && mustScan)
      return scannedPage(this.#dowse, this.#set, pattern, { ...question, below }, delay ?? "being updated", signal);
    const need = (): RepositoryFilter => needOfGrep([below], patternOf(pattern, question));
    return this.#dowse.coverAll({ among: this.#set, signal, need }, async (corpus) => {
      const page = await grepPage(corpus, [pattern], { ...question, below: own && below, hidden: true, signal });
      const lead = this.#only ? this.#only.name.length + 1 : 0;
      return {
        ...page,
        omissions: page.omissions.map(({ path, reason }) => ({ path: path.slice(lead) || ".", reason })),
      };
    });
  }

  async #delay(): Promise<Delay | undefined> {
    for (const [dir, index] of this.#indexes) {
      const backlog = await this.#dowse.backlog(dir);
      if (backlog === "large") return "being updated";
      if (!backlog && !index.isDone) return "still being built";
    }
    return undefined;
  }

  async #ready(signal: AbortSignal): Promise<DirectoryOptions> {
    const delay = (await Promise.all(Array.from(this.#indexes.values(), (index) => index.delay()))).find(Boolean);
    if (delay) throw new NotReady(delay);
    return { ...this.#where, signal, audience: "program" };
  }

  /** An absolute path in a directory as answers would give it. Any other stays as it is, and so names no indexed file. */
  #ownPath(path: string): string {
    const spelling = isAbsolute(path) && this.#spellings.find(({ given }) => pathInside(given, path) !== undefined);
    if (!spelling) return path;
    const real = join(spelling.real, pathFrom(spelling.given, path));
    const around = this.#set?.members.filter(({ dir }) => pathInside(dir, real) !== undefined);
    const member = around?.sort((a, b) => b.dir.length - a.dir.length)[0];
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
