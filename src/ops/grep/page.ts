import { DowseError } from "../../base/errors.ts";
import { onBranches } from "../../corpus/branches.ts";
import { eachLine } from "../../corpus/line-sets.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Passages } from "../../model/store.ts";
import { rangeOfPath } from "../../text/paths.ts";
import type { GrepFile } from "./collect.ts";
import { keepRows } from "./indexed.ts";
import { NamedFiles } from "./named.ts";
import { type GrepOptions, patternOf, walkOptionsOf } from "./options.ts";
import { Submatches } from "./submatches.ts";

/** A page ends with the line that takes it past this. */
const PAGE_BYTES = 2 << 20;

export interface GrepPageOptions extends Omit<GrepOptions, "onOmission"> {
  /** An organization, a repository, or a path in one. */
  readonly below?: string;
  /** Globs in any case, and types to leave out. */
  readonly iglob?: readonly string[];
  readonly typeNot?: readonly string[];
  /** The most lines on the page, and of one file. */
  readonly limit: number;
  readonly maxCount?: number;
  readonly cursor?: string;
}

/** The first line that is still to come, and how many of its file came before. So a late page costs no more than the first. */
interface Position {
  readonly row: number;
  readonly line: number;
  readonly given: number;
}

/** A row is named by its path and its place among the rows of that path, which outlasts changes to other files. */
function cursorOf(paths: readonly string[], { row, line, given }: Position): string {
  const version = row - rangeOfPath(paths, paths[row]).start;
  return Buffer.from(`${version} ${line} ${given} ${paths[row]}`, "utf16le").toString("base64url");
}

function positionOf(paths: readonly string[], cursor: string): Position {
  const fields = /^(\d+) (\d+) (\d+) (.+)$/s.exec(Buffer.from(cursor, "base64url").toString("utf16le"));
  if (!fields) throw new DowseError("bad-argument", "the cursor is not one of grep; repeat the search without it");
  const [, version, line, given, path] = fields;
  const { start, end } = rangeOfPath(paths, path);
  const row = start + Number(version);
  return paths[row] === path ? { row, line: Number(line), given: Number(given) } : { row: end, line: 1, given: 0 };
}

function linesIn(passages: Passages): { row: number; line: number; bytes: Buffer }[] {
  const found: ReturnType<typeof linesIn> = [];
  eachLine(passages, (row, line, bytes) => found.push({ row, line, bytes }));
  return found;
}

function filesOf(corpus: Corpus, options: GrepPageOptions): NamedFiles {
  const { below = "", branches, iglob = [], typeNot = [] } = options;
  const { globs = [], types = [], ...walk } = walkOptionsOf(options, "/");
  const files = new NamedFiles(onBranches(corpus, options), below, {
    ...walk,
    globs: [...globs, ...iglob.map((glob) => ({ glob, ignoreCase: true }))],
    types: [...types, ...typeNot.map((value) => ({ kind: "negate", value }) as const)],
    branches,
  });
  if (files.exists) return files;
  throw new DowseError("not-found", `${below} is not indexed; give a repository's name, and perhaps a path in it`);
}

/** A page of the lines that match any of some regexes, by file in path order. The corpus must be of named repositories: no disk is read. */
export async function grepPage(corpus: Corpus, sources: readonly string[], options: GrepPageOptions) {
  const { limit, maxCount = Number.POSITIVE_INFINITY, cursor, signal } = options;
  const { paths } = corpus.snapshot.rows;
  const first = cursor ? positionOf(paths, cursor) : { row: 0, line: 1, given: 0 };
  const submatches = new Submatches({ ...patternOf("", options), sources });
  const files = filesOf(corpus, options);
  const lines = keepRows(await files.candidates(submatches), (row) => row >= first.row);
  const found = new Map<number, GrepFile>();
  const pageTo = (next: string | null) => ({
    files: [...found.values()] as (GrepFile & { readonly repo: string })[],
    omissions: files.omissions(),
    next,
  });
  let [count, size] = [0, 0];
  for await (const passages of corpus.snapshot.read(lines, { matching: submatches.pattern, signal })) {
    for (const { row, line, bytes } of linesIn(passages)) {
      const given = (found.get(row)?.lines.length ?? 0) + (row === first.row ? first.given : 0);
      if (given >= maxCount || (row === first.row && line < first.line)) continue;
      if (count++ === limit || size > PAGE_BYTES) return pageTo(cursorOf(paths, { row, line, given }));
      if (!found.has(row)) found.set(row, files.fileAt(row, []));
      found.get(row)?.lines.push({ line, text: bytes.toString() });
      size += bytes.length;
    }
  }
  return pageTo(null);
}
