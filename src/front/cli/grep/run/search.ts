import { DowseError } from "../../../../base/errors.ts";
import type { IndexedDirectory } from "../../../../ops/grep/indexed.ts";
import type { Root } from "../args/inputs.ts";
import { searchNamed } from "../named/search.ts";
import { statsText, summaryJson } from "../print/stats.ts";
import { indexUseOf, narrow, ruleOut } from "./narrow.ts";
import { type GrepTargets, visitRoots } from "./roots.ts";
import { Scanner, type ScannerParts } from "./scanner.ts";
import { StoredLines } from "./stored-lines.ts";
import { type Target, walkedTargets } from "./targets.ts";

/** Searches and prints, from an index wherever that gives the same output. Tells whether anything was found. */
export async function search(survey: GrepTargets, parts: ScannerParts): Promise<boolean> {
  const startedAt = performance.now();
  if (parts.submatches.matcher.needsNul && parts.binary.atNul !== "ignore") {
    throw new DowseError(
      "bad-regex",
      "the pattern needs a NUL, which only binary files hold; add --text to search them",
    );
  }
  const scanner = new Scanner(parts);
  const { printer } = scanner;
  const use = indexUseOf(parts);
  const visitIndexed = async (root: Root, directory: IndexedDirectory): Promise<Iterable<Target>> => {
    if (use === "absence") return walkedTargets(root, directory.everyPath(), await ruleOut(parts, directory));
    const printsStored = use === "lines" && !survey.order;
    const narrowed = await narrow(scanner, directory, printsStored);
    if (!printsStored) return walkedTargets(root, narrowed.onDisk.takeBefore());
    await new StoredLines(scanner, root, directory, narrowed).print();
    return [];
  };
  if (survey.server !== undefined)
    await (await import("../named/server.ts")).searchServer(survey, survey.server, scanner);
  else if (survey.named) await searchNamed(survey, survey.named, scanner);
  else
    await visitRoots(survey, {
      isDone: () => printer.isSatisfied,
      visit: (targets) => scanner.search(targets),
      visitIndexed: use === "none" ? undefined : visitIndexed,
    });
  const [{ path, stats }] = survey.roots;
  if (path === "" && (stats || survey.named) && !scanner.hasSearched) {
    survey.messages.error("no files were searched: there are none, or a filter leaves out all; --files lists them");
  }
  const { keepsStats, format } = parts.scan.print;
  if (keepsStats)
    printer.out.text((format === "json" ? summaryJson : statsText)(printer.stats, performance.now() - startedAt));
  await scanner.flush();
  return printer.hasFound;
}
