import type { CharSet } from "../../model/plan.ts";
import { WORD_RANGES } from "../../text/unicode.generated.ts";
import { inRanges } from "../../text/words.ts";
import { ASCII_WORD, CR, complement, intersection, LF, overlap, union } from "../char-set.ts";
import { type Look, type Unit, WORD_EDGE_HOLDS, type WordEdge } from "../expression.ts";

type Side = "before" | "after";

/** What may lie on one side of a needle. */
export interface Neighbour {
  readonly bytes: CharSet;
  /** If the byte is not ASCII: the kinds of character that it may belong to, as a sum of those below. */
  readonly kinds: number;
  /** Whether this says all that the looks on that side do. */
  readonly exact: boolean;
}

const WORD = 1;
const OTHER = 2;
const INVALID = 4;

export const ANYTHING: Neighbour = { bytes: [0, 0xff], kinds: WORD | OTHER | INVALID, exact: true };
const NON_ASCII_BYTE: CharSet = [0x80, 0xff];
const NON_WORD_BYTE = complement(ASCII_WORD, 0xff);

/** The Unicode looks that fail where the bytes on that side are not UTF-8. To the others, those are no word. */
const NEEDS_UTF8: Readonly<Record<Side, readonly WordEdge[]>> = {
  before: ["\\B", "\\b{start-half}"],
  after: ["\\B", "\\b{end-half}"],
};

function wordNeighbour(at: WordEdge, unicode: boolean, edge: Unit, side: Side): Neighbour {
  const share = overlap(edge.set, unicode ? WORD_RANGES : ASCII_WORD);
  const edgeStates = share === "some" ? [true, false] : [share === "all"];
  const verdicts = (isWord: boolean): boolean[] =>
    edgeStates.map((state) =>
      side === "before" ? WORD_EDGE_HOLDS[at](isWord, state) : WORD_EDGE_HOLDS[at](state, isWord),
    );
  const [word, other] = [verdicts(true), verdicts(false)];
  const exact = word[0] === word.at(-1) && other[0] === other.at(-1);
  const bytes = union(word.includes(true) ? ASCII_WORD : [], other.includes(true) ? NON_WORD_BYTE : []);
  if (!unicode) return { ...ANYTHING, bytes, exact };
  const others = NEEDS_UTF8[side].includes(at) ? OTHER : OTHER | INVALID;
  const kinds = (word.includes(true) ? WORD : 0) | (other.includes(true) ? others : 0);
  return { bytes: union(bytes, NON_ASCII_BYTE), kinds, exact };
}

/** What can lie beyond a look at one side of a needle, whose outermost unit there is `edge`. */
export function neighbourAt(look: Look, edge: Unit, side: Side, terminator: number): Neighbour {
  if (look.kind === "word") return wordNeighbour(look.at, look.unicode, edge, side);
  const facesOutward = look.kind === "line" && (look.at === "^") === (side === "before");
  if (!facesOutward || terminator !== LF) return { ...ANYTHING, exact: false };
  if (!look.crlf) return { ...ANYTHING, bytes: [LF, LF] };
  return { ...ANYTHING, bytes: [LF, LF, CR, CR], exact: !inRanges(edge.set, CR) };
}

export function both(a: Neighbour, b: Neighbour): Neighbour {
  return { bytes: intersection(a.bytes, b.bytes), kinds: a.kinds & b.kinds, exact: a.exact && b.exact };
}
