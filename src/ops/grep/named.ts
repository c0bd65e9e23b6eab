import { type BranchOptions, refTestOf } from "../../corpus/branches.ts";
import { CUT, isElsewhere, omissionsOf, pathInRepository } from "../../corpus/rows.ts";
import { countIn, includes } from "../../corpus/scopes.ts";
import { holdsBelow, walkIn } from "../../corpus/shown-paths.ts";
import type { Corpus } from "../../model/corpus.ts";
import { STAMP_WIDTH } from "../../model/listing.ts";
import type { Omission } from "../../model/page.ts";
import { splitPath } from "../../sources/entries.ts";
import type { WalkOptions } from "../../sources/options.ts";
import { compileFilters, DirectoryRules } from "../../sources/rules/directory-rules.ts";
import { Visits } from "../../sources/selection.ts";
import { Traversal } from "../../sources/traversal.ts";
import { indexOfPath, isWithin, rangeOfPath } from "../../text/paths.ts";
import type { GrepFile, GrepLine } from "./collect.ts";
import { IndexedDirectory } from "./indexed.ts";

/** Whether a walk that starts at `top` in a repository would yield a path of it. No ignore file plays a part. */
export function walkFrom(top: string, options: WalkOptions): (path: string) => boolean {
  const start = { absolute: "", shown: top && `${top}/` };
  const traversal = new Traversal(start, { cwd: options.cwd, maxDepth: options.maxDepth }, () => {});
  const visits = new Visits(top, DirectoryRules.at(start, compileFilters(options)), traversal);
  return (path) => {
    if (path === top) return true;
    const [dir, name] = splitPath(path);
    return options.maxDepth !== 0 && (visits.to(dir)?.rules.admits(name, false) ?? false);
  };
}

/** Undefined if the options choose the rows that are not `trackedOnly`. */
function rowTestOf(corpus: Corpus, top: string, options: WalkOptions): ((row: number) => boolean) | undefined {
  const { hidden, globs, types, maxDepth, maxFilesize } = options;
  if (!(top || hidden || globs?.length || types?.length) && (maxDepth ?? maxFilesize) === undefined) return undefined;
  const { listing } = corpus;
  // A directory's own ignore files may have let a hidden file in.
  const walksOf = (own: WalkOptions) => [walkFrom(top, own), walkFrom(top, { ...own, hidden: true })];
  const usual = walksOf(options);
  const special = new Map<string, typeof usual>();
  for (const { name } of globs?.length ? corpus.repositories : []) {
    const own = walkIn(name, options, holdsBelow(corpus, `${name}/`));
    if (own !== options) special.set(name, walksOf(own));
  }
  return (row) => {
    const [asAsked, withHidden] = special.get(corpus.repositoryOf(row).name) ?? usual;
    const path = pathInRepository(corpus, row);
    if (path !== top && listing.stamps[row * STAMP_WIDTH] > (maxFilesize ?? Number.POSITIVE_INFINITY)) return false;
    return (listing.trackedOnly[row] ? asAsked : withHidden)(path);
  };
}

/** The files of the named repositories below one path, chosen as if each repository were walked by itself. */
export class NamedFiles extends IndexedDirectory {
  readonly #below: string;
  readonly #branches: BranchOptions["branches"];

  /** `below` is empty, an organization, a repository, or a path in one. The corpus must be on the chosen branches. */
  constructor(corpus: Corpus, below: string, options: WalkOptions & BranchOptions) {
    const range = rangeOfPath(corpus.listing.paths, below);
    const start = Math.max(range.start, corpus.scope.start);
    const end = Math.max(start, Math.min(range.end, corpus.scope.end));
    const top = start < end ? below.slice(corpus.repositoryOf(start).lead.length) : "";
    super(
      { ...corpus, scope: { ...corpus.scope, start, end } },
      { admits: rowTestOf(corpus, top, options), remainder: [] },
    );

    this.#below = below;
    this.#branches = options.branches?.length ? options.branches : undefined;
  }

  /** With its repository's name, and with `@BRANCH` if other rows in scope have the same path. */
  override pathOf(row: number): string {
    const path = this.corpus.listing.paths[row];
    if (!this.#branches || !(this.#repeats(row, -1) || this.#repeats(row, 1))) return path;
    return `${path}@${this.corpus.refsOf(row).find(refTestOf(this.#branches))?.name}`;
  }

  override fileAt(row: number, lines: GrepLine[]): GrepFile {
    const { corpus } = this;
    const file = {
      repo: corpus.repositoryOf(row).name,
      path: pathInRepository(corpus, row),
      lines,
    };
    return this.#branches ? { ...file, branches: corpus.refsOf(row).map(({ name }) => name) } : file;
  }

  /** No file is read from disk. */
  override omittedRows(): number[] {
    return [];
  }

  /** Whether its path names anything. */
  get exists(): boolean {
    return (
      !this.#below ||
      countIn(this.corpus.scope) > 0 ||
      this.omissions().length > 0 ||
      isElsewhere(this.corpus, this.#below)
    );
  }

  /** What would have been searched, if the index had it. */
  omissions(): Omission[] {
    const { paths } = this.corpus.listing;
    return omissionsOf(this.corpus).filter(({ path }) => {
      const row = indexOfPath(paths, path);
      if (row < 0 && path === CUT) return true;
      return row < 0 ? isWithin(path, this.#below) || isWithin(this.#below, path) : this.admits(row);
    });
  }

  #repeats(row: number, step: number): boolean {
    const { listing, scope } = this.corpus;
    for (let other = row + step; listing.paths[other] === listing.paths[row]; other += step)
      if (includes(scope, other)) return true;
    return false;
  }
}
