import { DowseError, type Remedy } from "../base/errors.ts";
import type { Corpus } from "../model/corpus.ts";
import type { Ref, RepositoryTable } from "../model/repositories.ts";
import { compileGlob } from "../sources/glob.ts";
import { includes, isEmpty, masked } from "./scopes.ts";

/** Stands for each repository's default branch. */
export const HEAD = "HEAD";

export const NEEDS_NAMED: Remedy = { command: "add --all", program: "leave it out" };
export const SEE_SYNCED: Remedy = {
  command: "`dowse repo list --json` shows what is synced",
  program: "only what the repository list chooses is synced",
};

export interface BranchOptions {
  /** With `all`: globs for the branches and tags to search instead of the default branches, which `HEAD` names. */
  readonly branches?: readonly string[];
}

export interface ScopeOptions extends BranchOptions {
  /** Filters on files, as in a query: `path:src/ -is:test`. */
  readonly where?: string;
}

export type RefTest = (ref: Ref) => boolean;

/** What a directory outside git has in place of a branch. */
const NO_REFS: readonly Ref[] = [{ name: HEAD, kind: "branch", commit: "", isDefault: true }];

/** Per row of any branch, `value` if one of its branches or tags passes a test, and else 0. */
export function rowsOnRefs({ everyRef, refsOf }: RepositoryTable, test: RefTest, value = 1): Uint8Array {
  const values = new Uint8Array(everyRef.end);
  const verdicts = new Map<readonly Ref[], boolean>();
  for (let row = everyRef.start; row < everyRef.end; row++) {
    if (!includes(everyRef, row)) continue;
    const refs = refsOf(row);
    if (!verdicts.has(refs)) verdicts.set(refs, (refs.length > 0 ? refs : NO_REFS).some(test));
    if (verdicts.get(refs)) values[row] = value;
  }
  return values;
}

/** A ref's name without `refs/tags/`, which a tag has in front where a branch has its name. */
const shortNameOf = ({ name }: Ref): string => name.replace(/^refs\/tags\//, "");

/** `refs/heads/NAME` or `refs/tags/NAME`. */
export const fullNameOf = (ref: Ref): string =>
  `refs/${ref.kind === "tag" || ref.name !== shortNameOf(ref) ? "tags" : "heads"}/${shortNameOf(ref)}`;

/** Which of a ref's names a pattern is held against. */
export const namingFor = (pattern: string): ((ref: Ref) => string) =>
  pattern.startsWith("refs/") ? fullNameOf : shortNameOf;

/** Whether a branch's or a tag's whole name matches any of these globs. */
export function refTestOf(globs: readonly string[]): RefTest {
  const tests = globs.map((glob): RefTest => {
    if (glob === HEAD) return ({ isDefault }) => isDefault;
    const matches = compileGlob(`/${glob}`);
    const nameOf = namingFor(glob);
    return (ref) => matches(nameOf(ref));
  });
  return (ref) => tests.some((test) => test(ref));
}

/** Whether a repository whose rows are not held has such a branch or tag. */
export const isElsewhereOn = ({ repositories }: RepositoryTable, test: RefTest): boolean =>
  repositories.some(({ elsewhere, refs }) => elsewhere && (refs.length > 0 ? refs : NO_REFS).some(test));

/** Whether it has only directories, and so no refs, organizations or forks. That chooses the words of a refusal or a hint. */
export const isUnsynced = ({ repositories }: RepositoryTable): boolean =>
  repositories.length > 0 && repositories.every(({ directory }) => directory !== undefined);

/** The corpus of the chosen branches, if any are chosen. */
export function onBranches(corpus: Corpus, { branches }: BranchOptions): Corpus {
  if (!branches?.length || branches.every((branch) => branch === HEAD)) return corpus;
  const isChosen = refTestOf(branches);
  const scope = masked(corpus.everyRef, rowsOnRefs(corpus, isChosen));
  if (!isEmpty(scope) || isElsewhereOn(corpus, isChosen)) return { ...corpus, scope };
  if (isUnsynced(corpus)) throw branchesNeedAll();
  throw new DowseError("not-found", `no branch or tag matches ${branches.join(" or ")}`, { remedy: SEE_SYNCED });
}

export const branchesNeedAll = (): DowseError =>
  new DowseError("bad-argument", "only named repositories have branches to choose from", { remedy: NEEDS_NAMED });
