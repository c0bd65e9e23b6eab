// The catalog says what the list's entries turned out to be at the last sync. It is `catalog.json`: `{ version: 1,
// repositories: [RepositoryRecord] }`. The user keeps the list and the index can be rebuilt, but only the catalog remembers a
// repository that its host no longer lists, so it is versioned and written atomically too.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DowseError, errnoOf, reasonOf } from "../../base/errors.ts";
import type { Ref } from "../../model/repositories.ts";
import type { RefChoice } from "../../sources/git/remote-refs.ts";
import { HOST_KINDS, type HostKind, linkTo } from "../../sources/hosts/source.ts";
import { signatureOf } from "../../sources/listing/stamps.ts";
import type { Directory } from "../../store/files/directory.ts";
import type { Member } from "../../store/named/joined-rows.ts";
import { refTestOf } from "../branches.ts";

export const CATALOG = "catalog.json";
const VERSION = 1;

/** A repository as its entry of the list describes it. */
export interface RepositoryDescription {
  /** It stays the same when the repository is renamed. */
  readonly id: string;
  readonly name: string;
  /** The key of its entry. */
  readonly entry: string;
  /** In a folder or on a host: its name there, without the owner, which the entry's globs are matched against. */
  readonly ownName?: string;
  readonly kind: "git" | "directory";
  /** Its git URL, which holds no secret, or its path. */
  readonly location: string;
  readonly web?: { readonly webUrl: string; readonly kind: HostKind };
  readonly isFork?: boolean;
  readonly isArchived?: boolean;
  /** Its host says that anybody may read it. */
  readonly isPublic?: boolean;
  /** On a host: which token a listing needs in order to tell that it is gone. See `SourceListing.token`. */
  readonly listedWith?: string;
  /** Its entry's globs. Answers leave out the other branches and tags, which stay indexed until a fetch succeeds. */
  readonly refGlobs?: RefChoice;
}

export interface RepositoryRecord extends RepositoryDescription {
  /** What its clone held after the last fetch. */
  readonly refs?: readonly Ref[];
  /** Of its last good sync, in milliseconds since 1970. */
  readonly syncedAt?: number;
  /** Why its last sync failed, or why it is unreachable. */
  readonly problem?: string;
  /** The problem is that its host has not confirmed new commits, so it is synced again after the next listing. */
  readonly awaitsListing?: boolean;
  /** Its entry no longer yields it, so it is in no answer. Its clone and its rows stay until it is pruned. */
  readonly isUnreachable?: boolean;
}

export const byId = (catalog: readonly RepositoryRecord[]): Map<string, RepositoryRecord> =>
  new Map(catalog.map((one) => [one.id, one]));

const areTexts = (...values: unknown[]): boolean => values.every((value) => typeof value === "string");

/** Whether each field that is read unchecked elsewhere has the right type. The file has no checksum, and people do edit it. */
function isRecord(value: unknown): boolean {
  const record: RepositoryRecord = Object(value);
  const { id, name, kind, location, web, refs = [], refGlobs, syncedAt = 0, problem = "" } = record;
  return (
    areTexts(id, name, problem, kind === "directory" ? location : (location ?? "")) &&
    (web === undefined || (areTexts(web?.webUrl) && HOST_KINDS.includes(web.kind))) &&
    Array.isArray(refs) &&
    refs.every((ref) => areTexts(ref?.name, ref?.commit)) &&
    [refGlobs?.branches ?? [], refGlobs?.tags ?? []].every((globs) => Array.isArray(globs) && areTexts(...globs)) &&
    typeof syncedAt === "number" &&
    !Number.isNaN(new Date(syncedAt).getTime())
  );
}

/** What a corpus tells of a repository, whatever its rows. */
export function aboutOf(record: RepositoryRecord): Member["about"] {
  const { id, name, isFork = false, isArchived = false, isPublic, web } = record;
  return {
    id,
    name,
    lead: `${name}/`,
    isFork,
    isArchived,
    isPublic,
    url: web?.webUrl,
    linkTo: (commit, path, line) => web && linkTo(web.webUrl, web.kind, commit, path, line),
  };
}

/** Those of its indexed refs that answers show: the default branch, and what its entry still chooses. */
export function shownRefs({ refGlobs }: RepositoryRecord, refs: readonly Ref[]): readonly Ref[] {
  if (!refGlobs || refs.length < 2) return refs;
  const isChosen = { branch: refTestOf(refGlobs.branches ?? []), tag: refTestOf(refGlobs.tags ?? []) };
  return refs.filter((ref, i) => i === 0 || isChosen[ref.kind](ref));
}

/** Why a repository has no rows. */
export const absenceOf = ({ problem }: RepositoryRecord): string =>
  problem ?? "it is not indexed; run `dowse repo sync`";

export function readCatalog({ path }: Directory): RepositoryRecord[] {
  const file = join(path, CATALOG);
  try {
    const { version, repositories } = JSON.parse(readFileSync(file, "utf8"));
    if (version === VERSION && Array.isArray(repositories) && repositories.every(isRecord)) return repositories;
    throw new Error(version > VERSION ? "a later dowse wrote it" : "it is not a catalog");
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return [];
    const remedy = "upgrade dowse, or delete the file and run `dowse repo sync`, which makes it again from the list";
    throw new DowseError("storage", `cannot read ${file}: ${reasonOf(error)}; ${remedy}`, { cause: error });
  }
}

/** Gives the same array until the file changes. */
export function catalogReader(directory: Directory): () => readonly RepositoryRecord[] {
  let last: { readonly stamp: string | number; readonly catalog: readonly RepositoryRecord[] } | undefined;
  return () => {
    const stamp = signatureOf(join(directory.path, CATALOG));
    if (stamp !== last?.stamp) last = { stamp, catalog: readCatalog(directory) };
    return last.catalog;
  };
}

/** Needs the catalog's lock. */
export async function writeCatalog(directory: Directory, repositories: Iterable<RepositoryRecord>): Promise<void> {
  const next = `${CATALOG}.next`;
  const sink = directory.create(next);
  try {
    sink.write(Buffer.from(JSON.stringify({ version: VERSION, repositories: [...repositories] })));
  } finally {
    sink.close();
  }
  await directory.syncFile(next);
  await directory.rename(next, CATALOG);
  await directory.syncDirectory();
}
