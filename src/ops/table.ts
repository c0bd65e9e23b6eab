// Every operation, declared once. The library, the commands, the HTTP API with its OpenAPI document, `--server` and MCP
// take their parameters from here, and run them through `ask`. Each loads its code when it is first asked.

import { DowseError } from "../base/errors.ts";
import type { ScopeOptions } from "../corpus/branches.ts";
import type { CallOptions, Corpus } from "../model/corpus.ts";
import { DEFAULT_HITS, MAX_GREP_LINES, MAX_NAME_CHARS, MAX_PAGE_HITS, MAX_RULES_CHARS } from "../model/limits.ts";
import type { Page } from "../model/page.ts";
import type { PreviewQuestion } from "../model/preview.ts";
import { PREVIEW_MODES } from "../model/preview.ts";
import type { RepositoryFilter } from "../model/repository-filter.ts";
import { NO_ROWS } from "../model/repository-filter.ts";
import { QUERY_LIMITS } from "../query/parser.ts";
import type { Address } from "./browse/files.ts";
import type { StatusOptions } from "./browse/repository-status.ts";
import type { GrepPageOptions } from "./grep/page.ts";
import type { MatchOptions } from "./match/match-page.ts";
import type { Call, Prepared } from "./operation.ts";
import { choice, count, flag, list, type Operation, operation, required, text } from "./operation.ts";
import { SORTS } from "./page.ts";
import type { Schemas } from "./schemas.ts";
import type { SearchOptions } from "./search/search.ts";
import type { SuggestOptions } from "./suggest/suggest.ts";
import type { LocateOptions, UsesOptions } from "./symbols/locate.ts";
import type { Name } from "./symbols/name.ts";
import type { NameOptions } from "./symbols/name-page.ts";
import type { SymbolsOptions } from "./symbols/symbols.ts";

type Asked<Options, Subject = string> = Options & { readonly q: Subject };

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

/** The filter of a question about one file or directory. */
const ofAddress =
  ({ repo, path = "" }: Address) =>
  (): RepositoryFilter => ({
    kind: "repositories",
    choose: (all) => (all.length === 1 ? all : all.filter(({ name }) => `${repo ?? path}/`.startsWith(`${name}/`))),
  });

function atAddress<Args extends Address, Answer>(
  load: () => Promise<(corpus: Corpus, address: Args, call: Call) => Promise<Answer> | Answer>,
) {
  return async (address: Args): Promise<Prepared<Answer>> => {
    const answer = await load();
    return { filter: ofAddress(address), run: (corpus, call) => answer(corpus, address, call) };
  };
}

function ranked(isPathOnly: boolean) {
  return async ({ q = "", ...options }: Asked<SearchOptions> & { readonly all?: boolean }): Promise<Prepared<Page>> =>
    (await import("./search/search.ts")).prepareSearch(q, options, isPathOnly);
}

const ofName = (name: string) => async () => (await import("./symbols/name-lookup.ts")).repositoriesForName(name);

