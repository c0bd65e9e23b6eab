// The schemas of which operations build their answers, for the OpenAPI document. The tests hold real answers against them.

import { z } from "@hono/zod-openapi";
import { DEFINITION_KINDS } from "../model/definitions.ts";
import { MATCH_KINDS } from "../model/page.ts";
import { LEFT_REASONS } from "../model/preview.ts";
import { REPOSITORY_STATES } from "../model/repositories.ts";

const { strictObject: object, array } = z;
const [text, int, bool, time] = [z.string(), z.int(), z.boolean(), z.iso.datetime()];

/** Any answer may come with notices. They are part of each schema, as no value fits the `allOf` of two strict ones. */
const answer = <Shape extends z.ZodRawShape>(shape: Shape) => object({ ...shape, notices: array(text).optional() });

const ranges = array(z.tuple([int, int])).describe("Half-open ranges of UTF-16 units");
const omissions = array(object({ path: text, line: int.optional(), reason: text }).openapi("Omission")).describe(
  "What was left out",
);
const next = text.nullable().describe("The cursor of the following page");
const ref = object({ name: text, kind: z.enum(["branch", "tag"]), commit: text, isDefault: bool }).openapi("Ref");
const commit = object({ id: text, author: text, email: text, date: time }).openapi("Commit");

const definition = object({
  name: text,
  kind: z.enum(DEFINITION_KINDS),
  container: text.nullable(),
  line: int,
  column: int,
  firstLine: int,
  lastLine: int,
  isDeclaration: bool,
}).openapi("Definition");

const position = object({ line: int, column: int, offset: int }).openapi("Position");

const node = object({
  start: position,
  end: position,
  text,
  captures: z.record(text, text),
  rule: text.optional(),
  message: text.optional(),
}).openapi("MatchedNode");

const snippet = object({
  line: int,
  column: int.describe("Of the first highlight, in bytes from 1"),
  text,
  highlights: ranges,
  truncated: z.literal(true).optional(),
  defines: definition.optional(),
  within: definition.optional(),
  node: node.optional(),
}).openapi("Snippet");

const place = { repo: text, path: text, language: text.nullable() };
const link = { url: text.optional(), lastCommit: commit.optional() };
const origin = { branches: array(text).optional(), commit: text.optional(), ...link };

const hit = object({
  ...place,
  ...origin,
  match: z.enum(MATCH_KINDS),
  snippets: array(snippet),
  moreLines: int.optional(),
  files: int.optional(),
  pathHighlights: ranges.optional(),
  signals: z.record(text, z.number()).optional(),
}).openapi("Hit");

const facet = array(object({ value: text, files: int })).openapi("Facet");

const page = answer({
  query: text,
  total: object({ direct: int, typo: int.nullable() }),
  corrections: array(object({ term: text, word: text, edits: int, files: int })),
  hits: array(hit),
  facets: object({ repo: facet, org: facet, language: facet, filename: facet, directory: facet }),
  omissions,
  next,
}).openapi("Page");

const lines = { from: int, lines: array(text), lineCount: int };

const suggestion = object({
  kind: z.enum(["name", "path", "filter"]),
  text,
  edits: int,
  files: int.optional(),
  defines: z.enum(DEFINITION_KINDS).optional(),
});

const repository = object({
  name: text,
  url: text.optional(),
  state: z.enum(REPOSITORY_STATES),
  problem: text.optional(),
  isFork: bool,
  isArchived: bool,
  refs: array(ref),
  files: int,
  syncedAt: time.optional(),
  syncingSince: time.optional(),
}).openapi("Repository");

const sync = object({
  isRunning: bool,
  lastAt: time.optional(),
  nextAt: time.optional(),
  errors: array(object({ name: text, reason: text })),
});

const blameRange = object({
  from: int,
  to: int,
  commit: object({ ...commit.shape, summary: text }).nullable(),
  isBeforeHistory: bool.optional(),
});

export const schemas = {
  page,
  suggestions: answer({ suggestions: array(suggestion) }),
  outline: answer({ definitions: array(definition), omissions }),
  lines: answer(lines),
  origins: answer({ origins: array(object({ path: text, ...origin })) }),
  examples: answer({ examples: array(object({ query: text, description: text })) }),
  /** Sent as they are, and not as JSON. */
  bytes: z.instanceof(Buffer),
  preview: answer({
    diffs: array(object({ repo: text.optional(), path: text, diff: text })),
    files: int,
    edits: int,
    nested: int.describe("Matches that lie in others, and are not replaced"),
    refused: omissions,
    left: array(object({ path: text, reason: z.enum(LEFT_REASONS), lines: array(int) })).describe(
      "Matches that stay on purpose",
    ),
    omissions,
  }),
  grepPage: answer({
    files: array(
      object({ repo: text, path: text, branches: array(text).optional(), lines: array(object({ line: int, text })) }),
    ),
    omissions,
    next,
  }),
  file: answer({
    ...place,
    ...link,
    ...lines,
    kind: z.enum(["text", "binary", "partlyBinary", "omitted"]),
    size: int,
    outline: array(definition),
    ref: ref.optional(),
    refs: array(ref),
  }),
  directory: answer({ entries: array(object({ name: text, kind: z.enum(["directory", "file"]) })) }),
  blame: answer({ ranges: array(blameRange) }),
  repositories: answer({ repositories: array(repository), omissions, sync: sync.optional() }),
};

export type Schemas = typeof schemas;
