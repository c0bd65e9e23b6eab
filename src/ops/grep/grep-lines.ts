import { isAscii } from "node:buffer";
import { DowseError } from "../../base/errors.ts";
import { newJobId } from "../../base/pool/job.ts";
import type { Pool } from "../../base/pool/pool.ts";
import { branchesNeedAll, isUnsynced, onBranches } from "../../corpus/branches.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Pattern } from "../../model/pattern.ts";
import { FileKind, type Passages } from "../../model/store.ts";
import { compileMatcher } from "../../regex/matcher.ts";
import type { OnProblem } from "../../sources/options.ts";
import type { Selection } from "../../sources/selection.ts";
import { FileSelector } from "../../sources/walk.ts";
import { collectLines, endOfText, type GrepFile, type GrepLine } from "./collect.ts";
import { batchesOf, placeFor } from "./files.ts";
import { IndexedDirectory, keepRows } from "./indexed.ts";
import { NamedFiles } from "./named.ts";
import { type GrepOptions, patternOf, walkOptionsOf } from "./options.ts";
import { Submatches } from "./submatches.ts";

const AS_LISTED: Selection = { admits: undefined, remainder: [] };

/** The files below `dir` that match a regex, in path order and many at a time. With a corpus, only what it lacks is read from disk. */
export async function* grepBatches(
  source: string,
  options: GrepOptions,
  dir: string,
  corpus: Corpus | undefined,
  pool: Pool,
): AsyncGenerator<GrepFile[], void> {
  const { signal, onOmission } = options;
  signal?.throwIfAborted();
  const pattern = patternOf(source, options);
  const submatches = new Submatches(pattern);
  if (submatches.matcher.needsNul)
    throw new DowseError("bad-regex", "the pattern needs a NUL, which no text file holds");
  const onProblem: OnProblem = ({ kind, path, reason }) => {
    if (kind === "entry") onOmission?.({ path, reason });
  };
  const scan = (paths: Iterable<string>) => scanFiles(pattern, dir, paths, pool, options);
  if (options.branches?.length && (!corpus || isUnsynced(corpus))) throw branchesNeedAll();
  if (!corpus) return yield* scan(new FileSelector(walkOptionsOf(options, dir)).walk("", onProblem));

  const directory = filesOf(corpus, options, dir, onProblem);
  const candidates = await directory.candidates(submatches);
  // The index has text past a NUL, where ripgrep stops.
  const isStored = (row: number): boolean => !corpus.root || corpus.snapshot.rows.kinds[row] === FileKind.text;
  const lines = keepRows(candidates, isStored);
  const withNuls = lines === candidates ? [] : candidates.rows.filter((row) => !isStored(row));
  const onDisk = directory.withRemainder([...directory.omittedRows(), ...withNuls]);
  // The last file of a batch is held back, since the next batch may have more of its lines.
  let files: GrepFile[] = [];
  let lastRow = -1;
  for await (const passages of lines.rows.length > 0
    ? corpus.snapshot.read(lines, { matching: pattern, signal })
    : []) {
    addPassages(files, lastRow, passages, directory);
    lastRow = passages.rows.at(-1) ?? lastRow;
    const held = files.splice(-1);
    for (let i = 0; onDisk.hasBefore() && i < files.length; i++) {
      if (!onDisk.hasBefore(files[i].path)) continue;
      yield files.splice(0, i);
      yield* scan(onDisk.takeBefore(files[0].path));
      i = 0;
    }
    yield files;
    files = held;
  }
  if (files.length > 0 && onDisk.hasBefore(files[0].path)) yield* scan(onDisk.takeBefore(files[0].path));
  if (files.length > 0) yield files;
  if (onDisk.hasBefore()) yield* scan(onDisk.takeBefore());
}

function filesOf(corpus: Corpus, options: GrepOptions, dir: string, onProblem: OnProblem): IndexedDirectory {
  const walk = walkOptionsOf(options, dir);
  if (!corpus.root) {
    const files = new NamedFiles(onBranches(corpus, options), "", { ...walk, branches: options.branches });
    if (options.onOmission) for (const omission of files.omissions()) options.onOmission(omission);
    return files;
  }
  const { listing, prefix } = corpus;
  // A selector reads git's settings, which takes longer than many answers.
  const isWhole = listing.omissions.length === 0 && listing.unlisted.length === 0;
  const isAsListed = isWhole && !options.hidden && !options.globs && !options.types;
  return new IndexedDirectory(
    corpus,
    isAsListed ? AS_LISTED : new FileSelector(walk).select("", listing, prefix, onProblem),
  );
}

async function* scanFiles(
  pattern: Pattern,
  dir: string,
  paths: Iterable<string>,
  pool: Pool,
  { signal, onOmission }: GrepOptions,
): AsyncGenerator<GrepFile[], void> {
  const scan = { id: newJobId(), pattern, dir };
  function* inputs() {
    for (const batch of batchesOf(paths)) yield { scan, paths: batch };
  }
  for await (const { files, omissions } of pool.map(collectLines, inputs(), {
    signal,
    placeOf: () => placeFor(compileMatcher(pattern)),
  })) {
    for (const omission of omissions) onOmission?.(omission);
    yield files;
  }
}

/** Adds matching lines to their files. The batch is decoded once, as single bytes, and only lines beyond ASCII once more. */
function addPassages(
  files: GrepFile[],
  lastRow: number,
  { bytes, bounds, rows, lines }: Passages,
  directory: IndexedDirectory,
): void {
  const whole = bytes.toString("latin1");
  const beyondAscii = /[\x80-\xff]/g;
  let nextBeyond = isAscii(bytes) ? bytes.length : -1;
  for (let first = 0, next = 1; first < rows.length; first = next++) {
    while (next < rows.length && rows[next] === rows[first]) next++;
    // A list that is pushed to would take room for 17.
    const found = new Array<GrepLine>(next - first);
    for (let i = first; i < next; i++) {
      const start = bounds[i];
      const end = endOfText(bytes, start, bounds[i + 1]);
      if (nextBeyond < start) {
        beyondAscii.lastIndex = start;
        nextBeyond = beyondAscii.test(whole) ? beyondAscii.lastIndex - 1 : bytes.length;
      }
      const text = nextBeyond < end ? bytes.toString("utf8", start, end) : whole.slice(start, end);
      found[i - first] = { line: lines[i], text };
    }
    if (rows[first] !== lastRow) files.push(directory.fileAt(rows[first], found));
    else for (const line of found) files[files.length - 1].lines.push(line);
  }
}
