// Files and directories, from stored text alone. A path is only ever looked up among the rows, never on disk.

import { DowseError } from "../../base/errors.ts";
import { type BranchOptions, fullNameOf, HEAD } from "../../corpus/branches.ts";
import { eachLine, spanningLines, wholeTexts } from "../../corpus/line-sets.ts";
import { OutlineLookup } from "../../corpus/outlines.ts";
import { omissionsOf, shownCommit } from "../../corpus/rows.ts";
import { includes } from "../../corpus/scopes.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import { languageOf } from "../../model/languages.ts";
import { MAX_REPLY_BYTES } from "../../model/limits.ts";
import type { Ref, Repository } from "../../model/repositories.ts";
import { FileKind } from "../../model/store.ts";
import { dialectOf } from "../../syntax/dialects.ts";
import { rangeOfPath } from "../../text/paths.ts";

/** Lines are given up to this much at a time, and the first whatever its length. */
const LINES_BYTES = 2 << 20;
const KINDS = Object.keys(FileKind) as (keyof typeof FileKind)[];

export interface Address extends BranchOptions, CallOptions {
  /** Without it, `path` is as answers show it. */
  readonly repo?: string;
  readonly path?: string;
  /** A branch, a tag or the commit of one. Default: the default branch. */
  readonly ref?: string;
}

export interface ReadOptions extends BranchOptions, Pick<CallOptions, "signal"> {
  /** From 1, both included. Default: the first line and the last. */
  readonly from?: number;
  readonly to?: number;
  /** @internal */
  readonly maxBytes?: number;
}

/** Some lines of a file. */
export interface FileLines {
  /** The number of the first of `lines`. */
  readonly from: number;
  /** Without line ends or byte order mark. */
  readonly lines: readonly string[];
  /** Of the whole file. */
  readonly lineCount: number;
}

/** A path in a repository at one of its refs. */
interface Revision {
  readonly repository: Repository;
  readonly path: string;
  /** None where there are no branches, or several are chosen. */
  readonly ref: Ref | undefined;
  holds(row: number): boolean;
}

export interface LocatedFile extends Revision {
  readonly row: number;
  /** The rows of its path in all refs. */
  readonly versions: readonly number[];
}

const notIndexed = ({ repo, path }: Address): DowseError =>
  repo === undefined
    ? new DowseError("not-found", `${path} is not an indexed file`, {
        remedy: { command: "`dowse files` lists those that are", program: "search for its name" },
      })
    : new DowseError("not-found", `${repo} has no indexed file ${path}; search for its name`);

function repositoryAt({ repositories, showsNames }: Corpus, address: Address): [Repository, path: string] {
  const { repo, path = "" } = address;
  if (repo !== undefined) {
    const repository = repositories.find(({ name }) => name === repo);
    if (repository) return [repository, path];
    throw new DowseError("not-found", `no repository is named ${repo}; see the list of repositories`);
  }
  const owner = showsNames && repositories.findLast(({ name }) => `${path}/`.startsWith(`${name}/`));
  if (owner) return [owner, path.slice(owner.name.length + 1)];
  if (repositories.length === 1) return [repositories[0], path];
  throw notIndexed(address);
}

function revisionOf(corpus: Corpus, address: Address): Revision {
  const [repository, path] = repositoryAt(corpus, address);
  const { name, refs } = repository;
  const wanted = address.ref === HEAD ? undefined : address.ref;
  const ref = wanted
    ? (refs.find(({ name }) => name === wanted) ??
      refs.find((one) => one.commit === wanted || [wanted, `refs/${wanted}`].includes(fullNameOf(one))))
    : address.branches?.length
      ? undefined
      : refs[0];
  if (wanted && !ref)
    throw new DowseError("not-found", `${name} has no indexed branch or tag ${wanted}; try its default branch`);
  const holds = (row: number): boolean => includes(corpus.everyRef, row) && (!ref || corpus.refsOf(row).includes(ref));
  return { repository, path, ref, holds };
}

export function locateFile(corpus: Corpus, address: Address): LocatedFile {
  const revision = revisionOf(corpus, address);
  const { paths } = corpus.snapshot.rows;
  const whole = revision.repository.lead + corpus.prefix + revision.path;
  const versions: number[] = [];
  for (let row = rangeOfPath(paths, whole).start; paths[row] === whole; row++) versions.push(row);
  const row = versions.find(revision.holds);
  if (row === undefined) throw notIndexed(address);
  return { ...revision, row, versions };
}

