import { type BigIntStats, statSync } from "node:fs";
import { reasonOf } from "../base/errors.ts";
import { comparePaths, nativePath } from "../text/paths.ts";
import { type DirectoryEntry, type EntryKind, readEntries, splitPath, statsAt } from "./entries.ts";
import type { OnProblem, WalkOptions } from "./options.ts";
import type { DirectoryRules } from "./rules/directory-rules.ts";

/** A directory that a walk has entered. */
interface Visit {
  readonly rules: DirectoryRules;
  readonly parent: Visit | undefined;
  /** Its path from where the walk started, with a final slash unless it is empty. */
  readonly prefix: string;
  readonly depth: number;
}

function visitBelow(parent: Visit, name: string, entries?: readonly DirectoryEntry[]): Visit {
  const rules = parent.rules.enter(name, entries);
  return { rules, parent, prefix: `${parent.prefix}${name}/`, depth: parent.depth + 1 };
}

const pathIn = ({ rules }: Visit, name: string): string => `${rules.location.absolute}/${name}`;
const statOf = (path: string): BigIntStats => statSync(nativePath(path), { bigint: true });

function followLink(visit: Visit, name: string): EntryKind {
  const target = statOf(pathIn(visit, name));
  for (let above = target.isDirectory() ? visit : undefined; above; above = above.parent) {
    const { absolute, shown } = above.rules.location;
    const { dev, ino } = statOf(absolute);
    if (dev === target.dev && ino === target.ino)
      throw new Error(`file system loop: it leads back to ${shown || "./"}`);
  }
  return target;
}

/** A walk within the limits of depth, size, links and file systems. It reads directories, or judges paths that are known. */
export class Traversal {
  readonly #start: Visit;
  readonly #options: WalkOptions;
  readonly #onProblem: OnProblem;
  readonly #device: bigint | undefined;
  /** By known path. Undefined for a directory that it does not enter. */
  readonly #visits = new Map<string, Visit | undefined>();

  /** It starts with these rules, at the directory whose known path is `top`. */
  constructor(top: string, rules: DirectoryRules, options: WalkOptions, onProblem: OnProblem) {
    this.#start = { rules, parent: undefined, prefix: "", depth: 0 };
    this.#options = options;
    this.#onProblem = onProblem;
    this.#visits.set(top, this.#start);
    if (options.oneFileSystem) this.#device = statOf(rules.location.absolute).dev;
  }

  /** The files that are searched among these entries of a directory, and below them. */
  *files(entries: readonly DirectoryEntry[], start = this.#start): Generator<string> {
    const { follow, maxFilesize } = this.#options;
    const stack = [{ visit: start, entries, next: 0 }];
    while (stack.length > 0) {
      const top = stack[stack.length - 1];
      if (top.next === top.entries.length) {
        stack.pop();
        continue;
      }
      const { visit } = top;
      const entry = top.entries[top.next++];
      const { name } = entry;
      try {
        const kind = follow && entry.isSymbolicLink() ? followLink(visit, name) : entry;
        if (kind.isFile() && visit.rules.admits(name, false)) {
          if (maxFilesize === undefined || statOf(pathIn(visit, name)).size <= maxFilesize) yield visit.prefix + name;
        } else if (kind.isDirectory() && this.#enters(visit, name)) {
          const below = readEntries(pathIn(visit, name));
          stack.push({ visit: visitBelow(visit, name, below), entries: below, next: 0 });
        }
      } catch (error) {
        this.#report(visit, name, error);
      }
    }
  }

  /** The same for entries of known directories. */
  *filesAmong(paths: readonly string[]): Generator<string> {
    for (const path of paths.toSorted(comparePaths)) {
      const [dir, name] = splitPath(path);
      const visit = this.#visitTo(dir);
      if (!visit) continue;
      try {
        const stats = statsAt(pathIn(visit, name));
        if (stats) yield* this.files([Object.assign(stats, { name })], visit);
      } catch (error) {
        this.#report(visit, name, error);
      }
    }
  }

  /** Whether it would take the file at a known path, whatever its size. */
  admits(path: string): boolean {
    const [dir, name] = splitPath(path);
    return this.#visitTo(dir)?.rules.admits(name, false) ?? false;
  }

  /** Whether a rule selects the entry at a known path, as a file or as a directory. */
  selects(path: string): boolean {
    const [dir, name] = splitPath(path);
    const rules = this.#visitTo(dir)?.rules;
    return rules?.judge(name, false) === "include" || rules?.judge(name, true) === "include";
  }

  #visitTo(dir: string): Visit | undefined {
    if (dir === "" || this.#visits.has(dir)) return this.#visits.get(dir);
    const [above, name] = splitPath(dir);
    const parent = this.#visitTo(above);
    this.#visits.set(dir, undefined);
    try {
      if (parent && this.#enters(parent, name)) this.#visits.set(dir, visitBelow(parent, name));
    } catch (error) {
      this.#report(parent as Visit, name, error);
    }
    return this.#visits.get(dir);
  }

  #enters(visit: Visit, name: string): boolean {
    if (visit.depth + 1 >= (this.#options.maxDepth ?? Infinity) || !visit.rules.admits(name, true)) return false;
    return this.#device === undefined || statOf(pathIn(visit, name)).dev === this.#device;
  }

  #report({ rules }: Visit, name: string, error: unknown): void {
    this.#onProblem({ kind: "entry", path: rules.location.shown + name, reason: reasonOf(error) });
  }
}
