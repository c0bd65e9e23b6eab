// Which files of a corpus a grep covers, and what they are called in its answer.
import { type BranchOptions, refTestOf } from "../../corpus/branches.ts";
import { CUT, holdsBelow, isElsewhere, omissionsOf, walkIn } from "../../corpus/rows.ts";
import { countIn, includes } from "../../corpus/scopes.ts";
import type { Corpus } from "../../model/corpus.ts";
import { STAMP_WIDTH } from "../../model/listing.ts";
import type { Omission } from "../../model/page.ts";
import type { WalkOptions } from "../../sources/options.ts";
import { compileFilters, DirectoryRules } from "../../sources/rules/directory-rules.ts";
import { type Selection, Traversal } from "../../sources/walk.ts";
import { comparePaths, indexOfPath, isWithin, rangeOfPath } from "../../text/paths.ts";
import type { GrepFile, GrepLine } from "./options.ts";

export const NO_ROW = -1;

export interface SelectedFile {
  /** As `pathOf` gives it. */
  readonly path: string;
  /** `NO_ROW` if the corpus does not list it. */
  readonly row: number;
  /** The index shows that it has no match, so it need not be read. */
  readonly isRuledOut: boolean;
}

export function* unlistedFiles(paths: Iterable<string>): Generator<SelectedFile> {
  for (const path of paths) yield { path, row: NO_ROW, isRuledOut: false };
}

interface SelectionOptions extends Partial<Selection>, BranchOptions {
  readonly readsDisk: boolean;
  readonly below?: string;
}

/** Some rows of a corpus, and for a directory also the files that a walk yields and the corpus does not list. */
export class FileSelection {
  readonly corpus: Corpus;
  /** Whether a file is read from disk where its stored text will not do. Otherwise that text is all there is. */
  readonly readsDisk: boolean;
  /** Whether a row of the corpus's scope is selected. */
  readonly admits: (row: number) => boolean;
  readonly #unlisted: Iterable<string>;
  readonly #below: string;
  readonly #branches: BranchOptions["branches"];

  constructor(corpus: Corpus, { readsDisk, admits, remainder = [], below = "", branches }: SelectionOptions) {
    const { skippedByWalk } = corpus.listing;
    this.corpus = corpus;
    this.readsDisk = readsDisk;
    this.admits = admits ?? ((row) => skippedByWalk[row] === 0);
    this.#unlisted = remainder;
    this.#below = below;
    this.#branches = branches?.length ? branches : undefined;
  }