/** Stops before the line that would take them past `maxBytes`, unless that is the first. */
async function linesOfRow({ snapshot }: Corpus, row: number, options: ReadOptions): Promise<FileLines> {
  const { from = 1, to = Number.MAX_SAFE_INTEGER, maxBytes = LINES_BYTES, signal } = options;
  if (!Number.isInteger(from) || !Number.isInteger(to) || from < 1 || to < from)
    throw new DowseError("bad-argument", "from and to must be line numbers, counted from 1, and from not past to");
  const lineCount = snapshot.rows.lineCount(row);
  const lines: string[] = [];
  let size = 0;
  for await (const batch of snapshot.read(spanningLines([[row, from, Math.min(to, lineCount) + 1]]), { signal })) {
    eachLine(batch, (_row, _line, bytes) => {
      size += bytes.length + 1;
      if (size <= maxBytes || lines.length === 0) lines.push(bytes.toString());
    });
    if (size > maxBytes) break;
  }
  return { from, lines, lineCount };
}

export function readLines(corpus: Corpus, asked: Address & ReadOptions): Promise<FileLines> {
  const { row } = locateFile(corpus, asked);
  const kind = corpus.snapshot.rows.kinds[row];
  if (kind === FileKind.binary) throw new DowseError("bad-argument", `${asked.path} is binary, and has no lines`);
  if (kind === FileKind.omitted) throw new DowseError("not-found", `${asked.path} could not be read`);
  return linesOfRow(corpus, row, asked);
}

/** All that a file defines. It is an omission if it could not be read or parsed. */
export async function outlineOf(corpus: Corpus, address: Address) {
  const { row, path } = locateFile(corpus, address);
  const [outlines, scope] = [new OutlineLookup(corpus, address.signal), { start: row, end: row + 1 }];
  const definitions = await outlines.definitionsOfFile(row);
  if (dialectOf(path) === undefined)
    address.onNotice?.(`definitions are not looked for in ${languageOf(path) ?? "such files"}`);
  const shown = corpus.snapshot.rows.paths[row].slice(corpus.prefix.length);
  const unread = omissionsOf({ ...corpus, scope }).filter((omission) => omission.path === shown);
  return { definitions, omissions: [...unread, ...(await outlines.faults(scope)).omissions] };
}

/** A file's first lines, and all that is known of it. */
export async function readFile(corpus: Corpus, address: Address) {
  const { row, path, versions, repository, ref } = locateFile(corpus, address);
  const { rows } = corpus.snapshot;
  const commit = corpus.lastCommitOf(row);
  const holders = new Set(versions.flatMap((version) => corpus.refsOf(version)));
  return {
    repo: repository.name,
    path,
    language: languageOf(path),
    kind: KINDS[rows.kinds[row]],
    size: rows.size(row),
    ...(ref && { ref }),
    refs: repository.refs.filter((other) => holders.has(other)),
    ...(ref && commit && { url: repository.linkTo(ref.commit, path) }),
    ...(commit?.id ? { lastCommit: shownCommit(commit) } : {}),
    outline: await new OutlineLookup(corpus, address.signal).definitionsOfFile(row),
    ...(await linesOfRow(corpus, row, { signal: address.signal })),
  };
}

/** A file's stored text. */
export async function readText(corpus: Corpus, address: Address): Promise<Buffer> {
  const { row, path } = locateFile(corpus, address);
  const { rows } = corpus.snapshot;
  if (rows.kinds[row] !== FileKind.text)
    throw new DowseError("not-found", `the whole of ${path} is not stored, as it is binary or could not be read`);
  if (rows.size(row) > MAX_REPLY_BYTES)
    throw new DowseError("too-large", `${path} has over ${MAX_REPLY_BYTES >> 20} MiB; ask for ranges of its lines`);
  return (await wholeTexts(corpus.snapshot, [row], address.signal)).get(row) as Buffer;
}

/** Directories first, then by name. */
export function readDirectory(corpus: Corpus, address: Address) {
  const { repository, path, holds } = revisionOf(corpus, address);
  const { paths } = corpus.snapshot.rows;
  const lead = repository.lead + corpus.prefix + (path ? `${path}/` : "");
  const { start, end } = rangeOfPath(paths, lead.slice(0, -1));
  const entries: { name: string; kind: "directory" | "file" }[] = [];
  for (let row = start; row < end; row++) {
    if (!paths[row].startsWith(lead) || !holds(row)) continue;
    const [name, below] = paths[row].slice(lead.length).split("/", 2);
    entries.push({ name, kind: below === undefined ? "file" : "directory" });
    row = rangeOfPath(paths, lead + name).end - 1;
  }
  if (entries.length === 0 && path)
    throw new DowseError("not-found", `${repository.name} has no indexed directory ${path}; start at its root`);
  return { entries: entries.sort((a, b) => Number(a.kind === "file") - Number(b.kind === "file")) };
}
