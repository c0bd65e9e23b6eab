// The tools that answer with a page of files.
import { pageAnswer } from "./pages.ts";
import { count, flag, paging, text, tool } from "./tool.ts";

const name = text("Such as parseConfig, Parser.parse or Parser::parse");

export const search = tool(
  "search",
  `Ranked code search; start here. Finds a name in any case or style (parse config, parse_config, parseConfig) and despite typos, its definition first. All terms must be in the file or its path. Syntax: "exact phrase", /regex/, a OR b, -excluded. Filters: path:src/ path:*.go lang:python repo:NAME sym:NAME (definitions) in:code|comment|string -is:test case:yes.`,
  {
    query: text("Names and words from the code, not a question").regex(/\S/, "give something to search for"),
    ...paging(10),
    snippets: count(3, 100, "Most lines per file"),
    exact: flag("No other styles, no typos"),
  },
  ({ query, ...question }, ...rest) => pageAnswer("search", query, question, ...rest),
);

export const definitions = tool(
  "definitions",
  "Where a function, type, method, constant or the like is defined, with the lines it spans, to pass to read. A misspelt or invented name gets the nearest real ones.",
  { name, ...paging(20) },
  ({ name, ...question }, ...rest) => pageAnswer("def", name, question, ...rest),
);

export const references = tool(
  "references",
  "Every line that uses a whole identifier, outside comments and strings, with the definition it lies in. Defining files first. It goes by name alone, so things that share a name are mixed.",
  { name, ...paging(30) },
  ({ name, ...question }, ...rest) => pageAnswer("refs", name, question, ...rest),
);

export const files = tool(
  "files",
  "Finds files by words of their paths, best first, despite typos. Takes search's filters: path:src/api/ or path:*.proto alone lists files.",
  { query: text("Empty lists all files").default(""), ...paging(50) },
  ({ query, ...question }, ...rest) => pageAnswer("files", query, question, ...rest),
);

export const where = text("Filters of search, such as path:src/ -is:test").optional();
export const lang = text("The pattern's language, such as go; by default each file's own").optional();

export const match = tool(
  "match",
  "Structural search with an ast-grep pattern: code in which $A stands for one syntax node and $$$A for any number, such as open($PATH, $$$REST). Spacing, line breaks and comments do not matter.",
  { pattern: text("Valid code with metavariables").min(1), lang, where, ...paging(30) },
  ({ pattern, ...question }, ...rest) => pageAnswer("match", pattern, question, ...rest),
);
