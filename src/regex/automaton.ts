// Tells which lines match, by a table that the kernel follows along four parts of the text at once. That is several times as fast
// as the regex library, which must also be called, and given a copy, for each line. The table is filled in as bytes call for it.
// It says only whether a line matches. It knows no Unicode: it assumes that a character beyond ASCII fits, and leaves a match that
// depends on that to the library. So is a line that needs too large a table.

import type { CharSet } from "../model/plan.ts";
import { MATCH, MAX_STATES, ROW_WIDTH, START, UNSURE } from "./automaton-table.ts";
import { ASCII, ASCII_WORD, CR, isAsciiSet, LF } from "./char-set.ts";
import { type Expression, isLook, type Leaf, type Look, someLeaf, type Unit, WORD_EDGE_HOLDS } from "./expression.ts";

/** A state of the NFA. Past a leaf, or at once if there is none, a match goes on at any of `next`. */
interface Node {
  readonly id: number;
  readonly leaf: Leaf | undefined;
  readonly next: Node[];
  /** The number of the last walk that visited it. */
  visitedIn: number;
}

interface Graph {
  readonly start: Node;
  readonly accept: Node;
}

const MAX_NODES = 4096;

/** An expression with its repetitions written out. Undefined if that is too large. */
function graphOf(expression: Expression): Graph | undefined {
  let count = 0;
  const nodeOf = (next: Node[], leaf?: Leaf): Node => ({ id: count++, leaf, next, visitedIn: 0 });
  const leadTo = (rest: Node, part: Expression): Node => {
    if (count > MAX_NODES) return rest;
    switch (part.kind) {
      case "group":
        return leadTo(rest, part.of);
      case "sequence":
        return part.of.reduceRight(leadTo, rest);
      case "choice":
        return nodeOf(part.of.map((branch) => leadTo(rest, branch)));
      case "repeat": {
        let node = nodeOf([rest]);
        if (part.max === Infinity) node.next.push(leadTo(node, part.of));
        else
          for (let i = part.min; i < part.max && count <= MAX_NODES; i++) node = nodeOf([rest, leadTo(node, part.of)]);
        for (let i = 0; i < part.min && count <= MAX_NODES; i++) node = nodeOf([leadTo(node, part.of)]);
        return node;
      }
      default:
        return nodeOf([rest], part);
    }
  };
  const accept = nodeOf([]);
  const start = leadTo(accept, expression);
  return count > MAX_NODES ? undefined : { start, accept };
}

/** How many entries may be worked out, and nodes visited for them. Either takes some tens of milliseconds. */
const MAX_WALKS = 5000;
const MAX_VISITS = 200_000;

const CONTINUING: CharSet = [0x80, 0xbf];
const LINE_END: CharSet = [LF, LF];
const RETURN: CharSet = [CR, CR];

/** What lies on one side of a position, as far as the expression's looks care. */
type Side = "edge" | "cr" | "word" | "other" | "unicode";

/** The nodes that the matches under way have come to, and the byte that led there. */
interface State {
  readonly nodes: readonly Node[];
  readonly before: Side;
  /** Whether any of them rests on a guess about Unicode. */
  readonly isGuess: boolean;
}

function holds(look: Look, before: Side, after: Side): boolean {
  if (look.kind === "word" && (before === "unicode" || after === "unicode")) return true;
  if (look.kind === "word") return WORD_EDGE_HOLDS[look.at](before === "word", after === "word");
  const outer = look.at === "^" || look.at === "\\A" ? before : after;
  if (look.kind === "text" || !look.crlf) return outer === "edge";
  const splitsLineEnd = before === "cr" && after === "edge";
  return (outer === "edge" || outer === "cr") && !splitsLineEnd;
}

const needsUnicode = (leaf: Leaf): boolean =>
  leaf.kind === "word" ? leaf.unicode : leaf.kind === "char" && !isAsciiSet(leaf.set);

/** A byte, and the range of bytes around it that lead to the same state. */
class ByteRun {
  first = 0;
  last = 0xff;
  readonly #byte: number;

  constructor(byte: number) {
    this.#byte = byte;
  }

  cutToByte(): void {
    this.first = this.last = this.#byte;
  }

