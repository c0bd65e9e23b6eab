import type { CharSet, Plan } from "../../model/plan.ts";
import { membersOf, overlap, sizeOf } from "../../regex/char-set.ts";
import { isLook } from "../../regex/expression.ts";
import { isBlank, type Run, type Step } from "../../regex/runs.ts";
import { isWordChar } from "../../text/words.ts";
import { or } from "./algebra.ts";

const MARKS: CharSet = [0x21, 0x2f, 0x3a, 0x40, 0x5b, 0x5e, 0x60, 0x60, 0x7b, 0x7e];
const MAX_ALTERNATIVES = 4;

/** The few marks that a step can match, if it matches nothing else. */
function marksOf(step: Step): string[] | undefined {
  if (step.kind !== "char" || isWordChar(step.set[0]) || sizeOf(step.set) > MAX_ALTERNATIVES) return undefined;
  return overlap(step.set, MARKS) === "all" ? membersOf(step.set).map((char) => String.fromCharCode(char)) : undefined;
}

const anyOf = (marks: readonly string[]): Plan => or(marks.map((marks) => ({ kind: "punctuation", marks })));

/** Each pair of neighbouring marks in a run, and each mark that is in no pair. */
export function punctuationOf(run: Run): Plan[] {
  const found: string[][] = [];
  let previous: string[] | undefined;
  for (const step of run) {
    const marks = marksOf(step);
    if (!marks) {
      if (previous && !isLook(step) && !(step.kind === "gap" ? step.blank : isBlank(step))) previous = undefined;
      continue;
    }
    if (previous && found.at(-1) === previous) found.pop();
    found.push(previous ? previous.flatMap((first) => marks.map((second) => first + second)) : marks);
    previous = marks;
  }
  return found.map(anyOf);
}
