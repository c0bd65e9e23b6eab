// Expands an expression into the few runs of characters that a match can take. The planner and the prefilter both
// read what a line must hold from these.
import type { CharSet } from "../model/plan.ts";
import { overlap } from "./char-set.ts";
import type { Expression, Leaf, Repeat } from "./expression.ts";

export type Step =
  | Leaf
  /** What comes next is somewhere in the match, and may overlap what came before. If blank, only spaces lie between. */
  | { readonly kind: "gap"; readonly blank: boolean }
  /** Alternatives that were too many to cross with their neighbours. */
  | { readonly kind: "either"; readonly of: readonly Run[]; readonly size: number };

export type Run = readonly Step[];

/** Unicode's white space, but for the line feed. */
const BLANKS: CharSet = [
  0x09, 0x09, 0x0b, 0x0d, 0x20, 0x20, 0x85, 0x85, 0xa0, 0xa0, 0x1680, 0x1680, 0x2000, 0x200a, 0x2028, 0x2029, 0x202f,
  0x202f, 0x205f, 0x205f, 0x3000, 0x3000,
];
const MAX_CROSSED = 16;
const MAX_REPEATED_STEPS = 64;
/** How many steps all copying together may add, which keeps the result linear in the size of the expression. */
const SPARE_STEPS = 2048;
/** Up to this many steps are copied outside that budget, so that each of a thousand words gets its word boundaries. */
const FREE_STEPS = 2;

export const isBlank = (node: Expression | Step): boolean =>
  node.kind === "char" && overlap(node.set, BLANKS) === "all";

function sizeOf(runs: readonly Run[]): number {
  let size = 0;
  for (const run of runs) for (const step of run) size += step.kind === "either" ? step.size : 1;
  return size;
}

const isLeaf = (node: Expression): node is Leaf => !("of" in node);

const either = (of: readonly Run[]): Step[][] => [[{ kind: "either", of, size: sizeOf(of) }]];

/**
 * Every match follows one of these runs. They come in the order in which the regex prefers them. With a `budget` of 0
 * nothing is copied, so alternatives stay apart from their neighbours.
 */
export function runsOf(expression: Expression, budget = SPARE_STEPS): readonly Run[] {
  let spare = budget;

  /** Every run returned is a new array, which the caller may extend. */
  function expand(node: Expression): Step[][] {
    switch (node.kind) {
      case "group":
        return expand(node.of);
      case "choice":
        return node.of.flatMap((branch) => expand(branch));
      case "sequence":
        return node.of.every(isLeaf) ? [node.of.slice()] : join(node.of.map((part) => expand(part)));
      case "repeat":
        return repeat(node);
      default:
        return [[node]];
    }
  }

  function afford(steps: number): boolean {
    if (steps > spare) return false;
    spare -= steps;
    return true;
  }

  function join(parts: readonly (readonly Run[])[]): Step[][] {
    let runs: Step[][] = [[]];
    // The size of `runs`. Counting it again for each part would take quadratic time.
    let size = 0;
    let free = spare > 0 ? FREE_STEPS : 0;
    const mayCopy = (steps: number, times: number): boolean => {
      if (steps > free) return afford(steps * (times - 1));
      free -= steps;
      return true;
    };
    for (let part of parts) {
      if (part.length > 1) {
        const areFew = runs.length === 1 || runs.length * part.length <= MAX_CROSSED;
        if (!areFew || !mayCopy(size, part.length)) part = either(part);
      }
      if (runs.length > 1 && !mayCopy(sizeOf(part), runs.length)) runs = either(runs);
      size = size * part.length + sizeOf(part) * runs.length;
      if (part.length > 1) runs = runs.flatMap((head) => part.map((tail) => head.concat(tail)));
      else for (const run of runs) for (const step of part[0]) run.push(step);
    }
    return runs;
  }

  function repeat({ min, max, greedy, of }: Repeat): Step[][] {
    const gap: Run[] = [[{ kind: "gap", blank: isBlank(of) }]];
    if (min === 0 && (max > 1 || isBlank(of))) return join([gap]);
    const once = expand(of);
    if (min === 0) return greedy ? [...once, []] : [[], ...once];
    const size = Math.max(1, sizeOf(once));
    const count = Math.min(min, Math.floor(MAX_REPEATED_STEPS / size));
    if (count === 0 || !afford(2 * count * size)) return join([once, gap]);
    const copies = Array.from({ length: count }, () => once);
    return join(count === max ? copies : [...copies, gap, ...copies]);
  }

  return expand(expression);
}
