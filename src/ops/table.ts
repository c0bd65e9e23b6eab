// Every operation, declared once. The library, the commands, the HTTP API with its OpenAPI document, `--server` and MCP
// take their parameters from here, and run them through `ask`. Each loads its code when it is first asked.

import type { ScopeOptions } from "../corpus/branches.ts";
import type { CallOptions, Corpus } from "../model/corpus.ts";
import { DEFAULT_HITS, MAX_GREP_LINES, MAX_NAME_CHARS, MAX_PAGE_HITS, MAX_RULES_CHARS } from "../model/limits.ts";
import { SORTS } from "../model/page.ts";
import { PREVIEW_MODES } from "../model/preview.ts";
import { repositoryAround } from "../model/repository-filter.ts";
import { QUERY_LIMITS } from "../query/parser.ts";
import type { Address } from "./browse/files.ts";
import { type Operation, operation, type Parameter, type Prepared } from "./operation.ts";

import type { Schemas } from "./schemas.ts";

const text = (help: string, most = MAX_NAME_CHARS) => ({ type: "text", help, most }) as const;
const list = (help: string, singular?: string) => ({ type: "list", help, singular, most: MAX_NAME_CHARS }) as const;
const count = (help: string, least: number, most?: number) => ({ type: "count", help, least, most }) as const;
const flag = (help: string) => ({ type: "switch", help }) as const;
const choice = (help: string, choices: readonly string[]) => ({ type: "choice", help, choices }) as const;
const required = <Declared extends Parameter>(parameter: Declared): Declared => ({ ...parameter, isRequired: true });
const query = (help: string) => text(help, QUERY_LIMITS.characters);
const subject = (help: string) => required({ ...query(help), isFilled: true });

const where = { ...query("Only files that pass these filters, such as path:src/ -is:test"), value: "FILTERS" };
const branches = {
  ...list("Search these branches and tags instead; HEAD is each default branch", "branch"),
  value: "GLOB",
};
/** `ask` narrows the corpus by these, so an operation need only declare them. */
const SCOPE = { where, branches };

const cursor = { ...text("Go on from where an earlier page ended", 4 * MAX_NAME_CHARS), value: "CURSOR" };
const PAGE = {
  ...SCOPE,
  limit: { ...count("The most files, or all with 0", 0, MAX_PAGE_HITS), served: DEFAULT_HITS },
  cursor,
};
const sort = { ...choice("Put the best (the default), the newest or the largest files first", SORTS), value: "ORDER" };
const RANKING = {
  ...PAGE,
  sort,
  exact: flag("Find no other styles and no typos"),
  explain: flag("Give the signals that ranked each file"),
  typosAsLastResort: flag("Look for typos only if nothing matches directly"),
};
const NAME = {
  q: subject("A name such as parseConfig, Parser.parse or Parser::parse, and any filters"),
  ...PAGE,
  sort,
  exact: flag("Find this very name, and no near one"),
  from: {
    ...text("The file in which the name was met, as answers show its path; files near it come first"),
    value: "PATH",
  },
};
const lang = {
  ...text("The language of the pattern and the files, such as go; by default each file's own"),
  value: "LANG",
};

const repo = text("A hit's repo. Without it, the path starts with the repository's name, if there are several");
const ref = text("An indexed branch or tag, or the commit of one; by default the default branch");
const FILE = { repo, ref, path: required(text("A hit's path")) };

const A_PAGE = { answer: ({ page }: Schemas) => page, list: "hits" };

/** An operation on one file or directory. */
const atAddress =
  <Args extends Address, Answer>(load: () => Promise<(corpus: Corpus, address: Args) => Promise<Answer> | Answer>) =>
  async () => {
    const answer = await load();
    return (args: Args): Prepared<Answer> => ({
      filter: () => repositoryAround(args.repo ?? args.path ?? ""),
      run: (corpus) => answer(corpus, args),
    });
  };

