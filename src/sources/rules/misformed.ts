import { dirname, join } from "node:path";
import { pathInside } from "../../base/platform.ts";
import { encodingProblemOf } from "../../text/decode.ts";
import type { OnProblem, WalkProblem } from "../options.ts";
import { RuleFiles } from "./ignore-file.ts";

/** The ignore files of a tree that are saved in a form which has no effect. An answer from its listing reads no others. */
export class MisformedFiles {
  readonly #root: string;
  readonly #suspects = new Set<string>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Hears of what a scan found wrong. */
  readonly note: OnProblem = ({ path }) => void this.#suspects.add(path);

  /** Those that concern a directory of the tree, as they are now. */
  around(under: string): WalkProblem[] {
    const dir = join(this.#root, under);
    const holds = (outer: string, inner: string): boolean => pathInside(outer, inner) !== undefined;
    return [...this.#suspects].flatMap((path): WalkProblem[] => {
      if (holds(this.#root, path) && !holds(dir, path) && !holds(dirname(path), dir)) return [];
      const reason = encodingProblemOf(new RuleFiles().read(path)?.toString() ?? "");
      if (!reason) this.#suspects.delete(path);
      return reason ? [{ kind: "ignore-file", path, reason }] : [];
    });
  }
}
