// Structural matches in the stored text of a view: the index narrows, and what is left is parsed on all cores.
import { DowseError } from "../../model/errors.ts";
import { FileKind, type Scope } from "../../model/store.ts";
import type { CallOptions, View } from "../../model/view.ts";
import { groupsOf } from "../../pool/groups.ts";
import type { Pool } from "../../pool/pool.ts";
import { or } from "../../query/plan/algebra.ts";
import { MAX_FILE_BYTES, tooLarge } from "../../syntax/limits.ts";
import {
  areSure,
  type CompiledRule,
  checkQuestion,
  concerns,
  languageFor,
  rulesFor,
} from "../../syntax/structural/compile.ts";
import { isHeader } from "../../syntax/structural/headers.ts";
import { parsedLanguageNamed } from "../../syntax/structural/languages.ts";
import type { Question, TextMatches } from "../../syntax/structural/types.ts";
import { pathWithin } from "../named/origin.ts";
import { pathTableOf } from "../ranked/paths/path-table.ts";
import { includes, masked } from "../scopes.ts";
import { wholeTexts } from "../whole-texts.ts";
import { planOfNeeds } from "./plan.ts";
import { appliesTo } from "./rule-paths.ts";
import { matchFilesTask, type Unmatched } from "./task.ts";

/** So much text is read at a time, and so much of it is one thread's next piece of work. */
const ROUND_BYTES = 32 << 20;
const BATCH_BYTES = 64 << 10;
/** A larger file could keep the calling thread from its other callers for seconds. */
const MAX_HERE_BYTES = 512 << 10;

export interface FileMatches extends TextMatches {
  readonly row: number;
  /** The stored text, which the offsets count in. It is empty if the file is too large to be read. */
  readonly text: Buffer;
}

interface Candidate extends Unmatched {
  readonly row: number;
  readonly text: Buffer;
}

function unparsable(question: Question, languages: Iterable<string>): DowseError {
  const names = [...languages].sort().join(", ");
  const advice = "write one whole expression, statement or declaration, with $A for a node and $$$A for several";
  const naming = { command: "or name its language with --lang", program: "or name its language in lang" };
  const remedy = "lang" in question && question.lang ? undefined : naming;
  return new DowseError("bad-query", `the pattern does not parse as ${names}; ${advice}`, { remedy });
}

/** The rules for each language that the question concerns. Those that it names are checked even if no file has them. */
async function rulesByLanguage(view: View, question: Question, scope: Scope): Promise<Map<string, CompiledRule[]>> {
  const { language } = pathTableOf(view);
  const present = new Set<string | null>();
  let hasHeader = false;
  for (let row = scope.start; row < scope.end; row++) {
    if (!includes(scope, row)) continue;
    present.add(language.at(row));
    hasHeader ||= isHeader(view.snapshot.rows.paths[row]);
  }
  // Otherwise C's rules find the headers that may match, and a tree of C alone never loads the grammar of C++.
  if (hasHeader && !areSure(await rulesFor(question, "C"))) present.add("C++");
  if ("rules" in question) for (const rule of question.rules) present.add(rule.language);
  else if (question.lang !== undefined) present.add(parsedLanguageNamed(question.lang));
  const byLanguage = new Map<string, CompiledRule[]>();
  for (const name of present) if (concerns(question, name)) byLanguage.set(name, await rulesFor(question, name));
  const all = [...byLanguage.values()].flat();
  if (byLanguage.size > 0 && all.length === 0) throw unparsable(question, byLanguage.keys());
  if (all.every(({ isDoubtful }) => isDoubtful)) return byLanguage;
  return new Map([...byLanguage].filter(([, [first]]) => first && !first.isDoubtful));
}

/** The rows that hold the words of a rule, ascending. */
async function candidatesOf(view: View, byLanguage: Map<string, CompiledRule[]>, scope: Scope): Promise<number[]> {
  const { language: languages } = pathTableOf(view);
  const { kinds, paths } = view.snapshot.rows;
  const candidates = new Set<number>();
  for (const [language, all] of byLanguage) {
    const mask = new Uint8Array(paths.length);
    for (let row = scope.start; row < scope.end; row++) {
      if (!includes(scope, row) || kinds[row] !== FileKind.text) continue;
      if (languages.at(row) === language || (language === "C++" && isHeader(paths[row]))) mask[row] = 1;
    }
    const plan = or(all.map(({ reach }) => planOfNeeds(reach.inFile)));
    const { rows } = await view.snapshot.candidates(plan, masked(scope, mask), { unit: "file" });
    for (const row of rows) if (applying(all, view, row).length > 0) candidates.add(row);
  }
  return [...candidates].sort((a, b) => a - b);
}

function applying(rules: readonly CompiledRule[], { named, snapshot }: View, row: number): CompiledRule[] {
  const { paths } = snapshot.rows;
  return rules.filter((rule) => appliesTo(rule, named ? pathWithin(named, paths, row) : paths[row]));
}

async function unmatchedOf(view: View, question: Question, row: number, text: Buffer): Promise<Candidate> {
  const language = (await languageFor(question, view.snapshot.rows.paths[row], text)) as string;
  return { row, text, language, rules: applying(await rulesFor(question, language), view, row) };
}

/**
 * The files in scope that have matches, or were `omitted`, in the order of their rows. A question that cannot be
 * answered is refused before the first file: an unbound metavariable, a bad rule, a pattern that parses in no language.
 */
export async function* structuralMatches(
  view: View,
  question: Question,
  scope: Scope,
  pool: Pool,
  { signal, onNotice }: CallOptions = {},
): AsyncGenerator<FileMatches> {
  checkQuestion(question);
  const byLanguage = await rulesByLanguage(view, question, scope);
  if (byLanguage.size === 0)
    onNotice?.("none of the files to search is in a language that has a grammar and is asked for");
  const sizeOf = (row: number): number => view.snapshot.rows.size(row);
  const placeOf = (batch: readonly Unmatched[]) =>
    batch.some(({ text }) => text.length > MAX_HERE_BYTES) ? "away" : "anywhere";
  let isFound = false;
  for (const round of groupsOf(await candidatesOf(view, byLanguage, scope), sizeOf, ROUND_BYTES)) {
    const readable = round.filter((row) => sizeOf(row) <= MAX_FILE_BYTES);
    const texts = await wholeTexts(view.snapshot, readable, signal);
    const files = await Promise.all(
      round.map((row) => unmatchedOf(view, question, row, texts.get(row) ?? Buffer.alloc(0))),
    );
    const batches = groupsOf(files, ({ text }) => text.length, BATCH_BYTES);
    let next = 0;
    for await (const results of pool.map(matchFilesTask, batches, { signal, placeOf })) {
      for (const result of results) {
        const { row, text } = files[next++];
        const isUnread = text.length < sizeOf(row);
        const omitted = isUnread ? tooLarge(MAX_FILE_BYTES).reason : result.omitted;
        isFound ||= result.matches.length > 0;
        if (omitted || result.matches.length > 0) yield { row, text, matches: result.matches, omitted };
      }
    }
  }
  if (![...byLanguage.values()].some(([first]) => first?.isDoubtful)) return;
  if (!isFound) throw unparsable(question, byLanguage.keys());
  onNotice?.("the pattern has a syntax error, so it was matched by its tokens alone");
}
