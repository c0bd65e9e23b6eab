// The query strings. They validate requests, and they are the OpenAPI document.

import { z } from "@hono/zod-openapi";
import { PREVIEW_MODES } from "../../../model/preview.ts";
import { SORTS } from "../../../ops/sorting.ts";
import { QUERY_LIMITS } from "../../../query/parser.ts";
import type { Api } from "../api-types.ts";
import { MAX_GREP_LINES, MAX_NAME_CHARS, MAX_PAGE_HITS, MAX_REPEATS, MAX_RULES_CHARS } from "../limits.ts";

const text = (most: number) =>
  z.string({ error: "must be given once" }).max(most, `has over ${most} characters; shorten it`);

const name = text(MAX_NAME_CHARS);
const query = text(QUERY_LIMITS.characters);
const filledQuery = query.regex(/\S/, "is empty; give something to search for");

function count(least: number, most = 2 ** 31) {
  const error = `must be a whole number from ${least}${most < 2 ** 31 ? ` to ${most}` : ""}`;
  return z.coerce.number({ error }).int(error).min(least, error).max(most, error).optional();
}

const flag = (description: string) =>
  z.stringbool({ error: "must be true or false" }).optional().openapi({ type: "boolean", description });

const repeated = (item: z.ZodString) =>
  z.preprocess((given) => [given].flat(), z.array(item).max(MAX_REPEATS, `is given over ${MAX_REPEATS} times`));

const list = (description: string) => repeated(name).optional().describe(description);

const branch = list("Globs for the branches and tags to search instead of the default branches");
const sort = z.enum(SORTS, "must be relevance, date or size").optional();

const cursor = text(4 * MAX_NAME_CHARS)
  .optional()
  .describe("The `next` of the previous page");

const paging = {
  limit: count(0, MAX_PAGE_HITS).describe(`The most files on the page: 20 by default, and ${MAX_PAGE_HITS} for 0`),
  cursor,
};

const exact = flag("No other styles and no typos");

const ranking = {
  ...paging,
  exact,
  sort,
  explain: flag("Give each hit the signals that ranked it"),
  typosAsLastResort: flag("Look for typos only if nothing matches directly"),
};

const names = z.object({
  q: filledQuery.describe("A name such as `parse` or `Parser.parse`"),
  ...paging,
  exact,
  sort,
  branch,
});

const revision = {
  repo: name.describe("A hit's `repo`"),
  ref: name.optional().describe("An indexed branch or tag, or the commit of one; by default the default branch"),
};

export const fileAddress = z.object({ ...revision, path: name.describe("A hit's `path`") });

export const requests = {
  search: z.object({
    q: filledQuery.describe("A query, as for `dowse search`"),
    ...ranking,
    snippets: count(0).describe("The most lines per hit: 3 by default, and all for 0"),
  }),
  files: z.object({ q: query.default("").describe("A query, whose terms are looked for in paths"), ...ranking }),
  def: names,
  refs: names,
  match: z
    .object({
      q: query.default("").describe("A pattern of ast-grep"),
      rules: text(MAX_RULES_CHARS).optional().describe("Instead of a pattern, the text of a rule file"),
      lang: name.optional().describe("Only files of this language"),
      where: query.optional().describe("Filters on files, as in a query"),
      ...paging,
      branch,
    })
    .refine(({ q, rules }) => !q !== !rules, { path: ["q"], error: "or else rules must be given" }),
  rewrite: z.object({
    q: filledQuery.describe("What to replace"),
    replacement: query,
    mode: z.enum(PREVIEW_MODES, `must be one of ${PREVIEW_MODES.join(", ")}`).optional(),
    everywhere: flag("A rename also changes strings, data and prose"),
    allowMerge: flag("A rename goes on where two names of a file become one"),
    lang: name.optional().describe("Only files of this language"),
    where: query.optional().describe("Filters on files, as in a query"),
    skip: count(0).describe("How many of the changed files to pass over"),
  }),
  suggest: z.object({ q: query.describe("A query as typed so far"), limit: count(1, 100) }),
  grep: z.object({
    q: repeated(query).describe("A regex in ripgrep's dialect, or several"),
    ignoreCase: flag("As ripgrep's --ignore-case"),
    smartCase: flag("As ripgrep's --smart-case"),
    fixedStrings: flag("As ripgrep's --fixed-strings"),
    word: flag("As ripgrep's --word-regexp"),
    hidden: flag("Also the hidden files that git tracks"),
    glob: list("Only paths that match, or with a leading ! those that do not"),
    iglob: list("The same, in any case"),
    type: list("Only files of one of ripgrep's types"),
    typeNot: list("No files of these types"),
    branch,
    below: name.optional().describe("An organization, a repository, or a repository's name and a path in it"),
    maxCount: count(1).describe("The most lines of each file"),
    limit: count(0, MAX_GREP_LINES).describe(`The most lines: 1000 by default, and ${MAX_GREP_LINES} for 0`),
    cursor,
  }),
  file: fileAddress,
  lines: fileAddress.extend({ from: count(1), to: count(1).describe("The last line, which is included") }),
  tree: z.object({ ...revision, path: name.optional().describe("A directory; by default the root") }),
  blame: fileAddress,
  origins: z.object({ repo: revision.repo, path: repeated(name).describe("The `path` of each hit") }),
  repos: z.object({}),
  examples: z.object({}),
  me: z.object({}),
} satisfies { [Name in keyof Api]: z.ZodType<Api[Name]["query"]> };
