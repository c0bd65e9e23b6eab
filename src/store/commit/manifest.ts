// The manifest names the files of an index that are live. It is a container (files/container.ts) with these facts only.
// All other files never change, so replacing it is the one step that commits.

import { mayBeHeld } from "../../base/platform.ts";
import { Container, writeContainer } from "../files/container.ts";
import { type Directory, LOCK_FILE } from "../files/directory.ts";
import { closeFile, damaged, type StoredFile } from "../files/stored-file.ts";
import { Segment } from "../segment/segment.ts";

export interface Manifest {
  readonly segments: readonly string[];
  readonly repositories: readonly StoredRepository[];
}

export interface StoredRepository {
  /** For a directory tree, its real path. */
  readonly key: string;
  /** The file of its row table, which has a new name for each commit. */
  readonly rows: string;
  /** In milliseconds since 1970. */
  readonly committedAt: number;
}

const MANIFEST = "manifest";
const NEXT_MANIFEST = "manifest.next";
const EMPTY: Manifest = { segments: [], repositories: [] };

export const filesOf = ({ segments, repositories }: Manifest): string[] => [
  ...segments,
  ...repositories.map(({ rows }) => rows),
];

function closing<T>(file: StoredFile, read: (file: StoredFile) => T): T {
  try {
    return read(file);
  } finally {
    closeFile(file);
  }
}

/** Opens a file that a manifest names. */
function openListed(directory: Directory, name: string): StoredFile {
  const file = directory.open(name);
  if (!file) throw damaged(`${directory.path}/${name}`, "is missing");
  return file;
}

export function readListed<T>(directory: Directory, name: string, read: (file: StoredFile) => T): T {
  return closing(openListed(directory, name), read);
}

export function releaseAll(segments: readonly Segment[]): void {
  for (const segment of segments) segment.release();
}

function openSegment(directory: Directory, name: string): Segment {
  const file = openListed(directory, name);
  try {
    return new Segment(name, file);
  } catch (error) {
    closeFile(file);
    throw error;
  }
}

/** Holds all of the named segments or none, and shares those that are `open` already. */
export function openSegments(directory: Directory, names: readonly string[], open: readonly Segment[]): Segment[] {
  const segments: Segment[] = [];
  try {
    for (const name of names) {
      segments.push(open.find((segment) => segment.name === name)?.hold() ?? openSegment(directory, name));
    }
    return segments;
  } catch (error) {
    releaseAll(segments);
    throw error;
  }
}

export function readManifest(directory: Directory): Manifest {
  const file = directory.open(MANIFEST);
  const manifest = file ? closing(file, () => new Container<Manifest | null>(file).facts) : EMPTY;
  if (manifest?.segments && manifest.repositories) return manifest;
  throw damaged(`${directory.path}/${MANIFEST}`, "is another file of an index");
}

/** Reads what the manifest names, without the lock. If a writer removes a file meanwhile, it starts over. */
export function readCommitted<T>(directory: Directory, read: (manifest: Manifest) => T): T {
  for (let manifest = readManifest(directory); ; ) {
    try {
      return read(manifest);
    } catch (error) {
      const latest = readManifest(directory);
      if (filesOf(latest).join() === filesOf(manifest).join()) throw error;
      manifest = latest;
    }
  }
}

/** A crash at any step leaves `previous` or `next`, whole. Needs the lock. */
export async function replaceManifest(directory: Directory, previous: Manifest, next: Manifest): Promise<void> {
  const synced = new Set(filesOf(previous));
  const added = filesOf(next).filter((name) => !synced.has(name));
  writeContainer(directory.create(NEXT_MANIFEST), next);
  await Promise.all([...added, NEXT_MANIFEST].map((name) => directory.syncFile(name)));
  // A manifest must not reach the disk before the names that it lists.
  await directory.syncDirectory();
  await directory.rename(NEXT_MANIFEST, MANIFEST);
  await directory.syncDirectory();
}

/** Leaves an empty index. Needs the lock. */
export function removeManifest(directory: Directory): Promise<void> {
  return directory.remove(MANIFEST);
}

/** Removes what was replaced, and what a failed or killed writer left. Needs the lock. */
export async function removeUnlisted(directory: Directory): Promise<void> {
  const live = new Set([MANIFEST, LOCK_FILE, ...filesOf(readManifest(directory))]);
  const unlisted = (await directory.list()).filter((name) => !live.has(name));
  // The manifest that was read may not be durable yet, and the one before it needs its files until then.
  if (unlisted.length > 0) await directory.syncDirectory();
  for (const name of unlisted) {
    await directory.remove(name).catch((error) => {
      // It goes with its last reader, or at a later commit.
      if (!mayBeHeld(error)) throw error;
    });
  }
}
