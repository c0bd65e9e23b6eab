// Which files a rewrite may edit: those that its paths and filters select, less the protected ones.
import { existsSync } from "node:fs";
import { pathFrom } from "../../../base/platform.ts";
import { omissionsOf, pathInRepository, rowAt } from "../../../corpus/rows.ts";
import { includes, masked, rowsOfScope } from "../../../corpus/scopes.ts";
import type { Corpus } from "../../../model/corpus.ts";
import { languageNamed } from "../../../model/languages.ts";
import type { Omission } from "../../../model/page.ts";
import type { ProtectedKind } from "../../../model/preview.ts";
import type { Scope } from "../../../model/store.ts";
import { leavesOf } from "../../../query/query.ts";
import { realPath } from "../../../sources/entries.ts";
import { filenameOf, isWithin, rangeOfPath } from "../../../text/paths.ts";
import { scopeAt, targetOf } from "../../match/paths.ts";
import { checkedFilters, scopeWhere } from "../../scoping.ts";
import { applyFilter } from "../../search/paths/filters.ts";
import { Trait, traitsOfPath } from "../../search/paths/traits.ts";
import type { Change, RewriteOptions } from "../types.ts";

export interface RewriteScope {
  readonly scope: Scope;
  protectionOf(row: number): Protection;
}

/** The filters of `where`, and one for `lang`. A structural pattern needs none for that, as it only matches its language. */
export function filtersOf({ mode = "structural" }: Change, { where = "", lang }: RewriteOptions): string {
  if (lang === undefined || mode === "structural") return where;
  // A name that changed in sources and not in their headers would break the build.
  const filter = languageNamed(lang) === "C++" ? "(lang:cpp OR filename:*.h)" : `lang:${JSON.stringify(lang)}`;
  return `${where.trim() && `(${where}) `}${filter}`;
}

/** The files that a rewrite selects, and the protection of each. `spared` is a directory that is never rewritten. */
export function targetsOf(
  corpus: Corpus,
  change: Change,
  options: RewriteOptions,
  spared: string | undefined,
): RewriteScope {
  const filters = filtersOf(change, options);
  // A header can make a file generated, and is not known until the file is read.
  const hasHeaders = /\bis:generated\b/i.test(filters);
  const plain = scopeWhere(corpus, filters, hasHeaders ? {} : options);
  const marked = hasHeaders ? scopeWhere(corpus, filters, options, "generated") : plain;
  const { paths } = corpus.snapshot.rows;
  const mask = new Uint8Array(paths.length);
  for (const scope of new Set([plain, marked])) for (const row of rowsOfScope(scope)) mask[row] = 1;
  if (spared && existsSync(spared)) {
    const { start, end } = rangeOfPath(paths, pathFrom(corpus.root, realPath(spared)));
    mask.fill(0, start, end);
  }
  const scope = scopeAt(corpus, masked(corpus.scope, mask), options.paths);
  const namers = requestedTraits(corpus, filters, options.paths ?? []);
  const protectionOf = (row: number): Protection => {
    const path = pathInRepository(corpus, row);
    const own = traitsOfPath(path);
    const asked = namers.reduce((sum, namer) => sum | namer(row, path), 0);
    const treatment = (selected: Scope, traits: number) =>
      includes(selected, row) ? treatmentOf(traits & ~asked) : "pass";
    return [treatment(plain, own), treatment(marked, own | Trait.generated)];
  };
  return { scope, protectionOf };
}

/**
 * The index's omissions that lie within the rewrite's scope. A path without a row is kept, as it may hold any file that a
 * filter selects.
 */
export function omissionsIn(corpus: Corpus, scope: Scope, typed: readonly string[] = []): Omission[] {
  const targets = typed.map((path) => targetOf(corpus, path));
  return omissionsOf(corpus).filter((omission) => {
    const path = omission.path === "." ? corpus.prefix.slice(0, -1) : corpus.prefix + omission.path;
    const row = rowAt(corpus, path);
    if (row >= 0) return includes(scope, row);
    return targets.length === 0 || targets.some((target) => isWithin(path, target) || isWithin(target, path));
  });
}

// Lock files, vendored and generated files are protected: a rewrite leaves them unless a path or a filter names them.

const GENERATED = Trait.generated | Trait.minified | Trait.lock;
const ALL = GENERATED | Trait.vendored;
const TRAITS = new Map([
  ["generated", GENERATED],
  ["vendored", Trait.vendored],
]);

/** What happens to a file that matches: it is edited, passed over as not selected, or left because it is protected. */
type Treatment = "edit" | "pass" | ProtectedKind;

/** A file's treatment, without and with a header that says it is generated. Only its text can tell which it has. */
export type Protection = readonly [plain: Treatment, marked: Treatment];

/** Of a selected file, by the traits that it has and that were not asked for. */
function treatmentOf(traits: number): Treatment {
  if (traits & Trait.vendored) return "vendored";
  return traits & Trait.lock ? "lock" : traits & GENERATED ? "generated" : "edit";
}

/** The traits that naming a path, or a part of one, asks for. `vendor` and `*.pb.go` have some, and `src` has none. */
function traitsNamedBy(path: string): number {
  const traits = traitsOfPath(path) | traitsOfPath(`${path}/`);
  return traits & GENERATED ? traits | GENERATED : traits;
}

/**
 * One function for the paths, and one for each filter. Each gives the protected traits of a row that it explicitly asks
 * for.
 */
function requestedTraits(
  corpus: Corpus,
  filters: string,
  paths: readonly string[],
): ((row: number, path: string) => number)[] {
  const targets = [corpus.prefix.slice(0, -1), ...paths.map((typed) => targetOf(corpus, typed))];
  const [files, directories] = [new Set(targets), targets.filter((target) => traitsNamedBy(target) & ALL)];
  const byPath = (_row: number, path: string): number =>
    files.has(path) ? ALL : directories.reduce((sum, dir) => sum | (isWithin(path, dir) ? traitsNamedBy(dir) : 0), 0);
  const leaves = filters.trim() ? leavesOf(checkedFilters(filters)) : [];
  const byFilters = leaves.flatMap(({ leaf, isExcluded }) => {
    if (isExcluded || leaf.kind !== "filter") return [];
    if (leaf.field === "is") return () => TRAITS.get(leaf.value) ?? 0;
    if (leaf.field !== "path" && leaf.field !== "filename") return [];
    const levels = applyFilter(leaf, corpus);
    const text = leaf.value.form === "regex" ? leaf.value.text.replace(/[\\^$]/g, "") : leaf.value.text;
    const traits = traitsNamedBy(text);
    return (row: number, path: string) => (levels[row] ? (filenameOf(text) === filenameOf(path) ? ALL : traits) : 0);
  });
  return [byPath, ...byFilters];
}
