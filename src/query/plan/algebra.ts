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

export const ALL: Plan = { kind: "all" };
export const NONE: Plan = { kind: "none" };

const operandsOf = (kind: "and" | "or", plan: Plan): readonly Plan[] => (plan.kind === kind ? plan.of : [plan]);

/** Flat, without repeats, and in the order of their texts. */
function combine(kind: "and" | "or", plans: readonly Plan[]): Plan {
  const neutral = kind === "and" ? ALL : NONE;
  const operands: Plan[] = [];
  for (const plan of plans) {
    if (plan.kind === (kind === "and" ? "none" : "all")) return plan;
    if (plan.kind !== neutral.kind) for (const operand of operandsOf(kind, plan)) operands.push(operand);
  }
  if (operands.length <= 1) return operands[0] ?? neutral;
  const byText = new Map(operands.map((plan) => [showPlan(plan), plan]));
  const of = [...byText.keys()].sort().map((text) => byText.get(text) as Plan);
  return of.length === 1 ? of[0] : { kind, of };
}

export const and = (plans: readonly Plan[]): Plan => combine("and", plans);

/** What every alternative asks for is asked once, outside. */
export function or(plans: readonly Plan[]): Plan {
  const whole = combine("or", plans);
  if (whole.kind !== "or") return whole;
  const branches = whole.of.map((plan) => operandsOf("and", plan));
  let shared = branches[0];
  for (const branch of branches.slice(1)) {
    const texts = new Set(branch.map(showPlan));
    shared = shared.filter((plan) => texts.has(showPlan(plan)));
    if (shared.length === 0) return whole;
  }
  const texts = new Set(shared.map(showPlan));
  const rests = branches.map((branch) => and(branch.filter((plan) => !texts.has(showPlan(plan)))));
  return and([...shared, combine("or", rests)]);
}
