import type { CharSet, Plan } from "../../model/plan.ts";
import { isSingle, rangesOf } from "../../regex/char-set.ts";
import { WORD_RANGES } from "../../text/unicode.generated.ts";

function showSet(set: CharSet): string {
  if (isSingle(set)) return String.fromCodePoint(set[0]);
  if (set === WORD_RANGES) return "\\w";
  const ranges = rangesOf(set).map(([first, last]) =>
    first === last ? String.fromCodePoint(first) : String.fromCodePoint(first, 0x2d, last),
  );
  return `[${ranges.join("")}]`;
}

/** A plan's one text: `(and ");" <free> alloc>)`. Angle brackets mark the start and the end of a word. */
export function showPlan(plan: Plan): string {
  switch (plan.kind) {
    case "and":
    case "or":
      return `(${plan.kind} ${plan.of.map(showPlan).join(" ")})`;
    case "fragment":
      return `${plan.startsWord ? "<" : ""}${plan.chars.map(showSet).join("")}${plan.endsWord ? ">" : ""}`;
    case "punctuation":
      return JSON.stringify(plan.marks);
    case "length":
      return `(length ${plan.atLeast})`;
    default:
      return `(${plan.kind})`;
  }
}
