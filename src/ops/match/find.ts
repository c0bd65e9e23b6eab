// Structural matches in the stored text of a corpus. The index narrows them to the languages in which the question is asked
// and the words that a file must hold. What is left is parsed on all cores.

import { DowseError } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import { groupsOf } from "../../base/pool/task.ts";
import { wholeTexts } from "../../corpus/line-sets.ts";
import { isElsewhere, pathInRepository } from "../../corpus/rows.ts";
import { masked, rowsOfScope } from "../../corpus/scopes.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import type { Plan } from "../../model/plan.ts";
import { allOf, anyOf, type RepositoryFilter } from "../../model/repository-filter.ts";
import type { Scope } from "../../model/store.ts";
import { ALL, and, or } from "../../query/planner.ts";
import { MAX_FILE_BYTES, tooLarge } from "../../syntax/limits.ts";
import {
  type CompiledRule,
  checkQuestion,
  concerns,
  languageFor,
  parsesCleanly,
  rulesFor,
  withLiteralSuperglobals,
} from "../../syntax/structural/compile/compile.ts";
import type { RequiredLiteral, RequiredText } from "../../syntax/structural/compile/required-text.ts";
import { isHeader, parsedLanguageNamed } from "../../syntax/structural/languages.ts";
import { hasWords, requiredTextOf, tokenPatternOf } from "../../syntax/structural/run/token-pattern.ts";
import { isHost, mayHoldUnparsed, type SoughtPattern } from "../../syntax/structural/run/unparsed.ts";
import type { StructuralQuestion, TextMatches } from "../../syntax/structural/types.ts";
import { pathTableOf } from "../search/paths/path-table.ts";
import { appliesTo, type RulePaths } from "./paths.ts";
import { type FileToMatch, matchFilesTask } from "./task.ts";

type RulesByLanguage = ReadonlyMap<string, CompiledRule[]>;

function unparsable(question: StructuralQuestion, languages: Iterable<string>): DowseError {
  const names = [...languages].sort().join(", ");
  const advice = "write one whole expression, statement or declaration, with $A for a node and $$$A for several";
  const naming = { command: "or name its language with --lang", program: "or name its language in lang" };
  const remedy = "lang" in question && question.lang ? undefined : naming;
  return new DowseError("bad-query", `the pattern does not parse as ${names}; ${advice}`, { remedy });
}

/**
 * The rules for each of these languages that the question concerns. Those that it names are checked even if no file has them.
 * With `hasHeader`, a file of C may be one of C++.
 */
async function rulesByLanguage(
  question: StructuralQuestion,
  languages: Iterable<string | null>,
  hasHeader: boolean,
): Promise<RulesByLanguage> {
  const present = new Set(languages);
  // Otherwise C's rules find the headers that may match, and a tree of C alone never loads the grammar of C++.
  if (hasHeader && present.has("C") && !parsesCleanly(await rulesFor(question, "C"))) present.add("C++");
  if ("rules" in question) for (const rule of question.rules) present.add(rule.language);
  else if (question.lang !== undefined) present.add(parsedLanguageNamed(question.lang));
  const byLanguage = new Map<string, CompiledRule[]>();
  for (const name of present) if (concerns(question, name)) byLanguage.set(name, await rulesFor(question, name));
  if (byLanguage.size > 0 && [...byLanguage.values()].flat().length === 0)
    throw unparsable(question, byLanguage.keys());
  return byLanguage;
}

/** Without the languages in which the pattern is doubtful, unless it is in all. */
function withoutDoubtful(byLanguage: RulesByLanguage): RulesByLanguage {
  if ([...byLanguage.values()].flat().every(({ isDoubtful }) => isDoubtful)) return byLanguage;
  return new Map([...byLanguage].filter(([, rules]) => parsesCleanly(rules)));
}

/** Nearly every file holds a shorter fragment. */
const MIN_FRAGMENT = 3;

function planOfLiteral({ bytes, isWhole }: RequiredLiteral): Plan {
  const words = (bytes.match(/\w+/g) ?? []).filter((word) => isWhole || word.length >= MIN_FRAGMENT);
  return and(
    words.map((word) => ({
      kind: "fragment",
      chars: Array.from(Buffer.from(word), (char) => [char, char]),
      startsWord: isWhole,
      endsWord: isWhole,
    })),
  );
}

function planOfRequiredText(required: RequiredText): Plan {
  if (required.kind === "sequence") return and(required.of.map(planOfLiteral));
  return required.of.length === 0 ? ALL : (required.kind === "and" ? and : or)(required.of.map(planOfRequiredText));
}

/** The words that a file must hold for any of these to match. */
const planOfRules = (rules: readonly CompiledRule[]): Plan =>
  or(rules.map(({ reach }) => planOfRequiredText(reach.inFile)));

