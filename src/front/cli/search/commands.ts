// The commands that ask an operation of the table. Their flags are its parameters.

import { statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { DowseError, reasonOf } from "../../../base/errors.ts";
import { pathInside } from "../../../base/platform.ts";
import { jsonLine } from "../../../base/printable.ts";
import type { Dowse } from "../../../engine/dowse.ts";
import type { Flag, FlagTable, FlagValues } from "../../../model/flags.ts";
import { refusePaths } from "../../../ops/match/paths.ts";
import { type Parameter, parametersOf } from "../../../ops/operation.ts";
import { type AnswerOf, type ArgumentsOf, type Ask, type OperationName, operations } from "../../../ops/table.ts";
import { realPath } from "../../../sources/entries.ts";
import { nativePath } from "../../../text/paths.ts";
import { type Command, type Description, type ExitStatus, type Io, serverFlag } from "../command.ts";
import { collectWithShorts, patternFlag, readRules } from "../flags/ast-grep.ts";
import { collectFlags } from "../flags/parse.ts";
import { withProgress } from "../progress.ts";
import { facetsText, omissionLines, outlineText, printHits, printRemarks } from "./printer.ts";

/** Parameters that a command takes as arguments, or sets itself. */
const NOT_FLAGS = new Set(["q", "path", "repo", "ref", "rules", "typosAsLastResort"]);

const TARGET_FLAGS = {
  all: { help: "Search all named repositories instead" },
  server: serverFlag,
  json: { help: "Print the answer as JSON" },
} as const satisfies FlagTable;

const PAGE_FLAGS = {
  dir: { value: "DIR", help: "Search DIR instead of the current directory" },
  ...TARGET_FLAGS,
  facets: { help: "Count the files by repository, organization, language, file name and directory" },
} as const satisfies FlagTable;

type Given = FlagValues<typeof PAGE_FLAGS> & Readonly<Record<string, unknown>>;

function flagOf(parameter: Parameter): Flag {
  const { help } = parameter;
  if (parameter.type === "switch") return { help };
  if (parameter.type === "count") return { help, value: "NUM" };
  const choices = "choices" in parameter ? parameter.choices : undefined;
  return { help, value: parameter.value ?? "TEXT", repeats: parameter.type === "list", choices };
}

const flagged = (name: OperationName): [string, Parameter][] =>
  parametersOf(operations[name]).filter(([key]) => !NOT_FLAGS.has(key));

const flagsOf = (name: OperationName): FlagTable =>
  Object.fromEntries(flagged(name).map(([key, parameter]) => [parameter.singular ?? key, flagOf(parameter)]));

/** Asks the server that `--server` names, or else this machine's engine. `dir` is absolute. */
async function answerOf<Name extends OperationName>(
  name: Name,
  own: Partial<ArgumentsOf<Name>> & { readonly dir?: string },
  given: Given,
  io: Io,
  dowse: Dowse,
): Promise<AnswerOf<Name>> {
  const { server, all } = given;
  if (server !== undefined && own.dir !== undefined)
    throw new DowseError("bad-argument", "--server and --dir exclude each other; narrow it with repo: and path:");
  const engine: { readonly ask: Ask } =
    server === undefined ? dowse : new (await import("../../../engine/client.ts")).Client(server, io.env);
  const args = Object.fromEntries(flagged(name).map(([key, { singular = key }]) => [key, given[singular]]));
  return withProgress(io, (call) => engine.ask(name, { ...args, ...own, ...call, all } as ArgumentsOf<Name>));
}

type PageName = "search" | "files" | "def" | "refs" | "match";

/** Asks for a page as the flags say, and prints it. */
async function runPage(
  name: PageName,
  own: Partial<ArgumentsOf<PageName>>,
  given: Given,
  io: Io,
  dowse: Dowse,
): Promise<ExitStatus> {
  const dir = given.all || given.server !== undefined ? given.dir : (given.dir ?? ".");
  // A pipe's lines carry no label, so typo matches must not mix with direct ones there.
  const typosAsLastResort = !given.json && !io.stdout.isTerminal;
  const absolute = dir === undefined ? undefined : resolve(io.cwd, dir);
  const page = await answerOf(name, { ...own, typosAsLastResort, dir: absolute }, given, io, dowse);
  if (given.json) {
    await io.stdout.write(jsonLine(page));
  } else {
    await printHits(page.hits, io, dir, name === "files");
    if (given.facets) await io.stdout.write(facetsText(page, io));
    await printRemarks(page, io);
  }
  return page.hits.length > 0 ? 0 : 1;
}

/** A command whose arguments together are the query. `check` may refuse them, or warn. */
function pageCommand(
  description: Omit<Description, "flags" | "name"> & { readonly name: PageName },
  check?: (words: readonly string[], io: Io) => Promise<void>,
): Command<Dowse> {
  const syntax = { flags: { ...PAGE_FLAGS, ...flagsOf(description.name) }, longOnly: true };
  return {
    ...description,
    ...syntax,
    async run(args, io, dowse) {
      const { flags, positionals } = collectFlags(args, syntax);
      await check?.(positionals, io);
      return runPage(description.name, { q: positionals.join(" ") }, flags, io, dowse);
    },
  };
}

async function checkQuery(words: readonly string[], io: Io): Promise<void> {
  if (words.join("").trim() === "")
    throw new DowseError("bad-argument", "search needs a query, as in: dowse search parse config");
  const flagLike = words.find((word) => /^-[a-z]$/i.test(word));
  const remedy = "search has long flags only, and `dowse grep` takes ripgrep's";
  if (flagLike)
    await io.stderr.write(`dowse: ${flagLike} leaves out every file that holds "${flagLike[1]}"; ${remedy}\n`);
}

export const searchCommand = pageCommand(
  {
    name: "search",
    summary: "Find files by what they hold, best first, in any style of a name and despite typos",
    usage: "[FLAGS] QUERY...",
    details: `A file must hold every term, in its text or its path. Whatever is not syntax is text.

  "a phrase"   /regex/   -excluded   a OR b   (grouped)
  path:src/   path:*.go   filename:main   lang:python   content:text   case:yes
  sym:name   in:code   in:comment   in:string   is:test   is:vendored   is:generated
  With --all:   repo:api   org:acme   branch:release/*   is:fork   is:archived   type:repo`,
    examples: [
      ["dowse search parse config", "Find parseConfig, parse_config, and the two words near each other"],
      ["dowse search parseConfgi lang:go -is:test", "Find parseConfig in Go, outside tests"],
      [`dowse search '"rm -rf"' 'path:*.sh'`, "Find a phrase; the outer quotes are the shell's"],
      ["dowse search -- --force", "Find text that starts with two dashes"],
    ],
  },
  checkQuery,
);

export const filesCommand = pageCommand({
  name: "files",
  summary: "Find files by their paths, best first, or list them all",
  usage: "[FLAGS] [QUERY...]",
  details: "The query is that of `dowse search`, but its terms are looked for in paths only.",
  examples: [
    ["dowse files user service", "Find UserService.java and user_service.py"],
    ["dowse files lang:rust -is:test", "List the Rust files that are not tests"],
  ],
});

export const defCommand = pageCommand({
  name: "def",
  summary: "Find where a name is defined",
  usage: "[FLAGS] NAME [FILTER...]",
  details:
    "A name that nothing defines gets the nearest names that something does. Filters are those of `dowse search`.",
  examples: [
    ["dowse def parseConfig", "Find the function, type or variable of that name"],
    ["dowse def Parser.parse", "Find one type's method; Parser::parse does the same"],
    ["dowse def New lang:go path:net/", "Look only in some files"],
  ],
});

export const refsCommand = pageCommand({
  name: "refs",
  summary: "Find where a name is used, outside comments and strings",
  usage: "[FLAGS] NAME [FILTER...]",
  details:
    "It goes by name alone, so things that share a name are not told apart. Filters are those of `dowse search`.",
  examples: [
    ["dowse refs parseConfig", "List each line that has this whole identifier, defining files first"],
    ["dowse refs parseConfig -is:test", "Leave out the tests"],
  ],
});

const matchFlags = {
  pattern: patternFlag,
  rules: { value: "FILE", help: "Find what the rules in this file of ast-grep's YAML match, instead of a pattern" },
  ...PAGE_FLAGS,
  ...flagsOf("match"),
  lang: { ...flagsOf("match").lang, short: "l" },
} as const;

export const matchCommand: Command<Dowse> = {
  flags: matchFlags,
  longOnly: true,
  name: "match",
  usage: "[FLAGS] PATTERN [PATH...]",
  summary: "Find code by its syntax, with ast-grep's patterns and rules",
  details: "A pattern is code in which $A stands for any one node, and $$$A for any number of them.",
  examples: [
    ["dowse match 'strings.Replace($S, $A, $B, -1)'", "Find these calls, however they are laid out"],
    ["dowse match --lang c --where 'path:net/' '$A == $A'", "A repeated name must match the same code"],
    ["dowse match -l go -p 'defer $F.Close()' cmd/ main.go", "Search some paths, with ast-grep's flags"],
    ["dowse match --rules lint.yml", "Run a file of rules"],
  ],
  async run(args, io, dowse) {
    const { flags, positionals } = collectWithShorts(
      args,
      matchFlags,
      (asText) => asText.positionals.length === 1 && (asText.flags.rules ?? asText.flags.pattern) === undefined,
    );
    const q = flags.pattern ?? (flags.rules === undefined ? positionals.shift() : undefined);
    if ((q === undefined) === (flags.rules === undefined))
      throw new DowseError(
        "bad-argument",
        "match takes one pattern in single quotes, or --rules FILE, and then any paths",
      );
    const rules = flags.rules === undefined ? undefined : readRules(io.cwd, flags.rules);
    const paths = positionals.map((path) => resolve(io.cwd, path));
    if (flags.server !== undefined) refusePaths("--server", paths);
    return runPage("match", { q, rules, rulesPath: flags.rules, paths }, flags, io, dowse);
  },
};

const outlineSyntax = { flags: { ...TARGET_FLAGS, ...flagsOf("outline") }, longOnly: true };

export const outlineCommand: Command<Dowse> = {
  ...outlineSyntax,
  name: "outline",
  summary: "List all that a file defines",
  usage: "[FLAGS] PATH",
  details: "With --all or --server, the path starts with its repository's name.",
  examples: [["dowse outline src/parser.ts", "List its classes, functions and so on, with their lines"]],
  async run(args, io, dowse) {
    const { flags, positionals } = collectFlags(args, outlineSyntax);
    const [path] = positionals;
    if (positionals.length !== 1)
      throw new DowseError("bad-argument", "outline takes one file, as in: dowse outline src/parser.ts");
    const address = flags.all || flags.server !== undefined ? { path } : fileOnDisk(io.cwd, path);
    const outline = await answerOf("outline", address, flags, io, dowse);
    await io.stdout.write(flags.json ? jsonLine(outline) : outlineText(path, outline.definitions, io));
    if (!flags.json) for (const line of omissionLines(outline)) await io.stderr.write(`${line}\n`);
    return outline.definitions.length > 0 ? 0 : 1;
  },
};

/** The directory to search for a typed path, and the file's path in it. A symbolic link stands for what it points to. */
function fileOnDisk(cwd: string, typed: string): { dir: string; path: string } {
  let real: string;
  try {
    real = realPath(resolve(cwd, typed));
  } catch (cause) {
    throw new DowseError(
      "not-found",
      `cannot open ${typed}: ${reasonOf(cause)}; \`dowse files\` finds a file by its name`,
      { cause },
    );
  }
  if (statSync(nativePath(real)).isDirectory())
    throw new DowseError("bad-argument", `${typed} is a directory; outline takes one file`);
  const path = pathInside(realPath(cwd), real);
  return path === undefined ? { dir: dirname(real), path: basename(real) } : { dir: cwd, path };
}
