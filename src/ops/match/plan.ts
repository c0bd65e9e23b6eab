import type { Plan } from "../../model/plan.ts";
import { ALL, and, or } from "../../query/plan/algebra.ts";
import type { CompiledRule } from "../../syntax/structural/compile.ts";
import type { Literal, Needs } from "../../syntax/structural/needs.ts";

/** Nearly every file holds a shorter fragment. */
const MIN_FRAGMENT = 3;

function planOfLiteral({ bytes, isWhole }: Literal): Plan {
  const words = (bytes.match(/\w+/g) ?? []).filter((word) => isWhole || word.length >= MIN_FRAGMENT);
  return and(
    words.map((word) => ({
      kind: "fragment",
      chars: Array.from(Buffer.from(word), (char) => [char, char]),
      startsWord: isWhole,
      endsWord: isWhole,
    })),
  );
}

export function planOfNeeds(needs: Needs): Plan {
  if (needs.kind === "sequence") return and(needs.of.map(planOfLiteral));
  return needs.of.length === 0 ? ALL : (needs.kind === "and" ? and : or)(needs.of.map(planOfNeeds));
}

/** The words that a file must hold for any of these to match. */
export const planOfRules = (rules: readonly CompiledRule[]): Plan =>
  or(rules.map(({ reach }) => planOfNeeds(reach.inFile)));
