// Matches many globs at once, in time linear in the path. Libraries such as `ignore` and `picomatch` speak other
// dialects than ripgrep's, and make a backtracking RegExp of each glob, which one line of a .gitignore can hang.
//
// The globs form a trie, which is a nondeterministic automaton. Its nodes, and the deterministic states that sets of them
// make, are built as paths reach them. A walk keeps the state after a directory's slash, so an entry costs one lookup per
// byte of its name.
import { pathToBytes } from "../../text/paths.ts";

export const SLASH = 0x2f;

export type GlobToken =
  | { kind: "byte"; byte: number }
  | { kind: "class"; bytes: readonly number[]; negated: boolean }
  | { kind: "either"; branches: readonly (readonly GlobToken[])[] }
  /** Any run of bytes within a name. */
  | { kind: "star" }
  /** Any number of directories, each with its slash. */
  | { kind: "directories" }
  /** Any run of bytes. */
  | { kind: "anything" };

export interface GlobRule {
  readonly tokens: readonly GlobToken[];
  readonly verdict: GlobVerdict;
  readonly onlyDirectories: boolean;
}

export type GlobVerdict = "include" | "exclude";

/** Further states are not kept, so that memory stays bounded whatever the globs. */
const MAX_STATES = 4096;

/** The rest of a glob, which ends in a rule's verdict, or of a branch, which leads on to a node. */
interface Tail {
  readonly tokens: readonly GlobToken[];
  at: number;
  readonly end: number | Node;
}

const ANY_DIRECTORIES: readonly GlobToken[] = [{ kind: "anything" }, { kind: "byte", byte: SLASH }];

interface Node {
  readonly id: number;
  /** What passes through here, until the node is expanded into the fields below. */
  readonly tails: Tail[];
  /** The nodes that one more token leads to. A byte's key is its value. */
  readonly children: Map<number | string, Node>;
  readonly edges: { readonly bytes: readonly number[]; readonly negated: boolean; readonly to: Node }[];
  /** Nodes that are reached without reading a byte. */
  readonly free: Node[];
  /** The last rule that ends here, for each kind of entry, or -1. */
  fileRule: number;
  directoryRule: number;
}

/** Where a set of globs stands after reading the start of a path. */
export class GlobState {
  private readonly automaton: Automaton;
  private readonly nodes: readonly Node[];
  private readonly next: (GlobState | undefined)[];
  private readonly forFile: GlobVerdict | undefined;
  private readonly forDirectory: GlobVerdict | undefined;

  constructor(automaton: Automaton, nodes: readonly Node[]) {
    this.automaton = automaton;
    this.nodes = nodes;
    this.next = new Array(automaton.columnCount);
    let [file, directory] = [-1, -1];
    for (const node of nodes) {
      file = Math.max(file, node.fileRule);
      directory = Math.max(directory, node.directoryRule);
    }
    this.forFile = file < 0 ? undefined : automaton.rules[file].verdict;
    this.forDirectory = directory < 0 ? undefined : automaton.rules[directory].verdict;
  }

  /** Whether any longer path can still match. */
  get isAlive(): boolean {
    return this.nodes.length > 0;
  }

  /** The verdict of the last rule that matches the path once `rest` is added to it. */
  judge(rest: string, isDirectory: boolean): GlobVerdict | undefined {
    const state = this.after(rest);
    return isDirectory ? state.forDirectory : state.forFile;
  }

  after(text: string): GlobState {
    const { columns } = this.automaton;
    let state: GlobState = this;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code >= 0x80) return state.afterBytes(pathToBytes(text.slice(i)));
      state = state.next[columns[code]] ?? state.step(code);
    }
    return state;
  }

  /** Whether the two states judge every continuation alike. */
  equals(other: GlobState): boolean {
    return this.nodes.length === other.nodes.length && this.nodes.every((node, i) => node === other.nodes[i]);
  }

  private afterBytes(bytes: Uint8Array): GlobState {
    const { columns } = this.automaton;
    return bytes.reduce<GlobState>((state, byte) => state.next[columns[byte]] ?? state.step(byte), this);
  }

  private step(byte: number): GlobState {
    const reached = new Set<Node>();
    for (const node of this.nodes) {
      const child = node.children.get(byte);
      if (child) reached.add(child);
      for (const edge of node.edges) if (edge.bytes.includes(byte) !== edge.negated) reached.add(edge.to);
    }
    const state = this.automaton.stateOf(reached);
    if (this.automaton.hasRoom) this.next[this.automaton.columns[byte]] = state;
    return state;
  }
}

