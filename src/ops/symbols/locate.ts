// What an editor asks of the name under its cursor. That name is spelt as it is meant, so nothing is corrected.
import { keyOfDefinition, type LocatedDefinition, OutlineLookup } from "../../corpus/outlines.ts";
import { rowAt } from "../../corpus/rows.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import { Level } from "../search/matching/needle.ts";
import { levelAsName } from "../search/matching/symbols.ts";
import type { DraftOptions } from "./draft.ts";
import { linesOfDefinitions } from "./find-definitions.ts";
import { usesOf } from "./find-references.ts";
import { checkName, type Name } from "./name.ts";
import { NameLookup } from "./name-lookup.ts";
import { type FromOptions, orderDefinitions } from "./order.ts";
import { type Encoding, type FilePlace, LinePositions } from "./positions.ts";

export interface EditorOptions extends DraftOptions, Pick<CallOptions, "signal"> {
  /** Default: "utf-16". */
  readonly encoding?: Encoding;
}

export interface LocateOptions extends EditorOptions, FromOptions {}

export interface UsesOptions extends EditorOptions {
  /** False leaves out the places that define or declare the name. */
  readonly withDefinitions?: boolean;
}

const pathOfRow = (corpus: Corpus, row: number): string => corpus.snapshot.rows.paths[row].slice(corpus.prefix.length);

/** The rows of the files that the editor has open, in its order. */
export const openRowsOf = (corpus: Corpus, { drafts }: DraftOptions): number[] =>
  Array.from(drafts?.keys() ?? [], (path) => rowAt(corpus, corpus.prefix + path)).filter((row) => row >= 0);

export async function placesOf(
  corpus: Corpus,
  found: readonly LocatedDefinition[],
  options: EditorOptions,
): Promise<FilePlace[]> {
  const { encoding = "utf-16", signal } = options;
  const lineOf = await linesOfDefinitions(corpus, found, signal);
  // A minified line has thousands of definitions, and is measured once for all.
  const byLine = new Map<Buffer, LinePositions>();
  return found.map(({ row, definition }) => {
    const bytes = lineOf({ row, definition });
    const positions = byLine.get(bytes) ?? new LinePositions(definition.line, bytes, encoding);
    byLine.set(bytes, positions);
    return { path: pathOfRow(corpus, row), ...positions.placeOfDefinition(definition) };
  });
}

/** Those that pass a test, or all if none does. */
function preferring<T>(all: readonly T[], passes: (one: T) => boolean): readonly T[] {
  return all.some(passes) ? all.filter(passes) : all;
}

/** Those whose container or module is the qualifier. If there is none, it names a variable, and all are kept. */
export function narrowedTo(
  corpus: Corpus,
  qualifier: string | undefined,
  all: readonly LocatedDefinition[],
): readonly LocatedDefinition[] {
  if (qualifier === undefined) return all;
  return preferring(all, ({ row, definition }) => {
    const path = `${corpus.root}/${corpus.snapshot.rows.paths[row]}`;
    return levelAsName({ text: definition.name, qualifier }, definition, path) !== Level.none;
  });
}

async function definitionsOf(corpus: Corpus, outlines: OutlineLookup, name: string): Promise<LocatedDefinition[]> {
  const resolved = await new NameLookup(corpus, outlines).find(name, true);
  return resolved.filter(({ definition }) => definition.name === name);
}

/** Where a name is defined, the likeliest first. Declarations are given only if there is no definition. */
export async function locateDefinitions(corpus: Corpus, name: Name, options: LocateOptions = {}): Promise<FilePlace[]> {
  const named = await definitionsOf(corpus, new OutlineLookup(corpus, options.signal), name.text);
  const wanted = preferring(narrowedTo(corpus, name.qualifier, named), ({ definition }) => !definition.isDeclaration);
  return placesOf(corpus, orderDefinitions(corpus, wanted, options), options);
}

/** Where a whole name stands outside comments and strings: in open files, and then in the order of paths. */
export async function locateUses(corpus: Corpus, name: string, options: UsesOptions = {}): Promise<FilePlace[]> {
  checkName(name);
  const { encoding = "utf-16", withDefinitions = true, signal } = options;
  const outlines = new OutlineLookup(corpus, signal);
  const uses = await usesOf(corpus, outlines, name, signal);
  const leftOut = new Set(withDefinitions ? [] : (await definitionsOf(corpus, outlines, name)).map(keyOfDefinition));
  const places: FilePlace[] = [];
  for (const row of new Set([...openRowsOf(corpus, options), ...uses.keys()])) {
    const path = pathOfRow(corpus, row);
    for (const { line, bytes, offsets } of uses.get(row) ?? []) {
      const positions = new LinePositions(line, bytes, encoding);
      for (const offset of offsets) {
        const isLeftOut =
          !withDefinitions && leftOut.has(keyOfDefinition({ row, definition: { line, column: offset + 1 } }));
        if (!isLeftOut) places.push({ path, ...positions.placeOf(name, offset) });
      }
    }
  }
  return places;
}
