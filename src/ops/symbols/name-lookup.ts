// Reads a typed name, and finds its definitions or, failing that, those of the nearest names that have any.

import { basename, dirname } from "node:path/posix";
import { DowseError } from "../../base/errors.ts";
import { keyOfDefinition, type LocatedDefinition, OutlineLookup } from "../../corpus/outlines.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import type { Definition } from "../../model/definitions.ts";
import { MATCH_KINDS, type MatchKind } from "../../model/page.ts";
import { LONG_WORD_BYTES, type Plan } from "../../model/plan.ts";
import { anyOf, type NearWord, type RepositoryFilter } from "../../model/repository-filter.ts";
import { planOf } from "../../query/planner.ts";
import { compileMatcher } from "../../regex/matcher.ts";
import { allowedEdits, EditDistance } from "../../text/edit-distance.ts";
import { foldCase, keyOf } from "../../text/words.ts";
import { Level } from "../search/matching/needle.ts";
import { prominenceOf } from "./order.ts";

const MAX_NAME_CHARS = 1000;

/** A name as someone asked for it. */
export interface Name {
  readonly text: string;
  /** `Type` in `Type.method`. */
  readonly qualifier?: string;
}

export function checkName(typed: string): void {
  if (typed.trim() === "")
    throw new DowseError("bad-argument", "a name is needed, such as parseConfig or Parser.parse");
  if (typed.length > MAX_NAME_CHARS || /[\n\0]/.test(typed.trim()))
    throw new DowseError("bad-argument", `a name is one line of at most ${MAX_NAME_CHARS} characters`);
}

/** The ways to read what was typed, the most literal first: `a.b` may be one name, in make or SQL. */
export function readingsOf(typed: string): Name[] {
  const text = typed.trim();
  const bare = text.replace(/(?<!operator ?)\s*\(\s*\)?$/, "") || text;
  const parts = /^(?:.*[\s.:#\\(*&>])?([^\s.:#\\(*&>]+?)\)?(?:\.|::|#|->|\\)([^.:#\\]+)$/u.exec(
    bare.replace(/<[^<>]*>(?=[.:])/g, ""),
  );
  return parts ? [{ text: bare }, { text: parts[2], qualifier: parts[1] }] : [{ text: bare }];
}

export function checkedReadingsOf(typed: string): Name[] {
  checkName(typed);
  return readingsOf(typed);
}

/** What all styles of a name share, with spaces, sigils and marks such as Ruby's `!` left out. */
export const nameKeyOf = (name: string): string => keyOf(name.replace(/[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc}]/gu, ""));

/** How well a whole name is what was typed: `word`, `case`, `style` or not at all. */
function levelAsWhole(typed: string, name: string): number {
  if (name === typed) return Level.word;
  if (foldCase(name) === foldCase(typed)) return Level.case;
  return nameKeyOf(name) === nameKeyOf(typed) ? Level.style : Level.none;
}

/** What may stand before a name: its container, or else its module or package, which is its file or directory. */
function ownersOf({ container }: Definition, path: string): string[] {
  if (container) return [container];
  const [file, directory = ""] = path.split("/").reverse();
  return [file.replace(/\.[^.]*$/, ""), directory];
}

/** How well a definition in the file at `path` is the whole of a name. */
export function levelAsName({ text, qualifier }: Name, definition: Definition, path: string): number {
  const level = levelAsWhole(text, definition.name);
  if (qualifier === undefined || level === Level.none) return level;
  return Math.min(level, Math.max(...ownersOf(definition, path).map((owner) => levelAsWhole(qualifier, owner))));
}

/** A shorter name is part of too many others for any of them to be what was meant. */
const MIN_PART_CHARS = 4;
const NAMES_BY_PART = 5;
/** The edits that a definition is charged if the qualifier is not near its owner's name. */
const FAR = 20;

/** How near a definition is to what was asked. */
interface Nearness {
  readonly match: MatchKind;
  readonly edits: number;
}

export interface NameMatch extends LocatedDefinition, Nearness {
  /** How it would have to be asked for, if that is not how it was. */
  readonly correction: string | undefined;
  /** The distance of its name plus that of its owner. The lower, the nearer. */
  readonly distance: number;
}

const distanceOf = ({ match, edits }: Nearness): number => MATCH_KINDS.indexOf(match) + edits;

