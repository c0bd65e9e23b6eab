import { Coverage } from "../../../corpus/scopes.ts";
import type { Condition } from "../../../query/query.ts";
import { EditDistance } from "../../../text/edit-distance.ts";
import type { TermMatches } from "./term-matches.ts";

const MAX_JOINED_TERMS = 8;
/** A typo lookup is the costliest step of a search, so a longer sequence gets one only as a whole. */
const MAX_TERMS_FOR_PAIR_TYPOS = 4;
const MAX_EDITS = 2;

/** Neighbouring terms, tried as one name. */
export interface Join {
  readonly terms: readonly TermMatches[];
  readonly key: string;
  readonly allowedEdits: number;
  readonly coverage: Coverage;
}

/** The stretches of an `and` that hold nothing but names, not counting filters. */
function sequencesOf(parts: readonly Condition[], evidence: ReadonlyMap<Condition, TermMatches>): TermMatches[][] {
  const sequences: TermMatches[][] = [[]];
  for (const part of parts) {
    const term = evidence.get(part);
    if (term?.allowsStyles && !term.term.isContentOnly) sequences[sequences.length - 1].push(term);
    else if ((part.kind === "not" ? part.of : part).kind !== "filter") sequences.push([]);
  }
  return sequences;
}

export function joinsOf(parts: readonly Condition[], evidence: ReadonlyMap<Condition, TermMatches>): Join[] {
  const joins: Join[] = [];
  for (const sequence of sequencesOf(parts, evidence)) {
    for (let length = 2; length <= Math.min(sequence.length, MAX_JOINED_TERMS); length++) {
      const mayHaveTypos = length === sequence.length || (length === 2 && sequence.length <= MAX_TERMS_FOR_PAIR_TYPOS);
      for (let first = 0; first + length <= sequence.length; first++) {
        const terms = sequence.slice(first, first + length);
        const edits = mayHaveTypos ? terms.reduce((sum, term) => sum + term.allowedEdits, 0) : 0;
        joins.push({
          terms,
          key: terms.map(({ key }) => key).join(""),
          allowedEdits: Math.min(edits, MAX_EDITS),
          coverage: new Coverage(terms[0].level.length),
        });
      }
    }
  }
  return joins;
}

/**
 * Whether a key can be cut into one piece per term, each within that term's own allowance.
 * `config id` is two edits from `config`, but that would drop a term, not correct it.
 */
export function respectsEachTerm(key: string, [term, ...others]: readonly TermMatches[]): boolean {
  if (!term) return key === "";
  const distance = new EditDistance(term.key, term.allowedEdits);
  let [depth, length] = [0, 0];
  for (const char of key) {
    if (!distance.feed(depth++, char.codePointAt(0) as number)) return false;
    length += char.length;
    if (distance.editsAt(depth) !== undefined && respectsEachTerm(key.slice(length), others)) return true;
  }
  return false;
}