/** A pattern that is looked for by its tokens, in code that no grammar reads. */
interface UnparsedSearch extends SoughtPattern, RulePaths {
  readonly plan: Plan;
  readonly hasWords: boolean;
}

type UnparsedSearches = ReadonlyMap<string | null, readonly UnparsedSearch[]>;

function soughtBy(question: StructuralQuestion, byLanguage: RulesByLanguage): (SoughtPattern & RulePaths)[] {
  if ("pattern" in question) {
    const { pattern, lang } = question;
    return [{ pattern: withLiteralSuperglobals(pattern), language: lang && parsedLanguageNamed(lang) }];
  }
  return [...byLanguage].flatMap(([language, rules]) =>
    rules.flatMap(({ reach, files, ignores }) =>
      reach.patterns.map((pattern) => ({ pattern, language, files, ignores })),
    ),
  );
}

/** What to look for in the files of each language. Operators are in all code, so a pattern without words is looked for only in embedded code. */
function unparsedSearchesOf(
  question: StructuralQuestion,
  byLanguage: RulesByLanguage,
  languages: Iterable<string | null>,
): UnparsedSearches {
  const all = soughtBy(question, byLanguage).flatMap((sought) => {
    const tokens = tokenPatternOf(sought.pattern);
    return tokens ? { ...sought, plan: planOfRequiredText(requiredTextOf(tokens)), hasWords: hasWords(tokens) } : [];
  });
  const searchesIn = (language: string | null): UnparsedSearch[] => {
    const hasGuests = isHost(language);
    if (byLanguage.get(language ?? "")?.length && !hasGuests) return [];
    return all.filter((search) => (search.hasWords || hasGuests) && mayHoldUnparsed(language, search.language));
  };
  return new Map(Array.from(languages, (language) => [language, searchesIn(language)]));
}

const planOfUnparsed = (searches: readonly UnparsedSearch[]): Plan =>
  or([...new Set(searches)].map(({ plan }) => plan));

/** How much text is read at a time. */
const ROUND_BYTES = 32 << 20;
/** How much of it a thread is given at a time. */
const BATCH_BYTES = 64 << 10;
/** A larger file could keep the calling thread from its other callers for seconds. */
const MAX_HERE_BYTES = 512 << 10;

interface FileMatches extends TextMatches {
  readonly row: number;
  /** The stored text, which the offsets count in. It is empty if the file is too large to be read. */
  readonly text: Buffer;
}

interface Candidate extends FileToMatch {
  readonly row: number;
  readonly text: Buffer;
}

/** Those of some rows of a scope that may hold a plan. */
async function rowsHolding({ snapshot }: Corpus, plan: Plan, scope: Scope, rows: Uint32Array): Promise<Uint32Array> {
  const mask = new Uint8Array(snapshot.rows.paths.length);
  for (const row of rows) mask[row] = 1;
  return (await snapshot.candidates(plan, masked(scope, mask), { unit: "file" })).rows;
}

async function candidatesOf(corpus: Corpus, byLanguage: RulesByLanguage, scope: Scope): Promise<Set<number>> {
  const [{ language }, { paths }, inScope] = [pathTableOf(corpus), corpus.snapshot.rows, rowsOfScope(scope)];
  const candidates = new Set<number>();
  for (const [name, rules] of byLanguage) {
    const rows = inScope.filter((row) => language.at(row) === name || (name === "C++" && isHeader(paths[row])));
    for (const row of await rowsHolding(corpus, planOfRules(rules), scope, rows))
      if (applying(rules, corpus, row).length > 0) candidates.add(row);
  }
  return candidates;
}

async function unparsedCandidatesOf(corpus: Corpus, searches: UnparsedSearches, scope: Scope): Promise<Uint32Array> {
  const all = [...searches.values()].flat();
  if (all.length === 0) return new Uint32Array();
  const { language } = pathTableOf(corpus);
  const searched = rowsOfScope(scope).filter((row) => searches.get(language.at(row))?.length);
  const rows = await rowsHolding(corpus, planOfUnparsed(all), scope, searched);
  // A huge file of no known language is a log or a dump.
  return rows.filter((row) => language.at(row) !== null || corpus.snapshot.rows.size(row) <= MAX_FILE_BYTES);
}