function nearnessOf(typed: string, name: string, limit: number): Nearness | undefined {
  if (name === typed) return { match: "word", edits: 0 };
  if (foldCase(name) === foldCase(typed)) return { match: "case", edits: 0 };
  const key = nameKeyOf(typed);
  const edits = key === "" ? undefined : new EditDistance(key, limit).to(nameKeyOf(name));
  return edits === undefined ? undefined : { match: edits === 0 ? "style" : "typo", edits };
}

/** Those with the least distance. */
function nearest(found: readonly NameMatch[]): NameMatch[] {
  const least = found.reduce((lowest, { distance }) => Math.min(lowest, distance), Number.POSITIVE_INFINITY);
  return found.filter(({ distance }) => distance === least);
}

/** All that the index is asked for a name: the words within a typo of it, and the lines that contain its text. */
export function lookupsOfName(text: string) {
  const key = nameKeyOf(text);
  const word: NearWord = { kind: "word", key, edits: allowedEdits(key) };
  const plan = (): Plan => planOf(compileMatcher({ sources: [text], fixedStrings: true, case: "insensitive" }));
  return { word, plan, filter: (): RepositoryFilter => anyOf(word, { kind: "plan", plan: plan() }) };
}

/** The repositories that may define or use a name, or one near it. */
export const repositoriesForName = (typed: string): RepositoryFilter =>
  anyOf(...checkedReadingsOf(typed).map(({ text }) => lookupsOfName(text).filter()));

/** The definitions that are nearest to what was typed. */
export async function lookUpName(outlines: OutlineLookup, typed: string, isExact: boolean): Promise<NameMatch[]> {
  const readings = checkedReadingsOf(typed);
  const near = async (allowsTypos: boolean): Promise<NameMatch[]> => {
    const found: NameMatch[][] = [];
    for (const name of readings)
      found.push(await definitionsNear(outlines, name, allowsTypos ? lookupsOfName(name.text).word.edits : 0));
    return nearest(found.flat());
  };
  const direct = await near(false);
  if (isExact) return direct.filter(({ match }) => match === "word" || match === "case");
  if (direct.length > 0 && direct[0].match !== "typo") return direct;
  const typos = await near(true);
  if (typos[0]?.edits < 2 || (readings.length > 1 && typos.length > 0)) return typos;
  // `dialSer` is more likely the start of `dialSerial` than two slips from `Dialer`.
  const parts = await definitionsByPart(outlines, readings[readings.length - 1].text);
  return parts.length > 0 ? parts : typos;
}

async function definitionsNear(
  outlines: OutlineLookup,
  { text, qualifier }: Name,
  edits: number,
): Promise<NameMatch[]> {
  const found: NameMatch[] = [];
  for (const located of await candidatesNear(outlines, text, edits)) {
    const { name } = located.definition;
    const nearness = nearnessOf(text, name, edits);
    if (!nearness) continue;
    const owner = qualifier === undefined ? undefined : ownerOf(outlines.corpus, located, qualifier);
    const match =
      MATCH_KINDS[Math.max(...[nearness, owner ?? nearness].map((part) => MATCH_KINDS.indexOf(part.match)))];
    const correction = match === "word" ? undefined : owner?.name ? `${owner.name}.${name}` : name;
    const distance = distanceOf(nearness) + (owner ? distanceOf(owner) : 0);
    found.push({ ...located, match, edits: nearness.edits + (owner?.edits ?? 0), correction, distance });
  }
  return found;
}

/** What a qualifier stands for: the container, or without one the file's module, as in Go's `http.Get`. */
function ownerOf(corpus: Corpus, located: LocatedDefinition, qualifier: string): Nearness & { name: string | null } {
  const [{ container }, path] = [located.definition, corpus.snapshot.rows.paths[located.row]];
  const names = container ? [container] : [basename(dirname(`${corpus.root}/${path}`)), basename(path).split(".")[0]];
  const owners = names.flatMap((name) => {
    const nearness = nearnessOf(qualifier, name, allowedEdits(nameKeyOf(qualifier)));
    return nearness ? [{ ...nearness, name }] : [];
  });
  const [best] = owners.sort((a, b) => distanceOf(a) - distanceOf(b));
  return best ?? { match: "typo", edits: FAR, name: container };
}