  /** Whether the set has the byte. The run is cut to the bytes of which the same is true. */
  isIn(set: CharSet): boolean {
    let at = 0;
    while (at < set.length && set[at + 1] < this.#byte) at += 2;
    const isIn = at < set.length && set[at] <= this.#byte;
    if (isIn || at > 0) this.first = Math.max(this.first, isIn ? set[at] : set[at - 1] + 1);
    if (at < set.length) this.last = Math.min(this.last, isIn ? set[at + 1] : set[at] - 1);
    return isIn;
  }
}

function sideOf(run: ByteRun, { hasWordLooks, hasCrlfLooks, needsUnicode }: Nfa): Side {
  if (needsUnicode && !run.isIn(ASCII)) return "unicode";
  if (run.isIn(LINE_END)) return "edge";
  if (hasCrlfLooks && run.isIn(RETURN)) return "cr";
  return hasWordLooks && run.isIn(ASCII_WORD) ? "word" : "other";
}

/** A character beyond ASCII is taken at its first byte. */
function takes({ kind, set }: Unit, run: ByteRun, side: Side): boolean {
  if (side === "unicode" && kind === "char") return !run.isIn(CONTINUING) && !isAsciiSet(set);
  return run.isIn(set);
}

/** Built when the first line needs it. */
interface Nfa {
  readonly graph: Graph | undefined;
  readonly hasWordLooks: boolean;
  readonly hasCrlfLooks: boolean;
  readonly needsUnicode: boolean;
}

const nfaOf = (expression: Expression): Nfa => ({
  graph: graphOf(expression),
  hasWordLooks: someLeaf(expression, (leaf) => leaf.kind === "word"),
  hasCrlfLooks: someLeaf(expression, (leaf) => leaf.kind === "line" && leaf.crlf),
  needsUnicode: someLeaf(expression, needsUnicode),
});

/** Shared, and never written to. */
const FIRST_ROW = new Uint16Array(ROW_WIDTH);

export class Automaton {
  #table = FIRST_ROW;
  readonly #expression: Expression | undefined;
  #nfa: Nfa | undefined;
  readonly #states: State[] = [{ nodes: [], before: "edge", isGuess: false }];
  readonly #numbers = new Map<string, number>();
  #walks = 0;
  #visits = 0;

  /** Lines end in LF. Without an expression, it is unsure of every line. */
  constructor(expression: Expression | undefined) {
    this.#expression = expression;
  }

  /** The rows of the table from START on, as far as they are filled in. */
  get rows(): Uint16Array {
    return this.#table.subarray(0, ROW_WIDTH * this.#states.length);
  }

  /** Works out where a byte leads from a state, and notes that in the kernel's `copy` of the rows too. */
  extend(state: number, byte: number, copy: Uint16Array): void {
    const count = this.#states.length;
    const run = new ByteRun(byte);
    const next = this.#follow(this.#states[state - START], run);
    const row = ROW_WIDTH * (state - START);
    if (this.#table.length <= ROW_WIDTH * this.#states.length) {
      const larger = new Uint16Array(8 * this.#table.length);
      larger.set(this.#table);
      this.#table = larger;
    }
    this.#table.fill(next, row + run.first, row + run.last + 1);
    copy.fill(next, row + run.first, row + run.last + 1);
    if (this.#states.length > count) copy.fill(0, ROW_WIDTH * count, ROW_WIDTH * (count + 1));
  }

  #follow({ nodes, before, isGuess }: State, run: ByteRun): number {
    if (!this.#expression) return UNSURE;
    this.#nfa ??= nfaOf(this.#expression);
    const { graph } = this.#nfa;
    if (!graph) return UNSURE;
    if (this.#walks > MAX_WALKS || this.#visits > MAX_VISITS) {
      run.cutToByte();
      return UNSURE;
    }
    const after = sideOf(run, this.#nfa);
    const guesses = isGuess || before === "unicode" || after === "unicode";
    const walk = ++this.#walks;
    const reached = new Set(after === "unicode" && run.isIn(CONTINUING) ? nodes : []);
    const waiting = [graph.start, ...nodes];
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      if (node === graph.accept) return guesses ? UNSURE : MATCH;
      if (node.visitedIn === walk) continue;
      node.visitedIn = walk;
      this.#visits++;
      const { leaf, next } = node;
      if (!leaf || (isLook(leaf) && holds(leaf, before, after))) waiting.push(...next);
      else if (!isLook(leaf) && takes(leaf, run, after)) reached.add(next[0]);
    }
    if (after === "edge") return START;
    return this.#numberOf({
      nodes: [...reached].sort((a, b) => a.id - b.id),
      before: after,
      isGuess: guesses && reached.size > 0,
    });
  }

  #numberOf(state: State): number {
    let key = `${state.before} ${state.isGuess}`;
    for (const { id } of state.nodes) key += ` ${id}`;
    const known = this.#numbers.get(key);
    if (known !== undefined || this.#states.length === MAX_STATES) return known ?? UNSURE;
    this.#numbers.set(key, START + this.#states.length);
    return START + this.#states.push(state) - 1;
  }
}
