import { advised, type Remedy } from "../../../base/errors.ts";
import type { CallOptions } from "../../../model/corpus.ts";
import type { Condition } from "../../../query/query.ts";
import type { Evaluation } from "../matching/evaluation.ts";
import { Literal } from "../matching/needle.ts";

const isBare = (part: Condition): boolean => part.kind === "term" && part.form === "bare" && !part.isContentOnly;

/**
 * `return -ENOMEM;` and `x IS NOT NULL` exclude the very files that hold them. If a query has an exclusion, nothing else but
 * bare terms, and is also the text of some line, this says how to find that line.
 */
export async function pastedExclusionNotices(
  { plan: { condition }, corpus: { snapshot, scope } }: Evaluation,
  source: string,
  { signal, audience }: CallOptions,
): Promise<string[]> {
  const parts = condition.kind === "and" ? condition.of : [];
  const isSuspect =
    parts.some(({ kind }) => kind === "not") && parts.every((part) => isBare(part.kind === "not" ? part.of : part));
  const text = source.trim().toWellFormed();
  if (!isSuspect || text.includes("\n")) return [];
  const { pattern, linePlan } = new Literal(text, true);
  const candidates = await snapshot.candidates(linePlan, scope);
  for await (const { rows } of snapshot.read(candidates, { matching: pattern, signal })) {
    if (rows.length > 0)
      return [advised("the query excludes files that hold its own text", quoting("to find that", text), audience)];
  }
  return [];
}

/** How to make a phrase of some text. A shell needs one more pair of quotes. */
export function quoting(purpose: string, text: string): Remedy {
  const phrase = `"${text.replace(/["\\]/g, "\\$&")}"`;
  return { command: `${purpose}, type '${phrase}'`, program: `${purpose}, type ${phrase} with the quotes` };
}