  /** The path that is printed. It ends in `@BRANCH` if other rows in scope have the same one. */
  pathOf(row: number): string {
    const { listing, prefix } = this.corpus;
    // Even an empty slice would fetch the string from memory.
    const path = prefix === "" ? listing.paths[row] : listing.paths[row].slice(prefix.length);
    if (!this.#branches || !(this.#repeats(row, -1) || this.#repeats(row, 1))) return path;
    return `${path}@${this.corpus.refsOf(row).find(refTestOf(this.#branches))?.name}`;
  }

  /** A row as the library and the API give it. */
  fileAt(row: number, lines: GrepLine[]): GrepFile {
    const { corpus } = this;
    const { name: repo, lead } = corpus.repositoryOf(row);
    if (lead === "") return { path: this.pathOf(row), lines };
    const file = { repo, path: corpus.listing.paths[row].slice(lead.length), lines };
    return this.#branches ? { ...file, branches: corpus.refsOf(row).map(({ name }) => name) } : file;
  }

  /** Where a file is on disk. */
  locate({ path, row }: SelectedFile): string {
    const { directory, lead } = row === NO_ROW ? this.corpus.repositories[0] : this.corpus.repositoryOf(row);
    return `${directory}/${path.slice(lead.length)}`;
  }

  hasRows(): boolean {
    const { scope } = this.corpus;
    for (let row = scope.start; row < scope.end; row++) if (includes(scope, row) && this.admits(row)) return true;
    return false;
  }

  /** The selected rows that pass a test. It visits every row. */
  rowsWhere(test: (row: number) => boolean): number[] {
    const rows: number[] = [];
    const { scope } = this.corpus;
    for (let row = scope.start; row < scope.end; row++)
      if (includes(scope, row) && test(row) && this.admits(row)) rows.push(row);
    return rows;
  }

  /** Some ascending rows and all unlisted files, in path order. The unlisted ones can be walked only once. */
  *files(rows = this.rowsWhere(() => true), isRuledOut = (_row: number): boolean => false): Generator<SelectedFile> {
    const fileOf = (row: number): SelectedFile => ({ path: this.pathOf(row), row, isRuledOut: isRuledOut(row) });
    let next = 0;
    for (const file of unlistedFiles(this.#unlisted)) {
      while (next < rows.length && comparePaths(this.pathOf(rows[next]), file.path) < 0) yield fileOf(rows[next++]);
      yield file;
    }
    while (next < rows.length) yield fileOf(rows[next++]);
  }

  /** Whether the path that was asked for names anything. */
  get exists(): boolean {
    const { corpus } = this;
    return !this.#below || countIn(corpus.scope) > 0 || this.omissions().length > 0 || isElsewhere(corpus, this.#below);
  }

  /** What would have been selected, if the index had it. */
  omissions(): Omission[] {
    const { listing, prefix } = this.corpus;
    return omissionsOf(this.corpus).filter(({ path }) => {
      const row = indexOfPath(listing.paths, prefix + path);
      if (row >= 0) return this.admits(row);
      return path === CUT || isWithin(path, this.#below) || isWithin(this.#below, path);
    });
  }

  #repeats(row: number, step: number): boolean {
    const { listing, scope } = this.corpus;
    for (let other = row + step; listing.paths[other] === listing.paths[row]; other += step)
      if (includes(scope, other)) return true;
    return false;
  }
}

/** ripgrep's filters, and the branches that the corpus is on. */
export type RowFilters = WalkOptions & BranchOptions;

/**
 * The rows below a path, chosen as if each repository were walked by itself. `below` is empty, an organization, a
 * repository, or a path in one. No ignore file plays a part, and nothing is selected that the corpus does not list.
 */
export function selectRows(corpus: Corpus, below: string, filters: RowFilters, readsDisk = false): FileSelection {
  const { listing, scope, prefix } = corpus;
  const range = below ? rangeOfPath(listing.paths, prefix + below) : scope;
  const start = Math.max(range.start, scope.start);
  const end = Math.max(start, Math.min(range.end, scope.end));
  const top = start < end ? below.slice(corpus.repositoryOf(start).lead.length) : "";
  const options = { readsDisk, admits: rowTestOf(corpus, top, filters), below, branches: filters.branches };
  return new FileSelection({ ...corpus, scope: { ...scope, start, end } }, options);
}

/** Undefined if the options choose the rows that are not `skippedByWalk`. */
function rowTestOf(corpus: Corpus, top: string, options: WalkOptions): ((row: number) => boolean) | undefined {
  const { hidden, globs, types, maxDepth, maxFilesize } = options;
  if (!(top || hidden || globs?.length || types?.length) && (maxDepth ?? maxFilesize) === undefined) return undefined;
  const { listing, prefix, repositories, showsNames } = corpus;
  // A directory's own ignore files may have let a hidden file in.
  const walksOf = (own: WalkOptions) => [walkFrom(top, own), walkFrom(top, { ...own, hidden: true })];
  const usual = walksOf(options);
  const byRepository = new Map<string, typeof usual>();
  for (const { name, lead } of showsNames && globs?.length ? repositories : []) {
    const own = walkIn(name, options, holdsBelow(corpus, lead + prefix));
    if (own !== options) byRepository.set(name, walksOf(own));
  }
  return (row) => {
    const { name, lead } = corpus.repositoryOf(row);
    const [asAsked, withHidden] = byRepository.get(name) ?? usual;
    const path = listing.paths[row].slice(lead.length + prefix.length);
    if (path !== top && listing.stamps[row * STAMP_WIDTH] > (maxFilesize ?? Number.POSITIVE_INFINITY)) return false;
    return (listing.skippedByWalk[row] ? asAsked : withHidden)(path);
  };
}

/** Whether a walk that starts at `top` in a repository would yield a path of it. */
function walkFrom(top: string, options: WalkOptions): (path: string) => boolean {
  const start = { absolute: "", shown: top && `${top}/` };
  const rules = DirectoryRules.at(start, compileFilters(options));
  const traversal = new Traversal(top, rules, { cwd: options.cwd, maxDepth: options.maxDepth }, () => {});
  return (path) => path === top || (options.maxDepth !== 0 && traversal.admits(path));
}
