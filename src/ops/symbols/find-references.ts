import { extname } from "node:path/posix";
import { eachLine, keepRows } from "../../corpus/line-sets.ts";
import { OutlineLookup } from "../../corpus/outlines.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import type { Definition } from "../../model/definitions.ts";
import { isProseOrData, languageOf } from "../../model/languages.ts";
import type { Page, Snippet } from "../../model/page.ts";
import type { Pattern } from "../../model/pattern.ts";
import { planOf } from "../../query/plan/planner.ts";
import { compileMatcher, type Matcher } from "../../regex/matcher.ts";
import type { NameCharacters } from "../../syntax/dialect.ts";
import { dialectOf, nameCharactersOf } from "../../syntax/dialects.ts";

import { type Regions, regionAt } from "../../syntax/outline-text.ts";
import { LineContexts } from "./line-context.ts";
import { checkedReadingsOf } from "./name.ts";
import { NameLookup } from "./name-lookup.ts";
import { type NameOptions, namePage, nameSnippet } from "./name-page.ts";
import { fileRankerOf } from "./order.ts";
import { noticeSimilarNames } from "./similar-names.ts";

/** A line that uses a name, and the byte offsets at which it does. */
interface Use {
  readonly line: number;
  readonly bytes: Buffer;
  readonly offsets: readonly number[];
}

/**
 * Whether a whole word is a whole name too: `el` is none in `$el`, nor `save` in `save!`, nor `run-all` in `run-all-tests`,
 * but `save` is in `save!=x`.
 */
function isWholeName(bytes: Buffer, start: number, end: number, { anywhere, last }: NameCharacters): boolean {
  const [before, after, afterThat] = [start - 1, end, end + 1].map((at) => String.fromCharCode(bytes[at] ?? 0));
  if ((before === "-" || after === "-") && /\w-\w/.test(bytes.toString("latin1", start, end))) {
    const beforeThat = String.fromCharCode(bytes[start - 2] ?? 0);
    if (/\w-/.test(beforeThat + before) || /-\w/.test(after + afterThat)) return false;
  }
  return !anywhere.includes(before) && !anywhere.includes(after) && (!last.includes(after) || afterThat === "=");
}

/** Of the files in no known language, those without an extension may well be scripts. */
function isCode(path: string): boolean {
  const language = languageOf(path);
  return language ? dialectOf(path) !== undefined || !isProseOrData(language) : extname(path) === "";
}

/** Where a line, which starts at `lineStart` of its file, has a whole name in code. */
function offsetsOfUses(
  matcher: Matcher,
  bytes: Buffer,
  lineStart: number,
  characters: NameCharacters,
  regions: Regions | undefined,
): number[] {
  const spans = matcher.spans(bytes, 0, bytes.length);
  return spans.filter(
    (start, i) =>
      i % 2 === 0 &&
      isWholeName(bytes, start, spans[i + 1], characters) &&
      regionAt(regions, lineStart + start) === "code",
  );
}

export async function usesOf(
  corpus: Corpus,
  outlines: OutlineLookup,
  name: string,
  signal?: AbortSignal,
): Promise<Map<number, Use[]>> {
  const { snapshot, scope } = corpus;
  const { paths } = snapshot.rows;
  const pattern: Pattern = { sources: [name], fixedStrings: true, boundary: "word" };
  const matcher = compileMatcher(pattern);
  const candidates = keepRows(await snapshot.candidates(planOf(matcher), scope, { exact: true }), (row) =>
    isCode(paths[row]),
  );
  const regions = await outlines.regions(candidates.rows);
  const uses = new Map<number, Use[]>();
  for await (const batch of snapshot.read(candidates, { matching: pattern, signal })) {
    let [passage, lastRow, characters] = [0, -1, nameCharactersOf(undefined)];
    eachLine(batch, (row, line, bytes) => {
      if (row !== lastRow) [lastRow, characters] = [row, nameCharactersOf(dialectOf(paths[row]))];
      const offsets = offsetsOfUses(matcher, bytes, batch.offsets[passage++], characters, regions.get(row));
      if (offsets.length > 0)
        uses
          .set(row, uses.get(row) ?? [])
          .get(row)
          ?.push({ line, bytes, offsets });
    });
  }
  return uses;
}

async function snippetsOf(
  outlines: OutlineLookup,
  name: string,
  uses: ReadonlyMap<number, readonly Use[]>,
): Promise<Map<number, Snippet[]>> {
  const linesByRow = new Map(Array.from(uses, ([row, found]) => [row, found.map(({ line }) => line)]));
  const around = await outlines.definitionsAround(linesByRow);
  const isNamed = (definition: Definition): boolean => definition.name === name;
  const snippetsIn = (row: number, found: readonly Use[]): Snippet[] => {
    const contexts = new LineContexts(around.get(row) ?? [], linesByRow.get(row) ?? []);
    return found.map(({ line, bytes, offsets }) => contexts.annotate(nameSnippet(line, bytes, name, offsets), isNamed));
  };
  return new Map(Array.from(uses, ([row, found]) => [row, snippetsIn(row, found)]));
}

/** A page of the files that use a name outside comments and strings, those that define it first. It goes by name alone. */
export async function findReferences(
  corpus: Corpus,
  typed: string,
  options: NameOptions & Pick<CallOptions, "onNotice"> = {},
): Promise<Page> {
  const { signal, exact = false } = options;
  const outlines = new OutlineLookup(corpus, signal);
  const lookup = new NameLookup(corpus, outlines);
  const readings = checkedReadingsOf(typed);
  const whole =
    readings.length > 1 &&
    (await lookup.find(typed, true)).some(({ definition }) => definition.name === readings[0].text);
  const asked = readings[whole ? 0 : readings.length - 1].text;
  let uses = await usesOf(corpus, outlines, asked, signal);
  const defined = await lookup.find(asked, exact || uses.size > 0);
  const nearest = uses.size > 0 || exact ? undefined : defined.toSorted((a, b) => a.edits - b.edits)[0];
  const name = nearest?.definition.name ?? asked;
  if (nearest) uses = await usesOf(corpus, outlines, name, signal);
  if (uses.size === 0) await noticeSimilarNames(corpus, typed, options);
  const definers = new Set(defined.filter(({ definition }) => definition.name === name).map(({ row }) => row));
  const isUnparsed = (row: number): boolean => dialectOf(corpus.snapshot.rows.paths[row]) === undefined;
  const rankOfFile = fileRankerOf(corpus, options);
  // From a given file, the uses near it say more than the definition, which `def` shows.
  const isDefinerFirst = options.from === undefined;
  return namePage(
    corpus,
    {
      question: "refs",
      typed,
      match: nearest?.match ?? "word",
      corrections:
        nearest && uses.size > 0 ? [{ term: asked, word: name, edits: nearest.edits, files: uses.size }] : [],
      omissions: (await outlines.faults(corpus.scope)).omissions,
      ranks: new Map(
        Array.from(uses.keys(), (row) => [
          row,
          [Number(isDefinerFirst && !definers.has(row)), ...rankOfFile(row), Number(isUnparsed(row))],
        ]),
      ),
      snippetsOf: (rows) => snippetsOf(outlines, name, new Map(rows.map((row) => [row, uses.get(row) ?? []]))),
    },
    options,
  );
}
