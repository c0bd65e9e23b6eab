// Finds the definitions of a name or, failing that, of the nearest names that have any.

import { basename, dirname } from "node:path/posix";
import { keyOfDefinition, type LocatedDefinition, type OutlineLookup } from "../../corpus/outlines.ts";
import type { Corpus } from "../../model/corpus.ts";
import { MATCH_KINDS, type MatchKind } from "../../model/page.ts";
import { LONG_WORD_BYTES, type Plan } from "../../model/plan.ts";
import { anyOf, type NearWord, type RepositoryFilter } from "../../model/repository-filter.ts";
import { planOf } from "../../query/plan/planner.ts";
import { compileMatcher } from "../../regex/matcher.ts";
import { allowedEdits, EditDistance } from "../../text/edit-distance.ts";
import { foldCase } from "../../text/words.ts";
import { checkedReadingsOf, type Name, nameKeyOf } from "./name.ts";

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

export class NameLookup {
  readonly #corpus: Corpus;
  readonly #outlines: OutlineLookup;

  constructor(corpus: Corpus, outlines: OutlineLookup) {
    this.#corpus = corpus;
    this.#outlines = outlines;
  }

  async find(typed: string, isExact: boolean): Promise<NameMatch[]> {
    const readings = checkedReadingsOf(typed);
    const near = async (allowsTypos: boolean): Promise<NameMatch[]> => {
      const found: NameMatch[][] = [];
      for (const name of readings)
        found.push(await this.#near(name, allowsTypos ? lookupsOfName(name.text).word.edits : 0));
      return nearest(found.flat());
    };
    const direct = await near(false);
    if (isExact) return direct.filter(({ match }) => match === "word" || match === "case");
    if (direct.length > 0 && direct[0].match !== "typo") return direct;
    const typos = await near(true);
    if (typos[0]?.edits < 2 || (readings.length > 1 && typos.length > 0)) return typos;
    // `dialSer` is more likely the start of `dialSerial` than two slips from `Dialer`.
    const parts = await this.#byPart(readings[readings.length - 1].text);
    return parts.length > 0 ? parts : typos;
  }

  async #near({ text, qualifier }: Name, edits: number): Promise<NameMatch[]> {
    const found: NameMatch[] = [];
    for (const located of await this.#candidates(text, edits)) {
      const { name } = located.definition;
      const nearness = nearnessOf(text, name, edits);
      if (!nearness) continue;
      const owner = qualifier === undefined ? undefined : this.#ownerOf(located, qualifier);
      const match =
        MATCH_KINDS[Math.max(...[nearness, owner ?? nearness].map((part) => MATCH_KINDS.indexOf(part.match)))];
      const correction = match === "word" ? undefined : owner?.name ? `${owner.name}.${name}` : name;
      const distance = distanceOf(nearness) + (owner ? distanceOf(owner) : 0);
      found.push({ ...located, match, edits: nearness.edits + (owner?.edits ?? 0), correction, distance });
    }
    return found;
  }

  /** What a qualifier stands for: the container, or without one the file's module, as in Go's `http.Get`. */
  #ownerOf(
    { row, definition: { container } }: LocatedDefinition,
    qualifier: string,
  ): Nearness & { name: string | null } {
    const path = this.#corpus.snapshot.rows.paths[row];
    const names = container
      ? [container]
      : [basename(dirname(`${this.#corpus.root}/${path}`)), basename(path).split(".")[0]];
    const owners = names.flatMap((name) => {
      const nearness = nearnessOf(qualifier, name, allowedEdits(nameKeyOf(qualifier)));
      return nearness ? [{ ...nearness, name }] : [];
    });
    const [best] = owners.sort((a, b) => distanceOf(a) - distanceOf(b));
    return best ?? { match: "typo", edits: FAR, name: container };
  }

  /** Definitions among which are all those within some edits of a name. */
  async #candidates(text: string, edits: number): Promise<LocatedDefinition[]> {
    const { key } = lookupsOfName(text).word;
    const words = key === "" ? [] : await this.#outlines.definedWords(key, edits, this.#corpus.scope);
    const found = [await this.#outlines.definitionsOfWords(words)];
    // The vocabulary has no `foo.o` and no `<=>`.
    const isWord = /^\w+$/.test(text) && text.length < LONG_WORD_BYTES;
    if (!isWord) found.push(await this.#holding(text));
    return [...new Map(found.flat().map((located) => [keyOfDefinition(located), located])).values()];
  }

  /** Definitions among which are all those whose name holds a text, in any case. */
  async #holding(text: string): Promise<LocatedDefinition[]> {
    const { scope } = this.#corpus;
    const plan = lookupsOfName(text).plan();
    const outlines = await this.#outlines.snapshotForPlan(plan, scope);
    return this.#outlines.definitionsAt(await outlines.candidates(plan, scope, { exact: true }));
  }

  /** The definitions of the shortest names that the text is a part of. */
  async #byPart(text: string): Promise<NameMatch[]> {
    if (text.length < MIN_PART_CHARS) return [];
    const found = (await this.#holding(text)).filter(({ definition }) =>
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
}
