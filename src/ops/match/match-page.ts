// The page of `match`.

import { DowseError } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Omission, Page, Position, Snippet } from "../../model/page.ts";
import { CR } from "../../regex/char-set.ts";
import { LineIndex } from "../../syntax/lines.ts";
import { checkQuestion, concerns } from "../../syntax/structural/compile/compile.ts";
import { loadRules } from "../../syntax/structural/compile/rule-file.ts";
import type { StructuralMatch, StructuralQuestion } from "../../syntax/structural/types.ts";
import { pathFromBytes } from "../../text/paths.ts";
import type { Prepared } from "../operation.ts";
import { countOf, type PageOptions, pageOf } from "../page.ts";
import { pathTableOf } from "../search/paths/path-table.ts";
import { snippetOf } from "../snippets.ts";
import { repositoriesForMatch, structuralMatches } from "./find.ts";
import { refusePaths, scopeAt } from "./paths.ts";

/** A pattern, or the text of a rule file in ast-grep's YAML. `path` names that file in messages. */
export type MatchQuery = string | { readonly rules: string; readonly path?: string };

export interface MatchOptions extends Omit<PageOptions, "exact"> {
  /** The language of the pattern, and of the files searched. Default: each file's own. */
  readonly lang?: string;
  /** Searches only these files and directories, given relative to the directory. */
  readonly paths?: readonly string[];
}

type MatchArguments = MatchOptions & { readonly [Name in "q" | "rules" | "rulesPath"]?: string };

function questionOf({ q, rules: text, rulesPath = "rules", lang }: MatchArguments): StructuralQuestion {
  if (text === undefined ? q === undefined : q)
    throw new DowseError("bad-argument", "the parameter q or else rules must be given");
  const question = { pattern: q ?? "", lang };
  if (text === undefined) return question;
  return {
    rules: loadRules(text, rulesPath).filter(({ language }) => lang === undefined || concerns(question, language)),
  };
}

export function prepareMatch(args: MatchArguments & { readonly all?: boolean }): Prepared<Page> {
  if (args.all) refusePaths("--all", args.paths);
  countOf("limit", args.limit ?? 0);
  const question = questionOf(args);
  if ("pattern" in question) checkQuestion(question);
  return {
    filter: (languages) => repositoriesForMatch(question, args.where, languages()),
    run: (corpus, { pool }) => matchPage(corpus, question, pool, args),
  };
}

/** The files with matches in the order of their paths, each with a snippet per match. */
async function matchPage(corpus: Corpus, question: StructuralQuestion, pool: Pool, args: MatchOptions): Promise<Page> {
  const { paths = [] } = args;

  const files = new Map<number, Snippet[]>();
  const omissions: Omission[] = [];
  for await (const file of structuralMatches(corpus, question, scopeAt(corpus, corpus.scope, paths), pool, args)) {
    const path = pathTableOf(corpus).pathOf(file.row);
    for (const place of file.unparsed ?? []) omissions.push({ path, ...place });
    if (file.omitted) omissions.push({ path, reason: file.omitted });
    else if (file.matches.length > 0) files.set(file.row, snippetsOf(file.text, file.matches));
  }
  const options = { ...args, exact: true };
  return pageOf(corpus, options, {
    subject: ["match", question, paths],
    query: "rules" in question ? question.rules.map(({ id }) => id).join(" ") : question.pattern,
    omissions,
    ranks: new Map(Array.from(files.keys(), (row) => [row, []])),
    snippetsOf: async () => files,
  });
}

/** Only this much around a match's start is decoded, which is more than a snippet shows. A minified line has many matches. */
const REACH_BYTES = 2000;

const wellFormed = (bytes: Buffer): string => pathFromBytes(bytes).toWellFormed();

/** For each match, the line on which it starts. */
function snippetsOf(text: Buffer, matches: readonly StructuralMatch[]): Snippet[] {
  const lines = new LineIndex(text.toString("latin1"));
  const positionOf = (offset: number): Position => {
    const line = lines.lineAt(offset);
    return { line, column: offset - lines.startOf(line) + 1, offset };
  };
  return matches.map(({ start, end, captures, ruleId, message }) => {
    const [first, last] = [positionOf(start), positionOf(end)];
    const next = lines.startOf(first.line + 1) ?? text.length + 1;
    const lineEnd = next - (text[next - 2] === CR ? 2 : 1);
    const from = Math.max(start - first.column + 1, start - REACH_BYTES);
    const to = Math.min(lineEnd, start + REACH_BYTES);
    const unitsBefore = (offset: number): number => pathFromBytes(text.subarray(from, Math.min(offset, to))).length;
    return {
      ...snippetOf(first.line, text.subarray(from, to), () => [[unitsBefore(start), unitsBefore(end)]]),
      column: first.column,
      node: {
        start: first,
        end: last,
        text: wellFormed(text.subarray(start, end)),
        captures: Object.fromEntries(Object.entries(captures).map(([name, value]) => [name, value.toWellFormed()])),
        ...(ruleId !== undefined && { rule: ruleId }),
        ...(message && { message: message.toWellFormed() }),
      },
    };
  });
}
