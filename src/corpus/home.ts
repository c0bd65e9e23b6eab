// What lies in DOWSE_HOME:
//
//   indexes/NAME/   an index. The work trees of one git repository share one; any other tree has its own.
//   outlines/NAME/  the definitions of that index's files
//   trees/NAME      an empty file for each indexed tree, touched when it is used
//   repositories.yaml   the user's list of named repositories
//   repositories/       their `catalog.json`, their bare `clones/NAME`, and their index, `named/`, with `outlines/named/`;
//                       also `sources.json`, and the locks `catalog.lock`, `listing/NAME` and `syncing/NAME`
//   listings/           the pages of each owner's last listing on its code host, for conditional requests
//   workshops/          a clone and a staging index of each repository that this machine syncs to a cluster
//   journals/NAME/      what a work tree's rewrites changed, for undoing them
//   access.yaml         the user's rules on who may read what through the server
//   access/             the hashes of tokens and sessions, and which repository each name in the rules means
//   run/            see `runDirectoryOf`
//
// A NAME is a hash of a path, or of a repository's id.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathInside } from "../base/platform.ts";
import { realPath } from "../sources/entries.ts";
import { findWorkTree } from "../sources/work-tree.ts";
import { DiskDirectory } from "../store/files/directory.ts";
import { pathToBytes } from "../text/paths.ts";

const nameOf = (path: string): string => createHash("sha256").update(pathToBytes(path)).digest("hex").slice(0, 20);

export class Home {
  readonly path: string;
  readonly repositories: DiskDirectory;
  readonly namedIndex: DiskDirectory;
  readonly listings: string;
  readonly catalogLock: string;
  /** A clone's lock has the clone's name. */
  readonly cloneLocks: string;

  constructor(path: string) {
    this.path = path;
    this.repositories = new DiskDirectory(join(path, "repositories"));
    this.namedIndex = new DiskDirectory(join(path, "repositories", "named"));
    this.listings = join(path, "listings");
    this.catalogLock = join(path, "repositories", "catalog.lock");
    this.cloneLocks = join(path, "repositories", "syncing");
  }

  /** Where the tree at a real path is or would be indexed. */
  indexOf(root: string): DiskDirectory {
    const workTree = findWorkTree(root);
    return new DiskDirectory(join(this.path, "indexes", nameOf(workTree?.root === root ? workTree.commonDir : root)));
  }

  outlinesOf(index: DiskDirectory): DiskDirectory {
    return new DiskDirectory(join(this.path, "outlines", basename(index.path)));
  }

  journalsOf(root: string): DiskDirectory {
    return new DiskDirectory(join(this.path, "journals", nameOf(root)));
  }

  cloneOf(id: string): string {
    return join(this.path, "repositories", "clones", nameOf(id));
  }

  listingLockOf(key: string): string {
    return join(this.path, "repositories", "listing", nameOf(key));
  }

  stagingOf(cluster: string): string {
    return join(this.path, "workshops", cluster);
  }

  indexes(): DiskDirectory[] {
    const folder = join(this.path, "indexes");
    const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
    // DOWSE_HOME may be a directory that holds other things too, and those must never be taken for outdated indexes.
    const own = entries.filter((entry) => entry.isDirectory() && /^[0-9a-f]{20}$/.test(entry.name));
    return own.map(({ name }) => new DiskDirectory(join(folder, name)));
  }

  /** Whether it lies in a tree, and not in a hidden directory of it. */
  isListedIn(root: string): boolean {
    const path = pathInside(root, existsSync(this.path) ? realPath(this.path) : this.path);
    return path !== undefined && !`/${path}`.includes("/.");
  }

  isIndexed(root: string): boolean {
    return existsSync(this.#markOf(root));
  }

  /** In milliseconds since 1970. Undefined if the tree is not indexed. */
  lastUsed(root: string): number | undefined {
    return statSync(this.#markOf(root), { throwIfNoEntry: false })?.mtimeMs;
  }

  markUsed(root: string): void {
    mkdirSync(join(this.path, "trees"), { recursive: true, mode: 0o700 });
    writeFileSync(this.#markOf(root), "", { mode: 0o600 });
  }

  unmark(root: string): void {
    rmSync(this.#markOf(root), { force: true });
  }

  #markOf(root: string): string {
    return join(this.path, "trees", nameOf(root));
  }
}
