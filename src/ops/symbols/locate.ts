// What an editor asks of the name under its cursor. That name is spelt as it is meant, so nothing is corrected.
import { dirname } from "node:path/posix";
import { OutlineLookup } from "../../corpus/outlines.ts";
import type { Corpus } from "../../model/corpus.ts";
import { languageOf } from "../../model/languages.ts";
import { Level } from "../search/matching/needle.ts";
import { levelAsName } from "../search/matching/symbols.ts";
import { usesOf } from "./find-references.ts";
import {
  demotionOfFound,
  type EditorOptions,
  type Found,
  orderedBy,
  pathOfRow,
  placesOf,
  withDrafts,
} from "./found.ts";
import { prominenceOf } from "./kinds.ts";
import { checkName, type Name } from "./name.ts";
import { type FilePlace, placesOn } from "./place.ts";
import { Resolver } from "./resolve.ts";

export interface LocateOptions extends EditorOptions {
  /** The path of the file that has the name. Definitions near it come first. */
  readonly from?: string;
}

export interface UsesOptions extends EditorOptions {
  /** False leaves out the places that define or declare the name. */
  readonly withDefinitions?: boolean;
}

async function definitionsOf(corpus: Corpus, name: string, options: EditorOptions): Promise<Found[]> {
  const resolved = await new Resolver(corpus, new OutlineLookup(corpus, options.signal)).resolve(name, true);
  const stored = resolved.filter(({ definition }) => definition.name === name);
  return withDrafts(corpus, stored, options, (draft) => draft.definitionsOf(name));
}

/** Those that hold, unless none does. */
export function preferring<T>(all: readonly T[], holds: (one: T) => boolean): readonly T[] {
  return all.some(holds) ? all.filter(holds) : all;
}

export const isOwnedBy = (corpus: Corpus, qualifier: string | undefined, { path, definition }: Found): boolean =>
  levelAsName({ text: definition.name, qualifier }, definition, `${corpus.root}/${corpus.prefix}${path}`) !==
  Level.none;

/** Where a name is defined, the likeliest first. Its qualifier narrows that if it names an owner, and not a variable. */
export async function locateDefinitions(corpus: Corpus, name: Name, options: LocateOptions = {}): Promise<FilePlace[]> {
  const { from = "" } = options;
  const named = await definitionsOf(corpus, name.text, options);
  const owned = preferring(named, (one) => isOwnedBy(corpus, name.qualifier, one));
  const ordered = orderedBy(
    preferring(owned, ({ definition }) => !definition.isDeclaration),
    (one) => [
      Number(one.path !== from),
      Number(languageOf(one.path) !== languageOf(from)),
      demotionOfFound(corpus, one),
      Number(dirname(one.path) !== dirname(from)),
      -prominenceOf(one.definition),
    ],
  );
  return placesOf(corpus, ordered, options);
}

/** Where a whole name stands outside comments and strings: in drafts, and then in the order of paths. */
export async function locateUses(corpus: Corpus, name: string, options: UsesOptions = {}): Promise<FilePlace[]> {
  checkName(name);
  const { drafts, encoding = "utf-16", withDefinitions = true, signal } = options;
  const places: FilePlace[] = [];
  for (const [path, draft] of drafts ?? []) {
    for (const place of await draft.usesOf(name, encoding)) places.push({ path, ...place });
  }
  for (const [row, uses] of await usesOf(corpus, new OutlineLookup(corpus, signal), name, signal)) {
    const path = pathOfRow(corpus, row);
    for (const { line, bytes, offsets } of drafts?.has(path) ? [] : uses) {
      for (const place of placesOn(line, bytes, offsets, name, encoding)) places.push({ path, ...place });
    }
  }
  if (withDefinitions) return places;
  const keyOf = ({ path, line, start }: FilePlace): string => `${line} ${start} ${path}`;
  const defining = new Set((await placesOf(corpus, await definitionsOf(corpus, name, options), options)).map(keyOf));
  return places.filter((place) => !defining.has(keyOf(place)));
}
