// A needle is a short sequence of byte sets that every match must hold, and that the kernel finds with SIMD.
import type { CharSet } from "../../model/plan.ts";
import { WORD_RANGES } from "../../text/unicode.generated.ts";
import { inRanges } from "../../text/words.ts";
import {
  ASCII_WORD,
  type CharRange,
  CR,
  complement,
  encodingsOf,
  fromRanges,
  intersection,
  isAsciiSet,
  LF,
  overlap,
  sizeOf,
  union,
} from "../char-set.ts";
import { isUnit, type Leaf, type Look, type Unit, WORD_EDGE_HOLDS, type WordEdge } from "../expression.ts";

type Side = "before" | "after";

/** What may lie on one side of a needle. */
interface Neighbour {
  readonly bytes: CharSet;
  /** If the byte is not ASCII: the kinds of character that it may belong to, as a sum of those below. */
  readonly kinds: number;
  /** Whether it is equivalent to the look-arounds on that side, and not only implied by them. */
  readonly exact: boolean;
}

const WORD = 1;
const OTHER = 2;
const INVALID = 4;

const ANYTHING: Neighbour = { bytes: [0, 0xff], kinds: WORD | OTHER | INVALID, exact: true };
const NON_ASCII_BYTE: CharSet = [0x80, 0xff];
const NON_WORD_BYTE = complement(ASCII_WORD, 0xff);

/** The Unicode looks that fail where the bytes on that side are not UTF-8. The other looks take such bytes as no word character. */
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
function neighbourAt(look: Look, edge: Unit, side: Side, terminator: number): Neighbour {
  if (look.kind === "word") return wordNeighbour(look.at, look.unicode, edge, side);
  const facesOutward = look.kind === "line" && (look.at === "^") === (side === "before");
  if (!facesOutward || terminator !== LF) return { ...ANYTHING, exact: false };
  if (!look.crlf) return { ...ANYTHING, bytes: [LF, LF] };
  return { ...ANYTHING, bytes: [LF, LF, CR, CR], exact: !inRanges(edge.set, CR) };
}

function both(a: Neighbour, b: Neighbour): Neighbour {
  return { bytes: intersection(a.bytes, b.bytes), kinds: a.kinds & b.kinds, exact: a.exact && b.exact };
}

/** A fixed number of bytes, each from a set, between two neighbours that are not part of it. */
export interface Needle {
  readonly sets: readonly CharSet[];
  readonly before: Neighbour;
  readonly after: Neighbour;
  /** Whether each occurrence is a match of the leaves that it was made from. */
  readonly exact: boolean;
  /** The encodings that it leaves out because they are longer than others of their set: under `-i`, the Kelvin sign for `k`. */
  readonly omitted: readonly (readonly CharRange[])[];
}

const MAX_NEEDLE_BYTES = 256;
const MAX_NON_ASCII_MEMBERS = 8;

/** Whether a unit can be part of a needle. */
export function fitsNeedle({ kind, set }: Unit, terminator: number): boolean {
  if (set[0] <= terminator && inRanges(set, terminator)) return false;
  return kind === "byte" || isAsciiSet(set) || sizeOf(intersection(set, [0x80, Infinity])) <= MAX_NON_ASCII_MEMBERS;
}

/** The set at each byte of a character's shortest encodings, and its other encodings. */
function bytesOf({ set }: Unit): { columns: CharSet[]; longer: CharRange[][] } {
  const encodings = encodingsOf(set);
  const shortest = encodings.filter(({ length }) => length === encodings[0].length);
  const columns = shortest[0].map((_, i) => fromRanges(shortest.map((ranges) => ranges[i])));
  return { columns, longer: encodings.slice(shortest.length) };
}

/** The needle for leaves that follow each other in a match. There must be a unit among them, and all must fit. */
export function needleOf(leaves: readonly Leaf[], terminator: number): Needle {
  const first = leaves.findIndex(isUnit);
  const last = leaves.findLastIndex(isUnit);
  const sets: CharSet[] = [];
  const omitted: CharRange[][] = [];
  const neighbours = { before: ANYTHING, after: ANYTHING };
  let exact = true;
  for (let at = 0; at < leaves.length; at++) {
    const leaf = leaves[at];
    if (isUnit(leaf) && (leaf.kind === "byte" || isAsciiSet(leaf.set))) {
      sets.push(leaf.set);
    } else if (isUnit(leaf)) {
      const { columns, longer } = bytesOf(leaf);
      if (columns.length > 1 && columns.filter((column) => sizeOf(column) > 1).length > 1) exact = false;
      sets.push(...columns);
      omitted.push(...longer);
    } else if (at > first && at < last) {
      exact = false;
    } else {
      const side = at < first ? "before" : "after";
      const neighbour = neighbourAt(leaf, leaves[at < first ? first : last] as Unit, side, terminator);
      neighbours[side] = both(neighbours[side], neighbour);
      exact &&= neighbour.exact;
    }
  }
  if (sets.length <= MAX_NEEDLE_BYTES) return { sets, ...neighbours, exact, omitted };
  return { sets: sets.slice(0, MAX_NEEDLE_BYTES), before: neighbours.before, after: ANYTHING, exact: false, omitted };
}

/** A needle that only marks lines for the regex, wherever these bytes stand. */
function inexactNeedle(sets: readonly CharSet[]): Needle {
  return { sets, before: ANYTHING, after: ANYTHING, exact: false, omitted: [] };
}

export const NON_ASCII_NEEDLE = inexactNeedle([NON_ASCII_BYTE]);

/** One more needle, if any is needed, that finds the characters which the others leave out. */
export function needlesForOmitted(needles: readonly Needle[]): Needle[] {
  const omitted = needles.flatMap((needle) => needle.omitted);
  return omitted.length > 0 ? [inexactNeedle([0, 1].map((i) => fromRanges(omitted.map((ranges) => ranges[i]))))] : [];
}

/** Bytes by how often they come in source code, commonest first. The rest are rarer than all of these. */
const BY_FREQUENCY = " et_\tri\nsandoclpufm0E,)(;h*gvxTb-RISAC=.PNL>Mw1D/OkF2y\"G:XBU43}{HVq#&56W8<K+Y][Qz|!7\\%9'";
const COMMONEST = 0.06;
const DECAY = 0.95;
const RAREST = 0.0004;
/** Where there is other text than ASCII, most of it shares a few leading bytes. */
const LEADING_BYTE = 0.02;
const CONTINUING_BYTE = 0.002;

/** The share of all bytes that are below each value. */
const SHARE_BELOW = [0];
for (let byte = 0; byte < 0x100; byte++) {
  const rank = BY_FREQUENCY.indexOf(String.fromCharCode(byte));
  const ascii = rank < 0 ? RAREST : COMMONEST * DECAY ** rank;
  const beyondAscii = byte < 0xc0 ? CONTINUING_BYTE : LEADING_BYTE;
  SHARE_BELOW.push(SHARE_BELOW[byte] + (byte < 0x80 ? ascii : beyondAscii));
}

/** A guess at the share of a text's bytes that are in a set. It decides only how fast a search is. */
export function shareOf(bytes: CharSet): number {
  let share = 0;
  for (let i = 0; i < bytes.length; i += 2) share += SHARE_BELOW[bytes[i + 1] + 1] - SHARE_BELOW[bytes[i]];
  return Math.min(1, share);
}
