import { advised, type Remedy } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { Correction } from "../../model/page.ts";
import type { Condition } from "../../query/query.ts";
import type { Evaluation } from "./matching/evaluation.ts";
import { Level, Literal } from "./matching/needle.ts";
import type { Respelling } from "./matching/term-searcher.ts";
import type { Tier } from "./ranking/tier.ts";

const WORDS_PER_TERM = 10;
const STYLES_NAMED = 3;

/** Per term as typed, the words that stood in for it in a row that `counts`. Fewest edits come first, then defined names, then most files. */
function tally(
  respellings: readonly Respelling[],
  counts: (respelling: Respelling, row: number) => boolean,
  defined: ReadonlySet<string> = new Set(),
): Correction[][] {
  const byTerm = new Map<string, Map<string, Respelling[]>>();
  for (const respelling of respellings) {
    const term = respelling.terms.map(({ term }) => term.text).join(" ");
    const byWord = byTerm.get(term) ?? new Map<string, Respelling[]>();
    byTerm.set(term, byWord.set(respelling.word, [...(byWord.get(respelling.word) ?? []), respelling]));
  }
  return Array.from(byTerm, ([term, byWord]) =>
    Array.from(byWord, ([word, finds]) => {
      const rows = new Set<number>();
      for (const find of finds) for (const row of find.rows) if (counts(find, row)) rows.add(row);
      return { term, word, edits: finds[0].edits, files: rows.size };
    })
      .filter(({ files }) => files > 0)
      .sort(
        (a, b) =>
          a.edits - b.edits ||
          Number(defined.has(b.word)) - Number(defined.has(a.word)) ||
          b.files - a.files ||
          (a.word < b.word ? -1 : 1),
      ),
  );
}

/** The words that made files typo matches, by the order of the terms. */
export function correctionsOf({ evaluation: { searcher, terms }, levels, definers }: Tier): Correction[] {
  const typos = searcher.respellings
    .filter(({ edits }) => edits > 0)
    .sort((a, b) => terms.indexOf(a.terms[0]) - terms.indexOf(b.terms[0]) || b.terms.length - a.terms.length);
  const wasNeeded = ({ terms }: Respelling, row: number): boolean =>
    levels[row] !== Level.none && terms.some(({ level }) => level[row] < Level.part);
  return tally(typos, wasNeeded, definers.words).flatMap((words) => words.slice(0, WORDS_PER_TERM));
}

/** A sentence for each term that no hit holds as a word, but some hold in another style. */
function styleNotices({ evaluation: { searcher, terms }, rows, levels }: Tier): string[] {
  const restyled = terms.filter(({ level }) => !rows.some((row) => level[row] > Level.style));
  const styles = restyled.flatMap((term) =>
    searcher.respellings.filter(({ terms }) => terms.length === 1 && terms[0] === term),
  );
  return tally(styles, (_, row) => levels[row] !== Level.none)
    .filter((words) => words.length > 0)
    .map((words) => {
      const named = words.slice(0, STYLES_NAMED).map(({ word }) => word);
      return `found ${words[0].term} as ${named.join(", ")}`;
    });
}

const isBare = (part: Condition): boolean => part.kind === "term" && part.form === "bare" && !part.isContentOnly;

/**
 * `return -ENOMEM;` and `x IS NOT NULL` exclude the very files that hold them. If a query has an exclusion, nothing else but
 * bare terms, and is also the text of some line, this says how to find that line.
 */
async function pastedExclusionNotices(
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

/** What a first page tells besides its hits. */
export async function noticesOf(direct: Tier, source: string, call: CallOptions): Promise<string[]> {
  const { evaluation } = direct;
  const pasted = evaluation.plan.isPathOnly ? [] : await pastedExclusionNotices(evaluation, source, call);
  return [...evaluation.complaints(call.audience), ...pasted, ...styleNotices(direct)];
}

/** How to make a phrase of some text. A shell needs one more pair of quotes. */
export function quoting(purpose: string, text: string): Remedy {
  const phrase = `"${text.replace(/["\\]/g, "\\$&")}"`;
  return { command: `${purpose}, type '${phrase}'`, program: `${purpose}, type ${phrase} with the quotes` };
}
