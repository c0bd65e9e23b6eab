// Collects a file's definitions, as the grammar's rules and the line patterns find them, and works out what owns each.

import type { Definition, DefinitionKind } from "../model/definitions.ts";
import type { LinePattern } from "./dialect.ts";
import type { LineIndex } from "./lines.ts";

/** A definition as a rule or a pattern sees it, in byte offsets and without its surroundings. */
interface RawDefinition {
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

interface LexicalScope {
  readonly kind: ScopeKind;
  readonly name: string | null;
  readonly end: number;
  /** The definition that opened it, if one did, and that definition's owner. */
  readonly opener?: RawDefinition;
  readonly outer?: LexicalScope;
}

const FILE: LexicalScope = { kind: "namespace", name: null, end: Number.POSITIVE_INFINITY };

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
  constructor: "local",
  target: "local",
};

/** The blank identifier, or what a syntax error made of a name. */
const isAnonymous = (name: string): boolean => name === "" || name === "_" || name.includes("\n");

/** Gives definitions their containers and lines, and drops the locals. They must be added in the order of their starts. */
export class OutlineBuilder {
  readonly definitions: Definition[] = [];
  readonly #text: Buffer;
  readonly #lines: LineIndex;
  readonly #scopes = [FILE];

  constructor(text: Buffer, lines: LineIndex) {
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

  add(raw: RawDefinition): void {
    const { start, end, isDeclaration } = raw;
    const scope = this.#ownerOf(raw);
    if (scope.kind === "local" && raw.container === undefined && isValue(raw.kind)) return;
    const name = this.nameAt(raw.nameStart, raw.nameEnd);
    const container = raw.container ?? scope.name;
    const isMember = raw.container !== undefined || scope.kind === "type";
    const kind = isMember ? asMember(raw.kind, name === container) : raw.kind;
    const opened = SCOPE_OF[kind];
    if (opened) this.#scopes.push({ kind: opened, name, end, opener: raw, outer: scope });
    if (isAnonymous(name)) return;
    const firstLine = this.#lines.lineAt(start);
    const line = this.#lines.lineAt(raw.nameStart);
    const column =
      (marksAround(this.#text, raw.nameStart, raw.nameEnd) > 0 ? 1 : 0) + raw.nameStart - this.#lines.startOf(line) + 1;
    const lastLine = this.#lastLine(raw);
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

  #ownerOf(raw: RawDefinition): LexicalScope {
    const inner = this.#scopeAt(raw.start);
    return inner.opener && !owns(inner.opener, raw) ? (inner.outer ?? FILE) : inner;
  }

  #scopeAt(offset: number): LexicalScope {
    const scopes = this.#scopes;
    while (scopes[scopes.length - 1].end <= offset) scopes.pop();
    return scopes[scopes.length - 1];
  }

  #lastLine({ nameEnd, end }: RawDefinition): number {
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
function owns(outer: RawDefinition, inner: RawDefinition): boolean {
  // Names that share a statement: `int f(), g();` and `all check:`
  if (outer.end === inner.end && (outer.start === inner.start || inner.kind === "target")) return false;
  // In `typedef struct node { int x; } node_t`, the name at the end stands in only for a missing one.
  return outer.nameStart < inner.start || isValue(inner.kind);
}

function asMember(kind: DefinitionKind, isNamedAsOwner: boolean): DefinitionKind {
  if (kind === "function") return isNamedAsOwner ? "constructor" : "method";
  return kind === "variable" ? "field" : kind;
}

/** Adds to the outline what the patterns find in masked code. Of two that find one name, the first counts. */
export function findPatterns(source: string, patterns: readonly LinePattern[], outline: OutlineBuilder): void {
  let blocks: Map<number, number> | undefined;
  const raw: RawDefinition[] = [];
  for (const { kind, pattern, rest } of patterns) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
      const nameEnd = pattern.lastIndex;
      const nameStart = nameEnd - match[1].length;
      let end = nameEnd;
      if (rest === "block") {
        blocks ??= blockEnds(source);
        end = blocks.get(endOfMatch(BLOCK_HEAD, source, nameEnd)) ?? nameEnd;
      } else if (rest) {
        end = endOfMatch(rest, source, nameEnd);
      }
      // A match may start with the blanks that were a comment.
      let start = match.index;
      while (start < nameStart && source.charCodeAt(start) <= 32) start++;
      raw.push({ kind, nameStart, nameEnd, start, end, container: undefined, isDeclaration: false });
    }
  }
  raw.sort((a, b) => a.nameStart - b.nameStart);
  for (let i = 0; i < raw.length; i++) if (raw[i].nameStart !== raw[i - 1]?.nameStart) outline.add(raw[i]);
}

/** From a name to the brace of its block: parameters, the rest of their line, and blanks. */
const BLOCK_HEAD = /(?:\s*\([^{};]{0,2000}?\))?(?:[^{};\n]|\n\s*(?=extends|implements|throws|returns)){0,500}\s*\{/y;

function endOfMatch(sticky: RegExp, source: string, from: number): number {
  sticky.lastIndex = from;
  return sticky.test(source) ? sticky.lastIndex : from;
}

/** From the offset after each opening brace to that after its closing one. */
function blockEnds(source: string): Map<number, number> {
  const ends = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: brace, index } of source.matchAll(/[{}]/g)) {
    if (brace === "{") open.push(index + 1);
    else ends.set(open.pop() ?? -1, index + 1);
  }
  return ends;
}
