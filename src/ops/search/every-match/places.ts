// Where terms match in a file, to the byte.

import type { ReadLines } from "../../../corpus/file-lines.ts";
import type { Definition } from "../../../model/definitions.ts";
import { CR, LF } from "../../../regex/char-set.ts";
import type { Matcher } from "../../../regex/matcher.ts";
import { lastAtMostInList } from "../../../text/binary-search.ts";
import type { TermMatches } from "../matching/term-matches.ts";

/** A half-open range of bytes. */
export interface Place {
  readonly start: number;
  readonly end: number;
  /** The definition in whose name it lies, if it is a match of `sym:`. */
  readonly symbol?: Definition;
}

export function placesIn(matcher: Matcher, bytes: Buffer, from = 0, to = bytes.length): Place[] {
  const spans = matcher.spans(bytes, from, to);
  const places: Place[] = [];
  for (let i = 0; i < spans.length; i += 2) places.push({ start: spans[i], end: spans[i + 1] });
  return places;
}

/** In order. Of those that overlap, the one that starts first remains, and of those the longest. */
export function apart(places: Place[]): Place[] {
  let end = 0;
  return places
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .filter((place) => {
      const isFree = place.start >= end;
      if (isFree) end = place.end;
      return isFree;
    });
}

/** The matches of terms in those of a file's lines that are marked. One that goes on in other lines was read with those. */
export function placesOf(
  terms: readonly TermMatches[],
  row: number,
  { bytes, numbers, offsets, starts }: ReadLines,
  marked: ReadonlySet<number>,
  definitions: readonly Definition[],
): Place[] {
  const found: Place[][] = [];
  const startOf = new Map<number, number>();
  const inLines = terms.filter(({ term }) => !term.isSymbol && !term.isMultiline);
  for (let i = 0; i < numbers.length; i++) {
    if (!marked.has(numbers[i])) continue;
    let end = starts[i + 1];
    if (bytes[end - 1] === LF) end -= bytes[end - 2] === CR ? 2 : 1;
    for (const { term } of inLines) found.push(placesIn(term.needle.matcher, bytes, starts[i], end));
    startOf.set(numbers[i], starts[i]);
  }
  for (const { term, spanning } of terms) {
    const shown = spanning.get(row)?.filter(({ line }) => marked.has(line)) ?? [];
    found.push(
      shown.map(({ line, start, end }) => {
        const i = lastAtMostInList(numbers, line);
        return { start: start + starts[i] - offsets[i], end: end + starts[i] - offsets[i] };
      }),
    );
    if (!term.isSymbol) continue;
    // First, so that it remains where a plain term has the same place.
    found.unshift(
      definitions.flatMap((symbol) => {
        const name = (startOf.get(symbol.line) ?? Number.NaN) + symbol.column - 1;
        const [place] = Number.isNaN(name) ? [] : placesIn(term.needle.matcher, Buffer.from(symbol.name));
        return place ? { start: name + place.start, end: Math.min(name + place.end, bytes.length), symbol } : [];
      }),
    );
  }
  return apart(found.flat());
}
