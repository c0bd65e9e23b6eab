// The one place that runs tree-sitter. Each thread has its own runtime, and loads a grammar when it first needs it.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import type * as TreeSitter from "web-tree-sitter";
import { assetPath } from "../base/assets.ts";
import { reasonOf } from "../base/errors.ts";
import { memoized } from "../base/memoized.ts";
import { Overrun, type ParseFailure, TOO_MUCH_WORK } from "./limits.ts";

// Steps and reads, unlike time, are the same on every run.

/** Real code takes one or two steps for each character. */
const maxParserSteps = (characters: number): number => 100_000 + 20 * characters;

/** A grammar's scanner may look far ahead again and again, which takes no step. */
const maxCharactersRead = (characters: number): number => (4 << 20) + 100 * characters;

/** For the rare text on which single steps are slow. */
const MAX_PARSE_SECONDS = 20;

/** tree-sitter reports progress once in this many steps. */
const STEPS_PER_REPORT = 100;

/** The parser copies a chunk each time that it leaves the last one, in either direction. */
const CHUNK_CHARACTERS = 512;

/** An instance of tree-sitter's WebAssembly module, whose memory all its grammars share. It gives the parser of each. */
type Runtime = (grammar: string) => Promise<TreeSitter.Parser>;

function newRuntime(): Runtime {
  const library = loadLibrary();
  // While a module lives, V8 shares its code with every other that is made of the same bytes.
  const unoptimised: WebAssembly.Module[] = [];
  return memoized(async (grammar) => {
    const { Language, Parser } = await library;
    const wasm = readFileSync(assetPath(`grammars/${grammar}.wasm`));
    if (UNOPTIMISED_GRAMMARS.includes(grammar)) unoptimised.push(compileUnoptimised(wasm));
    return new Parser().setLanguage(await Language.load(wasm));
  }, new Map());
}

async function loadLibrary(): Promise<typeof TreeSitter> {
  const require = createRequire(import.meta.url);
  const library: typeof TreeSitter = require("web-tree-sitter");
  // The library keeps its instance in a module variable, so only a new copy of the module has a new memory.
  delete require.cache[require.resolve("web-tree-sitter")];
  // What it would print before it aborts is in the error too.
  await library.Parser.init({ printErr: () => {} });
  return library;
}

let runtime: Runtime | undefined;

export type Parse = (text: string) => TreeSitter.Tree;

/** Lends a grammar's parser to `use`, whose trees last until it returns. Anything that it throws counts as a crash. */
export async function withParser<T>(
  grammar: string,
  use: (parse: Parse, language: TreeSitter.Language) => T,
  onFailure: (failure: ParseFailure) => T,
): Promise<T> {
  runtime ??= newRuntime();
  const used = runtime;
  const parser = await used(grammar);
  if (used !== runtime) return withParser(grammar, use, onFailure);
  try {
    const trees: TreeSitter.Tree[] = [];
    const result = use(
      (text) => trees[trees.push(parseWithinLimits(parser, text)) - 1],
      parser.language as TreeSitter.Language,
    );
    for (const tree of trees) tree.delete();
    return result;
  } catch (error) {
    // The parser was left halfway, so nothing in that memory can be trusted.
    runtime = undefined;
    if (error instanceof Overrun) return onFailure({ kind: "too-slow", reason: `parsing it takes ${error.message}` });
    const why = reasonOf(error).replace("Maximum call stack size exceeded", "the code is nested too deeply");
    return onFailure({ kind: "crashed", reason: `the parser failed: ${why}` });
  }
}

function parseWithinLimits(parser: TreeSitter.Parser, text: string): TreeSitter.Tree {
  let steps = maxParserSteps(text.length);
  let characters = maxCharactersRead(text.length);
  const deadline = performance.now() + 1000 * MAX_PARSE_SECONDS;
  const progressCallback = (): void => {
    steps -= STEPS_PER_REPORT;
    if (steps < 0) throw new Overrun(TOO_MUCH_WORK);
    if (performance.now() > deadline) throw new Overrun(`more than ${MAX_PARSE_SECONDS} seconds`);
  };
  const chunkAt = (index: number): string => {
    characters -= CHUNK_CHARACTERS;
    if (characters < 0) throw new Overrun(TOO_MUCH_WORK);
    const last = index + CHUNK_CHARACTERS - 1;
    const splitsPair = (text.codePointAt(last) ?? 0) > 0xffff;
    return text.slice(index, splitsPair ? last : last + 1);
  };
  const tree = parser.parse(chunkAt, null, { progressCallback });
  if (!tree) throw new Error("it gave no tree");
  // The tree reads the text of its nodes in the same way.
  characters = Number.POSITIVE_INFINITY;
  return tree;
}

// V8 optimises a hot WebAssembly function in the background, and a process cannot exit before that ends. For most
// grammars it takes a fraction of a second. Swift's lexer, one function of 435 KB, takes seconds and gains little.

const UNOPTIMISED_GRAMMARS = ["swift"];

const OPTIMISING_FLAGS = ["wasm-tier-up", "wasm-dynamic-tiering", "wasm-lazy-compilation"];

/** V8 has no such switch for one module, so the process's flags are off while this one is compiled. */
function compileUnoptimised(wasm: BufferSource): WebAssembly.Module {
  for (const flag of OPTIMISING_FLAGS) setFlagsFromString(`--no-${flag}`);
  try {
    return new WebAssembly.Module(wasm);
  } finally {
    for (const flag of OPTIMISING_FLAGS.toReversed()) setFlagsFromString(`--${flag}`);
  }
}
