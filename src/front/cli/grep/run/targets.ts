import { statSync } from "node:fs";
import { locate } from "../../../../ops/grep/files.ts";
import { comparePaths, nativePath } from "../../../../text/paths.ts";
import { type Root, STDIN } from "../args/inputs.ts";
import type { Order } from "../args/settings.ts";

const TIMES = { modified: "mtimeNs", accessed: "atimeNs", created: "birthtimeNs" } as const;
/** Where a file without a time sorts. */
const LAST = 2n ** 80n;

/** Something to search, by the path that is printed for it. */
export interface Target {
  readonly path: string;
  /** A "walked" or "named" one is a regular file; a "device" is anything else that was named, such as a pipe. */
  readonly kind: "walked" | "named" | "device" | "stdin";
  /** An index shows that it has no match. */
  readonly isRuledOut: boolean;
}

export function namedTarget({ path, stats }: Root): Target {
  if (path === STDIN) return { path: "<stdin>", kind: "stdin", isRuledOut: false };
  return { path, kind: stats?.isFile() ? "named" : "device", isRuledOut: false };
}

/** What is printed before the paths below a directory. */
export function prefixOf({ path }: Root): string {
  return path === "" || path.endsWith("/") ? path : `${path}/`;
}

export function* walkedTargets(root: Root, paths: Iterable<string>, ruledOut?: ReadonlySet<string>): Generator<Target> {
  const prefix = prefixOf(root);
  for (const path of paths) yield { path: prefix + path, kind: "walked", isRuledOut: ruledOut?.has(path) ?? false };
}

export function sortTargets(targets: readonly Target[], { by, isReversed }: Order, cwd: string): Target[] {
  const sign = isReversed ? -1 : 1;
  if (by === "path") return targets.toSorted((a, b) => sign * comparePaths(a.path, b.path));
  const timeOf = (path: string): bigint => {
    try {
      return statSync(nativePath(locate(cwd, path)), { bigint: true })[TIMES[by]];
    } catch {
      return LAST;
    }
  };
  return targets
    .map((target) => ({ target, time: timeOf(target.path) }))
    .sort((a, b) => sign * Number(a.time - b.time))
    .map(({ target }) => target);
}
