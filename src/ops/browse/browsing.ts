// Files and directories, from stored text alone.

import { DowseError } from "../../base/errors.ts";
import { wholeTexts } from "../../corpus/file-lines.ts";
import { OutlineLookup } from "../../corpus/outlines.ts";
import { shownCommit } from "../../corpus/rows.ts";
import type { Corpus } from "../../model/corpus.ts";
import { languageOf } from "../../model/languages.ts";
import { FileKind } from "../../model/store.ts";
import { rangeOfPath } from "../../text/paths.ts";
import { type Address, locateFile, revisionOf } from "./addresses.ts";
import { linesOfRow } from "./read.ts";

/** Lines are given up to this much at a time, and the first whatever its length. */
const LINES_BYTES = 2 << 20;
const KINDS = Object.keys(FileKind) as (keyof typeof FileKind)[];

interface Range {
  readonly from?: number;
  readonly to?: number;
}

export const readLines = (corpus: Corpus, address: Address & Range, signal: AbortSignal) =>
  linesOfRow(corpus, locateFile(corpus, address).row, { from: address.from, to: address.to, signal }, LINES_BYTES);

/** A file's first lines, and all that is known of it. */
export async function readFile(corpus: Corpus, address: Address, signal: AbortSignal) {
  const { row, path, versions, repository, ref } = locateFile(corpus, address);
  const { rows } = corpus.snapshot;
  const commit = corpus.lastCommitOf(row);
  const holders = new Set(versions.flatMap((version) => corpus.refsOf(version)));
  return {
    repo: address.repo,
    path,
    language: languageOf(path),
    kind: KINDS[rows.kinds[row]],
    size: rows.size(row),
    ref,
    refs: repository.refs.filter((other) => holders.has(other)),
    url: ref && commit && repository.linkTo(ref.commit, path),
    lastCommit: commit?.id ? shownCommit(commit) : undefined,
    outline: await new OutlineLookup(corpus, signal).of(row),
    ...(await linesOfRow(corpus, row, { signal }, LINES_BYTES)),
  };
}

/** A file's stored text, if it has at most `maxBytes`. */
export async function readText(corpus: Corpus, address: Address, maxBytes: number, signal: AbortSignal) {
  const { row, path } = locateFile(corpus, address);
  const { rows } = corpus.snapshot;
  if (rows.kinds[row] !== FileKind.text)
    throw new DowseError("not-found", `the whole of ${path} is not stored, as it is binary or could not be read`);
  if (rows.size(row) > maxBytes)
    throw new DowseError("too-large", `${path} has over ${maxBytes >> 20} MiB; ask for ranges of its lines`);
  return (await wholeTexts(corpus.snapshot, [row], signal)).get(row) as Buffer;
}

export function readDirectory(corpus: Corpus, address: Address) {
  const { repository, holds } = revisionOf(corpus, address);
  const { paths } = corpus.snapshot.rows;
  const lead = repository.lead + corpus.prefix + (address.path ? `${address.path}/` : "");
  const { start, end } = rangeOfPath(paths, lead.slice(0, -1));
  const entries: { name: string; kind: "directory" | "file" }[] = [];
  for (let row = start; row < end; row++) {
    if (!paths[row].startsWith(lead) || !holds(row)) continue;
    const [name, below] = paths[row].slice(lead.length).split("/", 2);
    entries.push({ name, kind: below === undefined ? "file" : "directory" });
    row = rangeOfPath(paths, lead + name).end - 1;
  }
  if (entries.length === 0 && address.path)
    throw new DowseError("not-found", `${address.repo} has no indexed directory ${address.path}; start at its root`);
  return { entries: entries.sort((a, b) => Number(a.kind === "file") - Number(b.kind === "file")) };
}
