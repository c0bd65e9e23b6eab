// Lock files, vendored and generated files are not the user's to edit, so a rewrite leaves them unless it is told their names.
import { pathInRepository } from "../../../corpus/rows.ts";

import { includes } from "../../../corpus/scopes.ts";
import type { Corpus } from "../../../model/corpus.ts";
import type { ProtectedKind } from "../../../model/preview.ts";
import type { Scope } from "../../../model/store.ts";
import { leavesOf } from "../../../query/query.ts";
import { filenameOf, isWithin } from "../../../text/paths.ts";
import { targetOf } from "../../match/paths.ts";
import { checkedFilters } from "../../scoping.ts";
import { applyFilter } from "../../search/paths/filters.ts";
import { Trait, traitsOfPath } from "../../search/paths/traits.ts";

const GENERATED = Trait.generated | Trait.minified | Trait.lock;
const ALL = GENERATED | Trait.vendored;
const TRAITS = new Map([
  ["generated", GENERATED],
  ["vendored", Trait.vendored],
]);

/** What becomes of a file that matches: it is edited, left for this reason, or is not among those asked for. */
export type Treatment = "edit" | "pass" | ProtectedKind;

/** A file's treatment, without and with a header that says it is generated. Only its text can tell which it has. */
export type Protection = readonly [plain: Treatment, marked: Treatment];

/** The traits that naming a path, or a part of one, asks for. `vendor` and `*.pb.go` have some, and `src` has none. */
function traitsNamedBy(path: string): number {
  const traits = traitsOfPath(path) | traitsOfPath(`${path}/`);
  return traits & GENERATED ? traits | GENERATED : traits;
}

/** For each of the directory, the paths and the filters: the traits of a row that it names. */
function namersOf(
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

/** `scopes` has the rows that are asked for, if no file and if every file has such a header. */
export function protectionOf(
  corpus: Corpus,
  scopes: readonly [plain: Scope, marked: Scope],
  filters: string,
  paths: readonly string[] = [],
): (row: number) => Protection {
  const namers = namersOf(corpus, filters, paths);
  return (row) => {
    const path = pathInRepository(corpus, row);
    const own = traitsOfPath(path);
    const asked = namers.reduce((sum, namer) => sum | namer(row, path), 0);
    const treatment = (scope: Scope, traits: number): Treatment => {
      const unasked = traits & ~asked;
      if (!includes(scope, row)) return "pass";
      if (unasked & Trait.vendored) return "vendored";
      return unasked & Trait.lock ? "lock" : unasked & GENERATED ? "generated" : "edit";
    };
    return [treatment(scopes[0], own), treatment(scopes[1], own | Trait.generated)];
  };
}
