// `grep --all`, which reads nothing but the index.

import { onBranches } from "../../../../corpus/branches.ts";
import { isElsewhere } from "../../../../corpus/rows.ts";
import type { Corpus } from "../../../../model/corpus.ts";
import type { Pattern } from "../../../../model/pattern.ts";
import type { RepositoryFilter } from "../../../../model/repository-filter.ts";
import { FileKind } from "../../../../model/store.ts";
import { NamedFiles } from "../../../../ops/grep/named.ts";
import { needOfGrep } from "../../../../ops/needs/places.ts";
import { dateOf } from "../../../../ops/sorting.ts";
import { comparePaths } from "../../../../text/paths.ts";
import { countAsSearched, indexUseOf } from "../run/narrow.ts";
import type { GrepTargets, NamedChoice } from "../run/roots.ts";
import type { Scanner } from "../run/scanner.ts";
import { StoredLines } from "../run/stored-lines.ts";
import type { Target } from "../run/targets.ts";
import { type StoredFile, searchTexts } from "./texts.ts";

/** Lends the files below each path of the command line, and says what is missing among them. */
function withFiles<T>(
  { roots, messages, io, engine }: GrepTargets,
  choice: NamedChoice,
  pattern: Pattern | undefined,
  use: (corpus: Corpus, places: NamedFiles[]) => Promise<T>,
): Promise<T> {
  const paths = roots.map(({ path }) => path.replace(/^\.(\/|$)|\/+$/g, ""));
  const need = (): RepositoryFilter => needOfGrep(paths, pattern);
  return engine.coverAll({ signal: io.signal, onNotice: (notice) => messages.notice(notice), need }, async (all) => {
    const corpus = onBranches(all, choice);
    const places = roots.map(({ path }, i) => {
      const files = new NamedFiles(corpus, paths[i], choice);
      for (const omission of files.omissions()) messages.notice(`not searched: ${omission.path}: ${omission.reason}`);
      if (!files.exists)
        messages.error(
          `${path}: no such path in the named repositories; with --all, a path is ORG, ORG/NAME or ORG/NAME/DIR`,
        );
      return files;
    });
    return use(corpus, places);
  });
}

function sorted(files: StoredFile[], corpus: Corpus, { order }: GrepTargets): StoredFile[] {
  if (!order) return files;
  const sign = order.isReversed ? -1 : 1;
  return files.sort(
    (a, b) =>
      sign * (order.by === "path" ? comparePaths(a.path, b.path) : dateOf(corpus, a.row) - dateOf(corpus, b.row)),
  );
}

/** The files that would be searched. */
export function namedTargets(survey: GrepTargets, choice: NamedChoice): Promise<Target[]> {
  return withFiles(survey, choice, undefined, async (corpus, places) => {
    const files = places.flatMap((place) =>
      place.rowsWhere(() => true).map((row) => ({ row, path: place.pathOf(row), size: 0 })),
    );
    return sorted(files, corpus, survey).map(({ path }) => ({ path, kind: "walked", isRuledOut: false }));
  });
}

/** The files that have to pass through the searcher. */
async function filesToSearch({ parts, printer }: Scanner, place: NamedFiles): Promise<StoredFile[]> {
  const { rows } = place.corpus.snapshot;
  const use = indexUseOf(parts);
  const fileAt = (row: number, size = rows.size(row)): StoredFile => ({ row, path: place.pathOf(row), size });
  const withText = (): number[] =>
    place.rowsWhere((row) => rows.kinds[row] === FileKind.text || rows.kinds[row] === FileKind.partlyBinary);
  if (use === "none") return withText().map((row) => fileAt(row));
  const candidates = (await place.candidates(parts.submatches, true)).rows;
  if (use === "absence") {
    const mayMatch = new Set(candidates);
    return withText().map((row) => fileAt(row, mayMatch.has(row) ? undefined : 0));
  }
  if (parts.scan.print.keepsStats) countAsSearched(printer.stats, place, candidates);
  return Array.from(candidates, (row) => fileAt(row));
}

async function printLines(scanner: Scanner, place: NamedFiles): Promise<void> {
  const { parts, printer } = scanner;
  const stored = await place.candidates(parts.submatches);
  if (parts.scan.print.keepsStats) countAsSearched(printer.stats, place, []);
  await new StoredLines(scanner, { path: "" }, place, { stored, onDisk: place.withRemainder([]) }).print();
}

export function searchNamed(survey: GrepTargets, choice: NamedChoice, scanner: Scanner): Promise<void> {
  const { parts } = scanner;
  // Files without a match are printed or counted too, unless the index rules them out.
  const isNarrowed = ["lines", "files"].includes(indexUseOf(parts)) && !parts.scan.print.keepsStats;
  return withFiles(survey, choice, isNarrowed ? parts.submatches.pattern : undefined, async (corpus, places) => {
    scanner.hasSearched =
      places.some((place) => place.hasRows()) ||
      (isElsewhere(corpus) &&
        (survey.roots[0].path !== "" || (await (await import("./elsewhere.ts")).mayHaveFiles(survey, choice))));
    if (indexUseOf(scanner.parts) === "lines" && !survey.order) {
      for (const place of places) if (!scanner.printer.isSatisfied) await printLines(scanner, place);
      return;
    }
    const files = await Promise.all(places.map((place) => filesToSearch(scanner, place)));
    await searchTexts(scanner, corpus.snapshot, sorted(files.flat(), corpus, survey));
  });
}
