import { type BigIntStats, statSync } from "node:fs";
import { reasonOf } from "../base/errors.ts";
import { nativePath } from "../text/paths.ts";
import { type DirectoryEntry, type EntryKind, readEntries } from "./entries.ts";
import type { OnProblem, WalkOptions } from "./options.ts";
import { type DirectoryLocation, type DirectoryRules, locationBelow } from "./rules/directory-rules.ts";

/** A directory that a walk has entered. */
export interface Visit {
  readonly rules: DirectoryRules;
  readonly parent: Visit | undefined;
  /** Its path from where the walk started, with a final slash unless it is empty. */
  readonly prefix: string;
  readonly depth: number;
}

const statOf = (path: string): BigIntStats => statSync(nativePath(path), { bigint: true });

/** Walks directories within the limits of depth, size, links and file systems. */
export class Traversal {
  readonly #options: WalkOptions;
  readonly #onProblem: OnProblem;
  readonly #device: bigint | undefined;

  constructor(start: DirectoryLocation, options: WalkOptions, onProblem: OnProblem) {
    this.#options = options;
    this.#onProblem = onProblem;
    if (options.oneFileSystem) this.#device = statOf(start.absolute).dev;
  }

  /** The files that are searched among these entries of a directory, and below them. */
  *files(start: Visit, entries: readonly DirectoryEntry[]): Generator<string> {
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
        const kind = this.#options.follow && entry.isSymbolicLink() ? this.#follow(visit, name) : entry;
        if (kind.isFile()) {
          if (visit.rules.admits(name, false) && this.#isSmallEnough(visit, name)) yield visit.prefix + name;
        } else if (kind.isDirectory() && this.enters(visit, name)) {
          const below = readEntries(locationBelow(visit.rules.location, name).absolute);
          stack.push({ visit: visitBelow(visit, name, below), entries: below, next: 0 });
        }
      } catch (error) {
        this.report(visit, name, error);
      }
    }
  }

  /** Whether the walk reads this subdirectory. */
  enters({ rules, depth }: Visit, name: string): boolean {
    if (depth + 1 >= (this.#options.maxDepth ?? Infinity) || !rules.admits(name, true)) return false;
    return this.#device === undefined || statOf(`${rules.location.absolute}/${name}`).dev === this.#device;
  }

  report({ rules }: Visit, name: string, error: unknown): void {
    this.#onProblem({ kind: "entry", path: rules.location.shown + name, reason: reasonOf(error) });
  }

  #follow(visit: Visit, name: string): EntryKind {
    const target = statOf(`${visit.rules.location.absolute}/${name}`);
    for (let above = target.isDirectory() ? visit : undefined; above; above = above.parent) {
      const { absolute, shown } = above.rules.location;
      const { dev, ino } = statOf(absolute);
      if (dev === target.dev && ino === target.ino) {
        throw new Error(`file system loop: it leads back to ${shown || "./"}`);
      }
    }
    return target;
  }

  #isSmallEnough({ rules }: Visit, name: string): boolean {
    const { maxFilesize } = this.#options;
    return maxFilesize === undefined || statOf(`${rules.location.absolute}/${name}`).size <= maxFilesize;
  }
}

export function firstVisit(rules: DirectoryRules): Visit {
  return { rules, parent: undefined, prefix: "", depth: 0 };
}

export function visitBelow(parent: Visit, name: string, entries?: readonly DirectoryEntry[]): Visit {
  const rules = parent.rules.enter(name, entries);
  return { rules, parent, prefix: `${parent.prefix}${name}/`, depth: parent.depth + 1 };
}
