import { resolve } from "node:path";
import type { CallOptions } from "../../../model/corpus.ts";
import type { FlagTable, FlagValues } from "../../../model/flags.ts";
import type { Hit, Page } from "../../../model/page.ts";
import type { FilesOptions } from "../../../ops/search/search.ts";
import { SORTS } from "../../../ops/sorting.ts";
import { serverFlag } from "../flags/shared.ts";
import type { ExitStatus, Io } from "../io.ts";
import { withProgress } from "../progress.ts";
import { HitPrinter } from "./printer.ts";
import { printRemarks } from "./remarks.ts";
import { jsonLine } from "./terminal.ts";

/** The flags of every command that prints a page of hits. */
export const pageFlags = {
  dir: { value: "DIR", help: "Search DIR instead of the current directory" },
  all: { help: "Search all named repositories instead" },
  server: serverFlag,
  limit: { value: "NUM", help: "Show at most NUM files, or all with 0" },
  cursor: { value: "CURSOR", help: "Go on from where an earlier page ended" },
  exact: { help: "Find no other styles and no typos" },
  facets: { help: "Count the files by repository, organization, language, file name and directory" },
  explain: { help: "Show the signals that ranked each file" },
  json: { help: "Print the page as JSON" },
} as const satisfies FlagTable;

export const sortFlags = {
  sort: { value: "ORDER", choices: SORTS, help: "Put the best (the default), the newest or the largest files first" },
} as const satisfies FlagTable;

/** Asks for a page as the flags say, and prints it. */
export async function runPage(
  flags: FlagValues<typeof pageFlags & typeof sortFlags>,
  io: Io,
  ask: (options: FilesOptions & CallOptions & { dir?: string; all?: boolean }) => Promise<Page>,
  print: (printer: HitPrinter, hits: readonly Hit[]) => Promise<void>,
): Promise<ExitStatus> {
  const { all, sort, limit, cursor, exact, explain, json } = flags;
  const dir = all || flags.server !== undefined ? flags.dir : (flags.dir ?? ".");
  // A pipe's lines carry no label, so typo matches must not mix with direct ones there.
  const typosAsLastResort = !json && !io.stdout.isTerminal;
  const page = await withProgress(io, (call) =>
    ask({
      ...call,
      dir: dir === undefined ? undefined : resolve(io.cwd, dir),
      all,
      sort,
      limit,
      cursor,
      exact,
      explain,
      typosAsLastResort,
    }),
  );
  if (json) {
    await io.stdout.write(jsonLine(page));
  } else {
    const printer = new HitPrinter(io, dir);
    await print(printer, page.hits);
    if (flags.facets) await printer.facets(page.facets);
    await printRemarks(page, io);
  }
  return page.hits.length > 0 ? 0 : 1;
}
