import type { Definition, DefinitionKind } from "../model/definitions.ts";
import type { Lines } from "./lines.ts";

/** A definition as a rule or a pattern sees it, in byte offsets and without its surroundings. */
export interface Found {
  readonly kind: DefinitionKind;
  readonly nameStart: number;
  readonly nameEnd: number;
  readonly start: number;
  readonly end: number;
  /** An owner that the definition names itself. */
  readonly container: string | undefined;
  readonly isDeclaration: boolean;
}

type ScopeKind = "namespace" | "type" | "local";

interface Scope {
  readonly kind: ScopeKind;
  readonly name: string | null;
  readonly end: number;
  /** The definition that opened it, if one did, and that definition's owner. */
  readonly opener?: Found;
  readonly outer?: Scope;
}

const FILE: Scope = { kind: "namespace", name: null, end: Number.POSITIVE_INFINITY };

const SCOPE_OF: Partial<Record<DefinitionKind, ScopeKind>> = {
  class: "type",
  struct: "type",
  interface: "type",
  enum: "type",
  type: "type",
  module: "type",
  table: "type",
  namespace: "namespace",
  function: "local",
  method: "local",
  constructor: "local" as const,
  target: "local",
};

/** The blank identifier, or what a syntax error made of a name. */
const isAnonymous = (name: string): boolean => name === "" || name === "_" || name.includes("\n");

/** Gives definitions their containers and lines, and drops the locals. They must be added in the order of their starts. */
export class Outline {
  readonly definitions: Definition[] = [];
  readonly #text: Buffer;
  readonly #lines: Lines;
  readonly #scopes = [FILE];

  constructor(text: Buffer, lines: Lines) {
    this.#text = text;
    this.#lines = lines;
  }

  nameAt(start: number, end: number): string {
    const marks = marksAround(this.#text, start, end);
    return this.#text.toString("utf8", marks > 0 ? start + 1 : start, marks > 1 ? end - 1 : end);
  }

  isLocalAt(offset: number): boolean {
    return this.#scopeAt(offset).kind === "local";
  }

  add(found: Found): void {
    const { start, end, isDeclaration } = found;
    const scope = this.#ownerOf(found);
    if (scope.kind === "local" && found.container === undefined && isValue(found.kind)) return;
    const name = this.nameAt(found.nameStart, found.nameEnd);
    const container = found.container ?? scope.name;
    const isMember = found.container !== undefined || scope.kind === "type";
    const kind = isMember ? asMember(found.kind, name === container) : found.kind;
    const opened = SCOPE_OF[kind];
    if (opened) this.#scopes.push({ kind: opened, name, end, opener: found, outer: scope });
    if (isAnonymous(name)) return;
    const firstLine = this.#lines.lineAt(start);
    const line = this.#lines.lineAt(found.nameStart);
    const column =
      (marksAround(this.#text, found.nameStart, found.nameEnd) > 0 ? 1 : 0) +
      found.nameStart -
      this.#lines.startOf(line) +
      1;
    const lastLine = this.#lastLine(found);
    this.definitions.push({ name, kind, container, line, column, firstLine, lastLine, isDeclaration });
  }

  /** Starts a scope that is no definition. Without a name it takes that of the scope around it. */
  enter(kind: ScopeKind, name: string | undefined, start: number, end: number): void {
    const outer = this.#scopeAt(start);
    this.#scopes.push({ kind, name: name ?? outer.name, end });
  }

  /** Lets the innermost scope go on to the end of the file. */
  extendScope(): void {
    const scopes = this.#scopes;
    scopes[scopes.length - 1] = { ...scopes[scopes.length - 1], end: FILE.end };
  }

  #ownerOf(found: Found): Scope {
    const inner = this.#scopeAt(found.start);
    return inner.opener && !owns(inner.opener, found) ? (inner.outer ?? FILE) : inner;
  }

  #scopeAt(offset: number): Scope {
    const scopes = this.#scopes;
    while (scopes[scopes.length - 1].end <= offset) scopes.pop();
    return scopes[scopes.length - 1];
  }

  #lastLine({ nameEnd, end }: Found): number {
    let last = Math.max(end, nameEnd) - 1;
    while (last >= nameEnd && this.#text[last] <= 32) last--;
    return this.#lines.lineAt(last);
  }
}

const [COLON, HASH, CLOSE_BRACKET, ...QUOTES] = Buffer.from(":#]`\"'[");

/** How many marks are not part of a name: two for `"quoted"`, one for Ruby's `:symbol` or JavaScript's `#private`. */
function marksAround(text: Buffer, start: number, end: number): number {
  const first = text[start];
  const second = text[start + 1];
  // Scala's `::` and Ruby's `[]=` are names as they stand.
  if (first === COLON || first === HASH) return end - start > 1 && second >= 0x40 && second !== 0x7c ? 1 : 0;
  return end - start > 1 && QUOTES.includes(first) && second !== CLOSE_BRACKET ? 2 : 0;
}

export const isValue = (kind: DefinitionKind): boolean =>
  kind === "variable" || kind === "constant" || kind === "field";

/** Whether one definition owns another that starts in its range. */
function owns(outer: Found, inner: Found): boolean {
  // Names that share a statement: `int f(), g();` and `all check:`
  if (outer.end === inner.end && (outer.start === inner.start || inner.kind === "target")) return false;
  // In `typedef struct node { int x; } node_t`, the name at the end stands in only for a missing one.
  return outer.nameStart < inner.start || isValue(inner.kind);
}

function asMember(kind: DefinitionKind, isNamedAsOwner: boolean): DefinitionKind {
  if (kind === "function") return isNamedAsOwner ? "constructor" : "method";
  return kind === "variable" ? "field" : kind;
}
