// One page of a grep, for HTTP and MCP.

import { DowseError } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { ScopeOptions } from "../../corpus/branches.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Omission } from "../../model/page.ts";
import type { Pattern } from "../../model/pattern.ts";
import { rangeOfPath } from "../../text/paths.ts";
import type { Asked, Prepared } from "../operation.ts";
import { collect } from "./collect.ts";
import { repositoriesForGrep } from "./driver.ts";
import { type GrepFile, type GrepOptions, patternOf, walkOptionsOf } from "./options.ts";
import { type FileSelection, selectRows } from "./selection.ts";
import { Submatches } from "./submatches.ts";

/** A page ends after the line that makes its text larger than this. */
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
  /** The files that are listed and not indexed are read from disk. No server sets it. */
  readonly readsDisk?: boolean;
}

export interface GrepPage {
  readonly files: (GrepFile & { readonly repo: string })[];
  readonly omissions: Omission[];
  readonly next: string | null;
}

/** Where a page starts. `given` counts the lines of that file on earlier pages, for `maxCount`. No earlier file is searched again. */
interface Position {
  readonly row: number;
  readonly line: number;
  readonly given: number;
}

/** Row numbers shift when other files change, so a cursor holds the path, and the index among the rows with that path. */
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

function selectionOf(corpus: Corpus, options: GrepPageOptions): FileSelection {
  const { below = "", branches, iglob = [], typeNot = [], readsDisk } = options;
  const { cwd, hidden, globs = [], types = [] } = walkOptionsOf(options, "/");
  const allGlobs = [...globs, ...iglob.map((glob) => ({ glob, ignoreCase: true }))];
  const allTypes = [...types, ...typeNot.map((value) => ({ kind: "negate", value }) as const)];
  const selection = selectRows(corpus, below, { cwd, hidden, globs: allGlobs, types: allTypes, branches }, readsDisk);
  // The error leads a caller to ask for similar paths, which needs an index.
  if (readsDisk || selection.exists) return selection;
  throw new DowseError("not-found", `${below} is not indexed; give a repository's name, and perhaps a path in it`);
}

/** A page of the lines that match, by file in path order. It has only files that the corpus lists. */
async function grepPage(corpus: Corpus, pattern: Pattern, options: GrepPageOptions, pool: Pool): Promise<GrepPage> {
  const { limit, maxCount = Number.POSITIVE_INFINITY, cursor, signal } = options;
  const { paths } = corpus.snapshot.rows;
  const first = cursor ? positionOf(paths, cursor) : { row: 0, line: 1, given: 0 };
  const submatches = new Submatches(pattern);
  const selection = selectionOf(corpus, options);
  const found = new Map<number, GrepFile>();
  const omissions = selection.omissions();
  const onOmission = (omission: Omission): unknown => omissions.push(omission);
  const pageTo = (next: string | null): GrepPage => ({
    files: [...found.values()] as GrepPage["files"],
    omissions,
    next,
  });
  let [count, size] = [0, 0];
  for await (const { files, rows } of collect(selection, {
    submatches,
    pool,
    firstRow: first.row,
    signal,
    onOmission,
  })) {
    for (const [i, row] of rows.entries()) {
      for (const line of files[i].lines) {
        const given = (found.get(row)?.lines.length ?? 0) + (row === first.row ? first.given : 0);
        if (given >= maxCount) break;
        if (row === first.row && line.line < first.line) continue;
        if (count++ === limit || size > PAGE_BYTES) return pageTo(cursorOf(paths, { row, line: line.line, given }));
        if (!found.has(row)) found.set(row, { ...files[i], lines: [] });
        found.get(row)?.lines.push(line);
        size += Buffer.byteLength(line.text);
      }
    }
  }
  return pageTo(null);
}

export function prepareGrepPage(options: Asked<GrepPageOptions & ScopeOptions, readonly string[]>): Prepared<GrepPage> {
  const pattern = { ...patternOf("", options), sources: options.q };
  return {
    filter: () => repositoriesForGrep([options.below ?? ""], pattern),
    run: (corpus, { pool }) => grepPage(corpus, pattern, options, pool),
  };
}