/** Definitions among which are all those within some edits of a name. */
async function candidatesNear(outlines: OutlineLookup, text: string, edits: number): Promise<LocatedDefinition[]> {
  const { key } = lookupsOfName(text).word;
  const words = key === "" ? [] : await outlines.definedWords(key, edits, outlines.corpus.scope);
  const found = [await outlines.definitionsOfWords(words)];
  // The vocabulary has no `foo.o` and no `<=>`.
  const isWord = /^\w+$/.test(text) && text.length < LONG_WORD_BYTES;
  if (!isWord) found.push(await candidatesContaining(outlines, text));
  return [...new Map(found.flat().map((located) => [keyOfDefinition(located), located])).values()];
}

/** Definitions among which are all those whose name holds a text, in any case. */
async function candidatesContaining(outlines: OutlineLookup, text: string): Promise<LocatedDefinition[]> {
  const { scope } = outlines.corpus;
  const plan = lookupsOfName(text).plan();
  const snapshot = await outlines.snapshotForPlan(plan, scope);
  return outlines.definitionsAt(await snapshot.candidates(plan, scope, { exact: true }));
}

/** The definitions of the shortest names that the text is a part of. */
async function definitionsByPart(outlines: OutlineLookup, text: string): Promise<NameMatch[]> {
  if (text.length < MIN_PART_CHARS) return [];
  const found = (await candidatesContaining(outlines, text)).filter(({ definition }) =>
    foldCase(definition.name).includes(foldCase(text)),
  );
  const names = [...new Set(found.map(({ definition }) => definition.name))]
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1))
    .slice(0, NAMES_BY_PART);
  return found
    .filter(({ definition }) => names.includes(definition.name))
    .map((located) => {
      const { name } = located.definition;
      const edits = name.length - text.length;
      return { ...located, match: "part", edits, correction: name, distance: edits };
    });
}

const NAMES = 5;
/** Only the longest words are looked up, and none so short that nearly every name holds it. */
const WORDS_TRIED = 4;
const MIN_WORD_CHARS = 3;
const MIN_LIKENESS = 0.45;
const PARSED_BYTES = 1 << 20;

const wordsOf = (name: string): string[] => [
  ...new Set(name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+/gu)?.map(foldCase)),
];

const lengthOf = (words: readonly string[]): number => words.join("").length;

/** From 0 to 1: how much of two names is in the words that they share. */
function likenessOf(typed: readonly string[], other: readonly string[]): number {
  return (2 * lengthOf(typed.filter((word) => other.includes(word)))) / (lengthOf(typed) + lengthOf(other));
}

/** Regexes for the names that hold any two of the words, and then for those that hold any one. */
function widening(words: readonly string[]): string[][] {
  const pairs = words.flatMap((a) => words.filter((b) => a !== b).map((b) => `${a}\\w*${b}`));
  return [pairs, [...words]].filter((sources) => sources.length > 0);
}

/** For a name that was made up rather than mistyped: lists in a notice the defined names that share most of its words. */
export async function noticeSimilarNames(
  corpus: Corpus,
  typed: string,
  { exact, signal, onNotice }: CallOptions & { readonly exact?: boolean },
): Promise<void> {
  if (exact || !onNotice) return;
  const words = wordsOf(readingsOf(typed).at(-1)?.text ?? "");
  const tried = words
    .filter(({ length }) => length >= MIN_WORD_CHARS)
    .sort((a, b) => b.length - a.length)
    .slice(0, WORDS_TRIED);
  const outlines = new OutlineLookup(corpus, signal, PARSED_BYTES);
  for (const sources of words.length > 1 ? widening(tried) : []) {
    const plan = planOf(compileMatcher({ sources, case: "insensitive" }));
    const scores = new Map<string, number>();
    for (const { definition } of await outlines.definitionsAt(await outlines.candidateLines(plan, corpus.scope))) {
      const likeness = likenessOf(words, wordsOf(definition.name));
      const score = Math.max(scores.get(definition.name) ?? 0, likeness + prominenceOf(definition) / 10);
      if (likeness >= MIN_LIKENESS) scores.set(definition.name, score);
    }
    const best = [...scores].sort(([a, first], [b, second]) => second - first || (a < b ? -1 : 1)).slice(0, NAMES);
    if (best.length > 0) return onNotice(`nearest to ${typed}, by its words: ${best.map(([name]) => name).join(", ")}`);
  }
}