function named(load: () => Promise<(corpus: Corpus, name: string, options: NameOptions) => Promise<Page>>) {
  return async ({ q, ...options }: Asked<NameOptions>): Promise<Prepared<Page>> => {
    const [find, { withoutFilters }] = await Promise.all([load(), import("./scoping.ts")]);
    const { rest, where } = withoutFilters(q, options.where);
    return {
      where,
      filter: ofName(rest),
      run: async (corpus, call) => ({ ...(await find(corpus, rest, { ...options, ...call, where })), query: q }),
    };
  };
}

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
    prepare: ranked(false),
  }),

  files: operation({
    summary: "Files whose paths match a query",
    parameters: { q: query("A query, whose terms are looked for in paths; an empty one lists all files"), ...RANKING },
    ...A_PAGE,
    prepare: ranked(true),
  }),

  def: operation({
    summary: "Where a name is defined",
    parameters: NAME,
    ...A_PAGE,
    prepare: named(async () => (await import("./symbols/find-definitions.ts")).findDefinitions),
  }),

  refs: operation({
    summary: "Where a name is used",
    parameters: NAME,
    ...A_PAGE,
    prepare: named(async () => (await import("./symbols/find-references.ts")).findReferences),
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
    async prepare({
      q,
      rules,
      rulesPath,
      ...options
    }: MatchOptions & { q?: string; rules?: string; rulesPath?: string }) {
      if (rules === undefined ? q === undefined : q)
        throw new DowseError("bad-argument", "the parameter q or else rules must be given");
      const { matchPage, questionOf } = await import("./match/match-page.ts");
      const question = questionOf(rules === undefined ? (q as string) : { rules, path: rulesPath }, options);
      return {
        filter: async (languages) =>
          (await import("./match/find.ts")).repositoriesForMatch(question, options.where, languages()),
        run: (corpus, { pool, ...call }) => matchPage(corpus, question, pool, { ...options, ...call }),
      };
    },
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
    alwaysNotices: true,
    asNamed: true,
    prepare: async ({ q, ...question }: Asked<PreviewQuestion>) =>
      (await import("./rewrite/preview.ts")).preparePreview(q, question),
  }),

  suggest: operation({
    summary: "Ways to finish the last term of a query",
    parameters: {
      q: required(query("A query as typed so far")),
      ...SCOPE,
      limit: count("The most suggestions", 1, 100),
    },
    answer: ({ object, array, suggestion }) => object({ suggestions: array(suggestion) }),
    list: "suggestions",
    prepare: async ({ q, ...options }: Asked<SuggestOptions>) =>
      (await import("./suggest/suggest.ts")).prepareSuggestions(q, options),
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
    async prepare({ q: sources, ...options }: Asked<GrepPageOptions & ScopeOptions, readonly string[]>) {
      const [{ grepPage }, { patternOf }] = await Promise.all([import("./grep/page.ts"), import("./grep/options.ts")]);
      const pattern = { ...patternOf("", options), sources };
      return {
        filter: async () => (await import("./grep/driver.ts")).repositoriesForGrep([options.below ?? ""], pattern),
        run: (corpus, { signal, pool }) => grepPage(corpus, pattern, { ...options, signal }, pool),
      };
    },
  }),

  outline: operation({
    summary: "All that a file defines, in its order",
    parameters: { ...FILE, branches },
    answer: ({ object, array, definition, omissions }) => object({ definitions: array(definition), omissions }),
    list: "definitions",
    prepare: atAddress(async () => (await import("./browse/files.ts")).outlineOf),
  }),

  file: operation({
    summary: "A file's first lines, outline, refs and last commit",
    parameters: FILE,
    answer: ({ file }) => file,
    list: "outline",
    prepare: atAddress(async () => (await import("./browse/files.ts")).readFile),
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
    prepare: atAddress(async () => (await import("./browse/files.ts")).readLines),
  }),

  raw: operation({
    summary: "A file's text",
    parameters: FILE,
    answer: ({ bytes }) => bytes,
    prepare: atAddress(async () => (await import("./browse/files.ts")).readText),
  }),

  tree: operation({
    summary: "A directory's entries",
    parameters: { repo, ref, path: text("A directory; by default the root") },
    answer: ({ directory }) => directory,
    list: "entries",
    prepare: atAddress(async () => (await import("./browse/files.ts")).readDirectory),
  }),

  blame: operation({
    summary: "The commit that last changed each line",
    parameters: FILE,
    answer: ({ object, array, blameRange }) => object({ ranges: array(blameRange) }),
    list: "ranges",
    async prepare(address: Address) {
      const { blame } = await import("./browse/history.ts");
      return { filter: ofAddress(address), run: (corpus, { signal }) => blame(corpus, address, signal) };
    },
  }),

  origins: operation({
    summary: "The branch, last commit and link of files, which the hits of a served directory lack",
    parameters: { repo: required(text("A hit's repo")), path: required(list("The path of each hit")) },
    answer: ({ object, array, origin }) => object({ origins: array(origin) }),
    list: "origins",
    async prepare({ repo, path }: { readonly repo: string; readonly path: readonly string[] }) {
      const { originsOf } = await import("./browse/history.ts");
      return { filter: ofAddress({ repo }), run: (corpus, { signal }) => originsOf(corpus, repo, path, signal) };
    },
  }),

  repos: operation({
    summary: "The repositories, their refs and their syncs",
    parameters: {},
    answer: ({ repositories }) => repositories,
    list: "repositories",
    async prepare(options: StatusOptions) {
      const { repositoryStatus } = await import("./browse/repository-status.ts");
      return { filter: () => NO_ROWS, run: (corpus, { signal }) => repositoryStatus(corpus, options, signal) };
    },
  }),

  examples: operation({
    summary: "Queries that show the syntax",
    parameters: {},
    answer: ({ object, array, text }) => object({ examples: array(object({ query: text, description: text })) }),
    list: "examples",
    async prepare(_: object) {
      const { examplesOf } = await import("./browse/examples.ts");
      return { run: (corpus, { signal }) => examplesOf(corpus, signal) };
    },
  }),

  symbols: operation({
    summary: "The definitions whose names are near what is being typed",
    parameters: {},
    async prepare({ q, ...options }: Asked<SymbolsOptions>) {
      const { findSymbols, repositoriesForSymbols } = await import("./symbols/symbols.ts");
      return {
        filter: () => repositoriesForSymbols(q),
        run: (corpus, { signal }) => findSymbols(corpus, q, { ...options, signal }),
      };
    },
  }),

  locateDefinitions: operation({
    summary: "Where exactly this name is defined, as an editor counts",
    parameters: {},
    async prepare({ q, ...options }: Asked<LocateOptions, Name>) {
      const { locateDefinitions } = await import("./symbols/locate.ts");
      return {
        filter: ofName(q.text),
        run: (corpus, { signal }) => locateDefinitions(corpus, q, { ...options, signal }),
      };
    },
  }),

  locateUses: operation({
    summary: "Where exactly this name is used, as an editor counts",
    parameters: {},
    async prepare({ q, ...options }: Asked<UsesOptions>) {
      const { locateUses } = await import("./symbols/locate.ts");
      return { filter: ofName(q), run: (corpus, { signal }) => locateUses(corpus, q, { ...options, signal }) };
    },
  }),
};

type Table = typeof operations;
export type OperationName = keyof Table;
export type ArgumentsOf<Name extends OperationName> = Parameters<Table[Name]["prepare"]>[0] &
  ScopeOptions &
  CallOptions;
export type AnswerOf<Name extends OperationName> =
  Table[Name] extends Operation<infer _, infer Answer> ? Answer : never;

/** Runs an operation: in this process, on a server's threads, or on a server far away. */
export type Ask = <Name extends OperationName>(name: Name, args: ArgumentsOf<Name>) => Promise<AnswerOf<Name>>;