export const operations = {
  search: operation({
    summary: "Files that match a query, best first",
    parameters: {
      q: subject("A query, as for dowse search"),
      ...RANKING,
      limit: { ...PAGE.limit, help: "The most files, or all with 0 (default 20)" },
      snippets: count("The most lines of each file, or all with 0 (default 3)", 0),
    },
    ...A_PAGE,
    load: async () => (await import("./search/search.ts")).prepareSearch,
  }),

  files: operation({
    summary: "Files whose paths match a query",
    parameters: { q: query("A query, whose terms are looked for in paths; an empty one lists all files"), ...RANKING },
    ...A_PAGE,
    load: async () => (await import("./search/search.ts")).prepareFiles,
  }),

  def: operation({
    summary: "Where a name is defined",
    parameters: NAME,
    ...A_PAGE,
    load: async () => (await import("./symbols/def-refs.ts")).prepareDef,
  }),

  refs: operation({
    summary: "Where a name is used",
    parameters: NAME,
    ...A_PAGE,
    load: async () => (await import("./symbols/def-refs.ts")).prepareRefs,
  }),

  match: operation({
    summary: "Code that matches a structural pattern",
    parameters: {
      q: query("A pattern of ast-grep: valid code with metavariables"),
      rules: text("Instead of a pattern, the text of a rule file", MAX_RULES_CHARS),
      lang,
      ...PAGE,
    },
    ...A_PAGE,
    load: async () => (await import("./match/match-page.ts")).prepareMatch,
  }),

  rewrite: operation({
    summary: "The diff of a rewrite, which changes nothing",
    parameters: {
      q: subject("What to replace"),
      replacement: required(query("May use the pattern's $A or $1")),
      mode: choice(
        "structural, the default: as match. word: exactly this whole word. rename: every style of a name, in code and comments",
        PREVIEW_MODES,
      ),
      everywhere: flag("A rename also changes strings, data and prose"),
      allowMerge: flag("A rename goes on where two names of a file become one"),
      lang,
      where,
      skip: count("How many of the changed files to pass over, to go on", 0),
    },
    answer: ({ preview }) => preview,
    list: "diffs",
    asNamed: true,
    load: async () => (await import("./rewrite/preview.ts")).preparePreview,
  }),

  suggest: operation({
    summary: "Ways to finish the last term of a query",
    parameters: {
      q: required(query("A query as typed so far")),
      ...SCOPE,
      limit: count("The most suggestions", 1, 100),
    },
    answer: ({ suggestions }) => suggestions,
    list: "suggestions",
    load: async () => (await import("./suggest/suggest.ts")).prepareSuggestions,
  }),

  grep: operation({
    summary: "Lines that match a regex, in path order",
    parameters: {
      q: required({ ...list("A regex in ripgrep's dialect, or several"), most: QUERY_LIMITS.characters }),
      ignoreCase: flag("Match in any case"),
      smartCase: flag("Match in any case, unless the pattern has a capital"),
      fixedStrings: flag("The pattern is plain text"),
      word: flag("Whole words only"),
      hidden: flag("Also the hidden files that git tracks"),
      globs: list("Only such files: *.go, !*_test.go, src/api/**", "glob"),
      iglob: list("The same, in any case"),
      types: list("Only files of one of ripgrep's types", "type"),
      typeNot: list("No files of these types"),
      below: text("An organization, a repository, or a repository's name and a path in it"),
      ...SCOPE,
      maxCount: count("The most lines of each file; 1 lists the files", 1),
      limit: { ...count("The most lines", 0, MAX_GREP_LINES), served: 1000 },
      cursor,
    },
    answer: ({ grepPage }) => grepPage,
    list: "files",
    asNamed: true,
    load: async () => (await import("./grep/page.ts")).prepareGrepPage,
  }),

  outline: operation({
    summary: "All that a file defines, in its order",
    parameters: { ...FILE, branches },
    answer: ({ outline }) => outline,
    list: "definitions",
    load: atAddress(async () => (await import("./browse/files.ts")).outlineOf),
  }),

  file: operation({
    summary: "A file's first lines, outline, refs and last commit",
    parameters: FILE,
    answer: ({ file }) => file,
    list: "outline",
    load: atAddress(async () => (await import("./browse/files.ts")).readFile),
  }),

  lines: operation({
    summary: "A range of a file's lines",
    parameters: {
      ...FILE,
      branches,
      from: count("The first line, from 1", 1),
      to: count("The last line, which is included", 1),
    },
    answer: ({ lines }) => lines,
    list: "lines",
    load: atAddress(async () => (await import("./browse/files.ts")).readLines),
  }),

  raw: operation({
    summary: "A file's text",
    parameters: FILE,
    answer: ({ bytes }) => bytes,
    load: atAddress(async () => (await import("./browse/files.ts")).readText),
  }),

  tree: operation({
    summary: "A directory's entries",
    parameters: { repo, ref, path: text("A directory; by default the root") },
    answer: ({ directory }) => directory,
    list: "entries",
    load: atAddress(async () => (await import("./browse/files.ts")).readDirectory),
  }),

  blame: operation({
    summary: "The commit that last changed each line",
    parameters: FILE,
    answer: ({ blame }) => blame,
    list: "ranges",
    load: atAddress(async () => (await import("./browse/history.ts")).blame),
  }),

  origins: operation({
    summary: "The branch, last commit and link of files, which the hits of a served directory lack",
    parameters: { repo: required(text("A hit's repo")), path: required(list("The path of each hit")) },
    answer: ({ origins }) => origins,
    list: "origins",
    load: async () => (await import("./browse/history.ts")).prepareOrigins,
  }),

  repos: operation({
    summary: "The repositories, their refs and their syncs",
    parameters: {},
    answer: ({ repositories }) => repositories,
    list: "repositories",
    load: async () => (await import("./browse/overview.ts")).prepareStatus,
  }),

  examples: operation({
    summary: "Queries that show the syntax",
    parameters: {},
    answer: ({ examples }) => examples,
    list: "examples",
    load: async () => (await import("./browse/overview.ts")).prepareExamples,
  }),

  symbols: operation({
    summary: "The definitions whose names are near what is being typed",
    parameters: {},
    load: async () => (await import("./symbols/editor.ts")).prepareSymbols,
  }),

  locateDefinitions: operation({
    summary: "Where exactly this name is defined, as an editor counts",
    parameters: {},
    load: async () => (await import("./symbols/editor.ts")).prepareLocateDefinitions,
  }),

  locateUses: operation({
    summary: "Where exactly this name is used, as an editor counts",
    parameters: {},
    load: async () => (await import("./symbols/editor.ts")).prepareLocateUses,
  }),
};

type Table = typeof operations;
export type OperationName = keyof Table;
export type ArgumentsOf<Name extends OperationName> = Parameters<Awaited<ReturnType<Table[Name]["load"]>>>[0] &
  ScopeOptions &
  CallOptions;
export type AnswerOf<Name extends OperationName> =
  Table[Name] extends Operation<infer _, infer Answer> ? Answer : never;

/** Runs an operation: in this process, on a server's threads, or on a server far away. */
export type Ask = <Name extends OperationName>(name: Name, args: ArgumentsOf<Name>) => Promise<AnswerOf<Name>>;
