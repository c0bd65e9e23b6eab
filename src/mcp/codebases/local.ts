import { isAbsolute, join } from "node:path";
import type { Dowse } from "../../engine/dowse.ts";
import type { DirectoryOptions } from "../../engine/options.ts";
import { DirectorySet } from "../../engine/serving/directory-set.ts";
import { grepPage } from "../../engine/serving/grepping.ts";
import { previewOf } from "../../engine/serving/previewing.ts";
import { FirstIndex } from "../../engine/trees/first-index.ts";
import type { Need } from "../../model/need.ts";
import { pathFrom, pathInside } from "../../platform/slashes.ts";
import { patternOf } from "../../search/grep/options.ts";
import { needOfGrep } from "../../search/needs/places.ts";
import { realDirectory } from "../../sources/entries.ts";
import { type Codebase, type GrepPage, type GrepQuestion, type Located, NotReady } from "../codebase.ts";
import { Patience } from "./patience.ts";
import { isScanCursor, scannedPage } from "./scanning.ts";

/** Directories of this machine, or without any the named repositories. One directory's paths have no name before them. */
export class LocalCodebase implements Codebase {
  readonly #dowse: Dowse;
  readonly #set: DirectorySet | undefined;
  readonly #only: DirectorySet["members"][number] | undefined;
  /** Each directory as it was given, and as it really is. */
  readonly #spellings: readonly { readonly given: string; readonly real: string }[];
  readonly #indexes: readonly FirstIndex[];
  readonly #where: DirectoryOptions;
  readonly #patience = new Patience();

  /** The directories must be absolute. It starts to index them. */
  constructor(dowse: Dowse, dirs: readonly string[]) {
    this.#dowse = dowse;
    this.#spellings = dirs.flatMap((given) => {
      const real = realDirectory(given);
      return [given, real].map((spelling) => ({ given: spelling, real }));
    });
    const reals = [...new Set(this.#spellings.map(({ real }) => real))];
    const outermost = reals.filter((dir) => !reals.some((other) => pathInside(other, dir)));
    this.#set = outermost.length > 0 ? new DirectorySet(outermost) : undefined;
    this.#only = outermost.length === 1 ? this.#set?.members[0] : undefined;
    this.#where = this.#only ? { dir: this.#only.dir } : { all: true, among: this.#set };
    this.#indexes = outermost.map((dir) => new FirstIndex(dowse, dir));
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

  grep(pattern: string, question: GrepQuestion, signal: AbortSignal): Promise<GrepPage> {
    const own = this.#ownPath(question.below ?? "");
    const below = this.#only ? [this.#only.name, own].filter(Boolean).join("/") : own;
    const { cursor } = question;
    const mustScan = cursor ? isScanCursor(cursor) : this.#indexes.some((index) => !index.isDone);
    if (this.#set && mustScan) return scannedPage(this.#dowse, this.#set, pattern, { ...question, below }, signal);
    const need = (): Need => needOfGrep([below], patternOf(pattern, question));
    return this.#dowse.coverAll({ among: this.#set, signal, need }, async (view) => {
      const page = await grepPage(view, [pattern], { ...question, below: own && below, hidden: true, signal });
      const lead = this.#only ? this.#only.name.length + 1 : 0;
      return {
        ...page,
        omissions: page.omissions.map(({ path, reason }) => ({ path: path.slice(lead) || ".", reason })),
      };
    });
  }

  async #ready(signal: AbortSignal): Promise<DirectoryOptions> {
    const delay = (await Promise.all(this.#indexes.map((index) => index.delay()))).find(Boolean);
    if (delay) throw new NotReady(delay);
    return { ...this.#where, signal, audience: "program" };
  }

  /** An absolute path in a directory as answers would give it. Any other stays as it is, and so names no indexed file. */
  #ownPath(path: string): string {
    const spelling = isAbsolute(path) && this.#spellings.find(({ given }) => pathInside(given, path) !== undefined);
    if (!spelling) return path;
    const real = join(spelling.real, pathFrom(spelling.given, path));
    const member = this.#set?.members.find(({ dir }) => pathInside(dir, real) !== undefined);
    return member ? this.pathOf({ repo: member.name, path: pathFrom(member.dir, real) }) : path;
  }
}