/** The state of these rules before the first byte of a path. */
export function compileRules(rules: readonly GlobRule[]): GlobState {
  return new Automaton(rules).start;
}

/** Tests a whole path against one glob. */
export function matcherOfTokens(tokens: readonly GlobToken[]): (path: string) => boolean {
  const start = compileRules([{ tokens, verdict: "include", onlyDirectories: false }]);
  return (path) => start.judge(path, false) !== undefined;
}

class Automaton {
  /** Each byte's place in a state's table. Bytes that no glob names share place 0. */
  readonly columns = new Uint8Array(256);
  columnCount = 1;
  readonly rules: readonly GlobRule[];
  readonly start: GlobState;
  private readonly states = new Map<string, GlobState>();
  private nodeCount = 0;

  constructor(rules: readonly GlobRule[]) {
    this.rules = rules;
    this.distinguish(SLASH);
    const root = this.newNode();
    rules.forEach(({ tokens }, index) => {
      this.distinguishAll(tokens);
      root.tails.push({ tokens, at: 0, end: index });
    });
    this.start = this.stateOf(new Set([root]));
  }

  get hasRoom(): boolean {
    return this.states.size < MAX_STATES;
  }

  stateOf(reached: Set<Node>): GlobState {
    for (const node of reached) {
      this.expand(node);
      for (const other of node.free) reached.add(other);
    }
    const nodes = [...reached].sort((a, b) => a.id - b.id);
    let key = "";
    for (const node of nodes) key += `${node.id},`;
    const state = this.states.get(key) ?? new GlobState(this, nodes);
    if (this.hasRoom) this.states.set(key, state);
    return state;
  }

  private distinguish(byte: number): void {
    // No name holds a NUL, which leaves room for the other 255 bytes.
    if (byte !== 0) this.columns[byte] ||= this.columnCount++;
  }

  private distinguishAll(tokens: readonly GlobToken[]): void {
    for (const token of tokens) {
      if (token.kind === "byte") this.distinguish(token.byte);
      else if (token.kind === "class") for (const byte of token.bytes) this.distinguish(byte);
      else if (token.kind === "either") for (const branch of token.branches) this.distinguishAll(branch);
    }
  }

  private newNode(): Node {
    const id = this.nodeCount++;
    return { id, tails: [], children: new Map(), edges: [], free: [], fileRule: -1, directoryRule: -1 };
  }

  private expand(node: Node): void {
    for (let tail = node.tails.pop(); tail; tail = node.tails.pop()) {
      const { tokens, end } = tail;
      if (tail.at < tokens.length) this.childOf(node, tokens[tail.at++]).tails.push(tail);
      else if (typeof end !== "number") node.free.push(end);
      else {
        node.directoryRule = Math.max(node.directoryRule, end);
        if (!this.rules[end].onlyDirectories) node.fileRule = Math.max(node.fileRule, end);
      }
    }
  }

  private childOf(parent: Node, token: GlobToken): Node {
    const key = token.kind === "byte" ? token.byte : JSON.stringify(token);
    const child = parent.children.get(key) ?? link(parent, token, this.newNode());
    parent.children.set(key, child);
    return child;
  }
}

/** Makes a token lead from one node to the next. A byte needs no more than its place among the children. */
function link(from: Node, token: GlobToken, to: Node): Node {
  switch (token.kind) {
    case "class":
      from.edges.push({ bytes: token.bytes, negated: token.negated, to });
      break;
    case "either":
      for (const tokens of token.branches) from.tails.push({ tokens, at: 0, end: to });
      break;
    case "directories":
      from.free.push(to);
      from.tails.push({ tokens: ANY_DIRECTORIES, at: 0, end: to });
      break;
    case "star":
    case "anything":
      from.free.push(to);
      to.edges.push({ bytes: token.kind === "star" ? [SLASH] : [], negated: true, to });
  }
  return to;
}
