// `grep --server`. The server finds the lines, and they are printed here. Output that needs more than the matching lines
// takes the text of each matching file from the server, and searches that.

import { DowseError } from "../../../../base/errors.ts";
import { refTestOf } from "../../../../corpus/branches.ts";
import { Client } from "../../../../engine/client.ts";
import type { GrepFile } from "../../../../ops/grep/options.ts";
import type { GrepPage } from "../../../../ops/grep/page.ts";
import type { RowFilters } from "../../../../ops/grep/selection.ts";
import type { ArgumentsOf } from "../../../../ops/table.ts";
import { showsEveryFile } from "../print/options.ts";
import { type GrepTargets, namedPathOf } from "./roots.ts";
import { type FileScanner, indexUseOf, type ScannerOptions } from "./scanner.ts";

type GrepArguments = Omit<ArgumentsOf<"grep">, "limit">;

const FILES_AT_ONCE = 8;

interface PrintedFile extends GrepFile {
  /** As it is printed. */
  readonly name: string;
  /** The first of its branches that was asked for. */
  readonly ref: string | undefined;
}

function parametersOf({ hidden, globs = [], types = [], branches }: RowFilters): Omit<GrepArguments, "q"> {
  const globsOf = (ignoreCase: boolean) =>
    globs.filter((one) => !!one.ignoreCase === ignoreCase).map(({ glob }) => glob);
  const typesOf = (wanted: string) => types.filter(({ kind }) => kind === wanted).map(({ value }) => value);
  return {
    hidden,
    globs: globsOf(false),
    iglob: globsOf(true),
    types: typesOf("select"),
    typeNot: typesOf("negate"),
    branches,
  };
}

/** The request that finds at least the matching files, and whether its lines can be printed as they come. */
function questionOf(options: ScannerOptions): { question: GrepArguments; hasLines: boolean } {
  const { print, search } = options.job;
  const { sources, fixedStrings, case: letterCase, boundary, multiline, crlf, noUnicode } = options.submatches.pattern;
  const use = indexUseOf(options);
  if (use === "none" || multiline || crlf || noUnicode) return { question: { q: [""], maxCount: 1 }, hasLines: false };
  const hasLines = use === "lines" && boundary !== "line" && !print.keepsStats && !print.byteOffset;
  const needsAll = hasLines && print.format !== "files-with-matches";
  const maxCount = needsAll ? (search.maxCount < 2 ** 31 ? search.maxCount : undefined) : 1;
  const [ignoreCase, smartCase] = [letterCase === "insensitive", letterCase === "smart"];
  return {
    question: { q: sources, fixedStrings, ignoreCase, smartCase, word: boundary === "word", maxCount },
    hasLines,
  };
}

const wholePathOf = (file: GrepFile | undefined): string | undefined => file && `${file.repo}/${file.path}`;

/** As `--all` does, it adds a branch to a path that repeats. */
function withPrintedNames(files: readonly GrepFile[], { branches = [] }: RowFilters): PrintedFile[] {
  const isChosen = refTestOf(branches);
  return files.map((file, i) => {
    const path = wholePathOf(file) as string;
    const ref = file.branches?.find((name) => isChosen({ name, kind: "branch", commit: "", isDefault: false }));
    const repeats = path === wholePathOf(files[i - 1]) || path === wholePathOf(files[i + 1]);
    return { ...file, ref: ref ?? file.branches?.[0], name: repeats ? `${path}@${ref ?? file.branches?.[0]}` : path };
  });
}

/** The files with all their lines. Those of a page's last path wait for the next page, which may have more of them. */
async function* filesFound(
  client: Client,
  parameters: GrepArguments,
  { messages, io }: GrepTargets,
): AsyncGenerator<GrepFile[]> {
  let held: GrepFile[] = [];
  let cursor: string | null = null;
  do {
    const { files, omissions, next }: GrepPage = await client.ask("grep", {
      ...parameters,
      cursor: cursor ?? undefined,
      limit: 0,
      signal: io.signal,
    });
    if (!cursor) for (const { path, reason } of omissions) messages.notice(`not searched: ${path}: ${reason}`);
    const last = held.at(-1);
    if (last && wholePathOf(last) === wholePathOf(files[0]) && `${last.branches}` === `${files[0].branches}`)
      last.lines.push(...files.splice(0, 1)[0].lines);
    const all = held.concat(files);
    held = next ? all.splice(all.findIndex((file) => wholePathOf(file) === wholePathOf(all.at(-1)))) : [];
    cursor = next;
    yield all;
  } while (cursor);
}

async function printLines(scanner: FileScanner, files: readonly PrintedFile[]): Promise<void> {
  const { printer } = scanner;
  for (const { name, lines } of files) {
    printer.begin(name);
    for (const { line, text } of lines) {
      const bytes = Buffer.from(`${text}\n`);
      if (!printer.matched(bytes, 0, bytes.length, line, 0)) break;
    }
    printer.finish(0);
  }
  await scanner.flush();
}

async function searchWhole(scanner: FileScanner, client: Client, files: readonly PrintedFile[]): Promise<void> {
  const { messages } = scanner.options;
  const textOf = ({ repo, path, ref, name }: PrintedFile): Promise<Buffer> =>
    client.ask("raw", { repo, path, ref, signal: scanner.options.io.signal }).catch((error: unknown) => {
      if (!(error instanceof DowseError) || error.code === "remote") throw error;
      messages.error(`${name}: ${error.message}`);
      return Buffer.alloc(0);
    });
  for (let at = 0; at < files.length && !scanner.printer.isSatisfied; at += FILES_AT_ONCE) {
    const batch = files.slice(at, at + FILES_AT_ONCE);
    const texts = await Promise.all(batch.map(async (file) => ({ path: file.name, text: await textOf(file) })));
    await scanner.searchTexts(texts);
  }
}

export async function searchServer(server: string, scanner: FileScanner): Promise<void> {
  const targets = scanner.options;
  const filters = targets.named as RowFilters;
  if (showsEveryFile(targets.job.print) || targets.order) {
    const what = targets.order ? "sorts by path only" : "tells only of files that match";
    throw new DowseError("bad-argument", `--server ${what}; drop the flag that asks for more`);
  }
  const client = new Client(server, targets.io.env);
  const { question, hasLines } = questionOf(targets);
  scanner.hasSearched = true;
  for (const below of targets.roots.map(namedPathOf)) {
    for await (const files of filesFound(client, { ...question, ...parametersOf(filters), below }, targets)) {
      const named = withPrintedNames(files, filters);
      await (hasLines ? printLines(scanner, named) : searchWhole(scanner, client, named));
      if (scanner.printer.isSatisfied) return;
    }
  }
}
