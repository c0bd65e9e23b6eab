// What version control systems keep for themselves. It holds credentials and old secrets, and an edit can corrupt it.

import { basename, dirname } from "node:path";
import { DowseError } from "../base/errors.ts";
import { rangeOfPath } from "../text/paths.ts";
import { type DirectoryEntry, RuleFiles, splitPath } from "./entries.ts";
import { gitDirOf } from "./work-tree.ts";

/** In any case, which many file systems fold. Fossil's two are files, and so is the `.git` of a linked work tree. */
const NAMES = String.raw`\.(?:git|hg|svn|bzr|jj|sl|pijul|fslckout)|_(?:darcs|svn|MTN|FOSSIL_)`;
const NAME = new RegExp(`^(?:${NAMES})$`, "i");
const IN_PATH = new RegExp(`(?:^|/)(?:${NAMES})(?=/|$)`, "i");

/** A directory whose name does not give it away is known by an entry, its `marker`, and by what else it holds. */
interface Layout {
  readonly marker: string;
  readonly fits: (name: string, holds: (entry: string) => boolean) => boolean;
}

const LAYOUTS: readonly Layout[] = [
  // A bare repository, or a separate git directory. A list of files lacks its empty directories, hence two of three.
  { marker: "HEAD", fits: (_, holds) => ["objects", "refs", "config"].filter(holds).length >= 2 },
  // A Subversion server's repository.
  { marker: "format", fits: (_, holds) => ["db/current", "db/fs-type", "conf"].every(holds) },
  ...["Root", "Entries", "Repository"].map((marker) => ({ marker, fits: (name: string) => /^cvs$/i.test(name) })),
];
const BY_MARKER = new Map(LAYOUTS.map((layout) => [layout.marker, layout]));
const HAS_MARKER = new RegExp(`(?:^|/)(?:${[...BY_MARKER.keys()].join("|")})$`);

const files = new RuleFiles();

/** Whether an entry of this name belongs to a version control system, whatever it holds. */
export const isVcsName = (name: string): boolean => (name[0] === "." || name[0] === "_") && NAME.test(name);

/** Whether a directory holds what a version control system's does. Its entries, if they are at hand, spare looking. */
export function hasVcsLayout(dir: string, entries?: readonly DirectoryEntry[]): boolean {
  const holds = (entry: string): boolean => files.stat(`${dir}/${entry}`) !== undefined;
  const isAt = (marker: string): boolean => files.stat(`${dir}/${marker}`)?.isFile() ?? false;
  const fits = (layout: Layout | undefined): boolean =>
    layout !== undefined && isAt(layout.marker) && layout.fits(basename(dir), holds);
  return entries ? entries.some(({ name }) => fits(BY_MARKER.get(name))) : LAYOUTS.some(fits);
}

/** The version control system's own file or directory that a real path is or lies in, if there is one. */
export function vcsDirectoryAround(real: string): string | undefined {
  for (let path = real; path !== dirname(path); path = dirname(path)) {
    if (isVcsName(basename(path)) || hasVcsLayout(path)) return path;
    // People keep linked work trees inside their bare repository.
    if (gitDirOf(path, files)) return undefined;
  }
  return undefined;
}

export const IS_VCS_DATA = "belongs to a version control system, and is never indexed or rewritten";

/** Throws if a real path, which was `typed` so, is a version control system's own. */
export function refuseVcsPath(real: string, typed = real): void {
  if (!vcsDirectoryAround(real)) return;
  const remedy = { command: "name a path in a work tree, or read it with `dowse grep`", program: "use a work tree" };
  throw new DowseError("bad-argument", `${typed} ${IS_VCS_DATA}`, { remedy });
}

/** The same judgement from sorted paths alone: the ranges of them that belong to a version control system. */
export function vcsRangesOf(paths: readonly string[]): { start: number; end: number }[] {
  const ranges: { start: number; end: number }[] = [];
  for (let row = 0; row < paths.length; row++) {
    const top = vcsTopOf(paths, paths[row]);
    if (top === undefined) continue;
    ranges.push(rangeOfPath(paths, top));
    row = ranges[ranges.length - 1].end - 1;
  }
  return ranges;
}

function vcsTopOf(paths: readonly string[], path: string): string | undefined {
  const named = IN_PATH.exec(path);
  if (named) return path.slice(0, named.index + named[0].length);
  if (!HAS_MARKER.test(path)) return undefined;
  const [dir, marker] = splitPath(path);
  const holds = (entry: string): boolean => {
    const { start, end } = rangeOfPath(paths, dir ? `${dir}/${entry}` : entry);
    return start < end;
  };
  return BY_MARKER.get(marker)?.fits(splitPath(dir)[1], holds) ? dir : undefined;
}
