// The one place that runs ast-grep's matcher. It reaches tree-sitter through a few JavaScript calls, which are answered
// here from our own parser, so that it shares the grammars, the limits and the recovery from a crash.

import { readFileSync } from "node:fs";
import { compileFunction } from "node:vm";
import type * as AstGrep from "@ast-grep/wasm";
import type { Language, Node } from "web-tree-sitter";
import { assetPath } from "../../base/assets.ts";
import { countWhile } from "../../text/binary-search.ts";
import type { ParseFailure } from "../limits.ts";
import { type Parse, withParser } from "../parser.ts";
import { type PatternSyntax, SIGILS, type Sigil } from "./languages.ts";

export type SgNode = AstGrep.SgNode;

/** As much of a node as the matcher reads before it passes over one of the wrong kind. */
export type MatcherRoot = Pick<Node, "typeId" | "children">;

/** A grammar and the matcher. What they give lasts until the session ends. */
export interface MatcherSession {
  readonly syntax: PatternSyntax;
  parse(text: string): Node;
  /** For a tree that is to be deleted before the session ends. */
  readonly parseTree: Parse;
  /** The same session, for patterns with another sigil. */
  with(sigil: Sigil): MatcherSession;
  /** A node as the matcher sees it. Only transforms read `source`, by code point. */
  adopt(root: MatcherRoot, source?: string): SgNode;
}

interface Host {
  readonly language: Language;
  parse(text: string): { readonly rootNode: MatcherRoot };
}

type Bindings = typeof AstGrep & WebAssembly.ModuleImports & { __wbg_set_wasm(exports: unknown): void };

let host: Host;

const treeSitter = {
  Language: { load: async () => ({}) },
  Parser: class {
    static async init(): Promise<void> {}
    setLanguage(): void {}
    get language(): Language {
      return host.language;
    }
    parse(text: string): unknown {
      return host.parse(text);
    }
  },
};

/** The bindings keep their instance in a variable, so each instance needs a copy of them. */
async function load(): Promise<Bindings> {
  const module = { exports: {} as Bindings };
  compileFunction(readFileSync(assetPath("ast-grep/bindings.cjs"), "utf8"), ["module", "require"])(
    module,
    () => treeSitter,
  );
  const bindings = module.exports;
  const wasm = new WebAssembly.Module(readFileSync(assetPath("ast-grep/matcher.wasm")));
  const { exports } = new WebAssembly.Instance(wasm, { "./wasm_bg.js": bindings });
  bindings.__wbg_set_wasm(exports);
  (exports.__wbindgen_start as () => void)();
  await bindings.initializeTreeSitter();
  await bindings.registerDynamicLanguage(
    Object.fromEntries(SIGILS.map((sigil) => [sigil, { libraryPath: "", expandoChar: sigil }])),
  );
  return bindings;
}

/** Go ends a text that lacks a line feed with a token of no name, which web-tree-sitter calls an ERROR. */
function withoutEndToken(root: Node): Node {
  const { lastChild } = root;
  if (lastChild?.type !== "ERROR" || lastChild.isError) return root;
  return Object.create(root, { children: { value: root.children.slice(0, -1) } });
}

let loaded: Promise<Bindings> | undefined;

/** Lends a session to `use`, as `withParser` does a parser. */
export async function withSession<T>(
  syntax: PatternSyntax,
  use: (session: MatcherSession) => T,
  onFailure: (failure: ParseFailure) => T,
): Promise<T> {
  loaded ??= load();
  const bindings = await loaded;
  const run = (parseTree: Parse, language: Language): T => {
    const parse = (text: string): Node => withoutEndToken(parseTree(text).rootNode);
    const forPatterns: Host = { language, parse: (text) => ({ rootNode: parse(text) }) };
    const sessionWith = (sigil: Sigil): MatcherSession => ({
      syntax: { ...syntax, sigil },
      parse,
      parseTree,
      with: sessionWith,
      adopt(rootNode, source = "") {
        host = { language, parse: () => ({ rootNode }) };
        const root = bindings.parse(sigil, source).root();
        host = forPatterns;
        return root;
      },
    });
    return use(sessionWith(syntax.sigil));
  };
  return withParser(syntax.grammar, run, (failure) => {
    loaded = undefined;
    return onFailure(failure);
  });
}

// The matcher's transforms cut the source by code points, at the positions that tree-sitter gives in UTF-16 units.

/** The positions of a text in both units. */
export class CodePoints {
  /** Where each character of two units starts, in units. */
  readonly #pairs: number[];

  constructor(text: string) {
    this.#pairs = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), ({ index }) => index);
  }

  toUnits(point: number): number {
    return point + countWhile(this.#pairs.length, (i) => this.#pairs[i] - i < point);
  }

  /** A node, and all that is reached from it, with positions in code points. */
  view<T>(value: T): T {
    if (this.#pairs.length === 0 || typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.view(item)) as T;
    return new Proxy(value, {
      get: (target, key) => {
        const member = Reflect.get(target, key);
        if (typeof member === "function") return (...args: unknown[]) => this.view(member.apply(target, args));
        if (key !== "startIndex" && key !== "endIndex") return this.view(member);
        return Number(member) - countWhile(this.#pairs.length, (i) => this.#pairs[i] < Number(member));
      },
    });
  }
}
