// Answers a walk from a listing, which knows what the default walk takes and what it passes over.
import { type Listing, STAMP_WIDTH } from "../model/listing.ts";
import { comparePaths, indexOfPath, rangeOfPath } from "../text/paths.ts";
import { splitPath, statsAt } from "./entries.ts";
import type { DirectoryRules } from "./rules/directory-rules.ts";
import { firstVisit, type Traversal, type Visit, visitBelow } from "./traversal.ts";

export interface Selection {
  /** Whether the walk yields a row below the directory. Undefined when it yields each that is not `skippedByWalk`. */
  readonly admits: ((row: number) => boolean) | undefined;
  /** What else it yields, in order, relative to the directory. */
  readonly remainder: Iterable<string>;
}

/** A walk's visits to listed directories, worked out as they are asked for. */
export class Visits {
  readonly traversal: Traversal;
  readonly #visits = new Map<string, Visit | undefined>();

  /** The walk starts at the listing's directory `top`, with these rules. */
  constructor(top: string, rules: DirectoryRules, traversal: Traversal) {
    this.traversal = traversal;
    this.#visits.set(top, firstVisit(rules));
  }

  /** Undefined if the walk does not enter this directory. */
  to(dir: string): Visit | undefined {
    if (!this.#visits.has(dir)) this.#visits.set(dir, dir === "" ? undefined : this.#enter(...splitPath(dir)));
    return this.#visits.get(dir);
  }

  #enter(dir: string, name: string): Visit | undefined {
    const parent = this.to(dir);
    if (!parent) return undefined;
    try {
      return this.traversal.enters(parent, name) ? visitBelow(parent, name) : undefined;
    } catch (error) {
      this.traversal.report(parent, name, error);
      return undefined;
    }
  }
}

export function rowFilter(listing: Listing, visits: Visits, maxFilesize = Infinity): (row: number) => boolean {
  return (row) => {
    if (listing.skippedByWalk[row] || listing.stamps[row * STAMP_WIDTH] > maxFilesize) return false;
    const [dir, name] = splitPath(listing.paths[row]);
    return visits.to(dir)?.rules.admits(name, false) ?? false;
  };
}

function below(paths: readonly string[], top: string): string[] {
  const { start, end } = rangeOfPath(paths, top);
  return paths.slice(start, end);
}

/** The entries below `top` that the default walk passed over. */
export const skippedBelow = ({ skipped }: Listing, top: string): string[] => below(skipped, top);

/** The entries below `top` that the default walk takes and the listing lacks. Trying one that failed again reports why. */
export function missingBelow({ omissions, directories, skipped, unlisted }: Listing, top: string): string[] {
  const isWalked = (path: string): boolean =>
    path !== "" && indexOfPath(directories, splitPath(path)[0]) >= 0 && indexOfPath(skipped, path) < 0;
  const omitted = omissions.map(({ path }) => path);
  return [...new Set([...below(omitted, top).filter(isWalked), ...below(unlisted, top)])];
}

/** Walks these entries of listed directories. */
export function* filesAmong(paths: readonly string[], visits: Visits): Generator<string> {
  for (const path of paths.toSorted(comparePaths)) {
    const [dir, name] = splitPath(path);
    const visit = visits.to(dir);
    if (!visit) continue;
    try {
      const stats = statsAt(`${visit.rules.location.absolute}/${name}`);
      if (stats) yield* visits.traversal.files(visit, [Object.assign(stats, { name })]);
    } catch (error) {
      visits.traversal.report(visit, name, error);
    }
  }
}