/** The repositories in which the two lookups above can find candidates. `languages` are those of all files that the caller may see. */
export async function repositoriesForMatch(
  question: StructuralQuestion,
  filters: string | undefined,
  languages: Iterable<string>,
): Promise<RepositoryFilter> {
  const present = [...languages];
  const all = await rulesByLanguage(question, present, true);
  // Filters may leave only the languages in which the pattern is doubtful.
  const byLanguage = filters?.trim() ? all : withoutDoubtful(all);
  // A header counts as C, whatever it holds.
  const alternatives = Array.from(byLanguage, ([language, rules]) =>
    allOf(
      { kind: "language", anyOf: new Set(language === "C++" ? [language, "C"] : [language]) },
      { kind: "plan", plan: planOfRules(rules) },
    ),
  );
  const searches = unparsedSearchesOf(question, withoutDoubtful(all), [...present, null]);
  const hosts = present.filter((language) => searches.get(language)?.length);
  const inHosts = planOfUnparsed(hosts.flatMap((language) => searches.get(language) ?? []));
  alternatives.push(allOf({ kind: "language", anyOf: new Set(hosts) }, { kind: "plan", plan: inHosts }));
  // Any repository may have a script whose name gives no language.
  alternatives.push({ kind: "plan", plan: planOfUnparsed(searches.get(null) ?? []) });
  return anyOf(...alternatives);
}

function applying<Rule extends RulePaths>(rules: readonly Rule[], corpus: Corpus, row: number): Rule[] {
  return rules.filter((rule) => appliesTo(rule, pathInRepository(corpus, row)));
}

async function rulesOf(corpus: Corpus, question: StructuralQuestion, row: number, text: Buffer) {
  const language = (await languageFor(question, corpus.snapshot.rows.paths[row], text)) as string;
  return { language, rules: applying(await rulesFor(question, language), corpus, row) };
}

/**
 * The files in scope that have matches or `unparsed` places, or were `omitted`, in the order of their rows. A question that cannot be
 * answered is refused before the first file: an unbound metavariable, a bad rule, a pattern that parses in no language.
 */
export async function* structuralMatches(
  corpus: Corpus,
  question: StructuralQuestion,
  scope: Scope,
  pool: Pool,
  { signal, onNotice }: CallOptions = {},
): AsyncGenerator<FileMatches> {
  checkQuestion(question);
  const [{ language: languages }, { paths }, inScope] = [pathTableOf(corpus), corpus.snapshot.rows, rowsOfScope(scope)];
  const hasHeader = inScope.some((row) => isHeader(paths[row]));
  const present = new Set(Array.from(inScope, (row) => languages.at(row)));
  const byLanguage = withoutDoubtful(await rulesByLanguage(question, present, hasHeader));
  if (byLanguage.size === 0 && !isElsewhere(corpus))
    onNotice?.("none of the files to search is in a language that has a grammar and is asked for");
  const sizeOf = (row: number): number => corpus.snapshot.rows.size(row);
  const placeOf = (batch: readonly FileToMatch[]) =>
    batch.some(({ text }) => text.length > MAX_HERE_BYTES) ? "away" : "anywhere";
  const searches = unparsedSearchesOf(question, byLanguage, present);
  const parsed = await candidatesOf(corpus, byLanguage, scope);
  const unparsed = await unparsedCandidatesOf(corpus, searches, scope);
  const rows = [...new Set([...parsed, ...unparsed])].sort((a, b) => a - b);
  const fileToMatchOf = async (row: number, text: Buffer): Promise<Candidate> => {
    const own = parsed.has(row) ? await rulesOf(corpus, question, row, text) : { language: "", rules: [] };
    const language = languages.at(row);
    const isParsed = own.rules.length > 0 || !!byLanguage.get(language ?? "")?.length;
    const sought = applying(isParsed && !isHost(language) ? [] : (searches.get(language) ?? []), corpus, row);
    return { ...own, row, text, path: paths[row], sought, isParsed };
  };
  let isFound = false;
  for (const round of groupsOf(rows, sizeOf, ROUND_BYTES)) {
    const readable = round.filter((row) => sizeOf(row) <= MAX_FILE_BYTES);
    const texts = await wholeTexts(corpus.snapshot, readable, signal);
    const files = await Promise.all(round.map((row) => fileToMatchOf(row, texts.get(row) ?? Buffer.alloc(0))));
    const batches = groupsOf(files, ({ text }) => text.length, BATCH_BYTES);
    let next = 0;
    for await (const results of pool.map(matchFilesTask, batches, { signal, placeOf })) {
      for (const result of results) {
        const { row, text } = files[next++];
        const isUnread = text.length < sizeOf(row);
        const omitted = isUnread ? tooLarge(MAX_FILE_BYTES).reason : result.omitted;
        isFound ||= result.matches.length > 0;
        if (omitted || result.matches.length > 0 || result.unparsed?.length) yield { ...result, row, text, omitted };
      }
    }
  }
  if (![...byLanguage.values()].some(([first]) => first?.isDoubtful)) return;
  if (!isFound) throw unparsable(question, byLanguage.keys());
  onNotice?.("the pattern has a syntax error, so it was matched by its tokens alone");
}
