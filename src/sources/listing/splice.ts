import { type Listing, NOT_WALKED, STAMP_WIDTH } from "../../model/listing.ts";
import type { Omission } from "../../model/page.ts";
import { rangeOfPath } from "../../text/paths.ts";

/** All that is at or below one path, in a listing's terms. */
export interface ListingPart {
  readonly path: string;
  readonly paths: string[];
  readonly stamps: number[];
  readonly skippedByWalk: number[];
  readonly directories: string[];
  readonly skipped: string[];
  readonly unlisted: string[];
  readonly localOnly: string[];
  readonly omissions: Omission[];
}

export const emptyPart = (path: string): ListingPart => ({
  path,
  paths: [],
  stamps: [],
  skippedByWalk: [],
  directories: [],
  skipped: [],
  unlisted: [],
  localOnly: [],
  omissions: [],
});

export const EMPTY_LISTING: Listing = {
  paths: [],
  stamps: new Float64Array(),
  skippedByWalk: new Uint8Array(),
  ...NOT_WALKED,
  localOnly: [],
  omissions: [],
};

/** Replaces the items from `start` to `end`. */
interface Edit<T> {
  readonly start: number;
  readonly end: number;
  readonly items: readonly T[];
}

/**
 * The listing with these parts in place of what it held there. The parts are sorted and do not overlap. Whatever is
 * unchanged keeps its identity. An untrusted stamp equals none, so it counts as a change.
 */
export function splice(old: Listing, parts: readonly ListingPart[]): Listing {
  const edits = <Name extends keyof ListingPart>(keys: readonly string[], name: Name) =>
    parts.map((part) => ({ ...rangeOfPath(keys, part.path), items: part[name] }));
  const rows = edits(old.paths, "paths");
  const column = (name: "stamps" | "skippedByWalk", width: number) =>
    rows.map(({ start, end }, i) => ({ start: start * width, end: end * width, items: parts[i][name] }));
  const strings = (name: "directories" | "skipped" | "unlisted" | "localOnly") =>
    editList(old[name], edits(old[name], name));
  const omitted = old.omissions.map(({ path }) => path);
  const next: Listing = {
    paths: editList(old.paths, rows),
    stamps: editNumbers(old.stamps, column("stamps", STAMP_WIDTH), Float64Array),
    skippedByWalk: editNumbers(old.skippedByWalk, column("skippedByWalk", 1), Uint8Array),
    directories: strings("directories"),
    skipped: strings("skipped"),
    unlisted: strings("unlisted"),
    localOnly: strings("localOnly"),
    omissions: editList(old.omissions, edits(omitted, "omissions"), isSameOmission),
  };
  return (Object.keys(next) as (keyof Listing)[]).every((key) => next[key] === old[key]) ? old : next;
}

const isSameOmission = (a: Omission, b: Omission): boolean => a.path === b.path && a.reason === b.reason;

function changesNothing<T>(old: ArrayLike<T>, edits: readonly Edit<T>[], isSame = (a: T, b: T) => a === b): boolean {
  return edits.every(
    ({ start, end, items }) => items.length === end - start && items.every((item, i) => isSame(item, old[start + i])),
  );
}

function editList<T>(old: readonly T[], edits: readonly Edit<T>[], isSame?: (a: T, b: T) => boolean): readonly T[] {
  if (changesNothing(old, edits, isSame)) return old;
  const list: T[] = [];
  let at = 0;
  for (const { start, end, items } of edits) {
    while (at < start) list.push(old[at++]);
    for (const item of items) list.push(item);
    at = end;
  }
  return list.concat(old.slice(at));
}

function editNumbers<T extends Float64Array | Uint8Array>(
  old: T,
  edits: readonly Edit<number>[],
  Numbers: new (length: number) => T,
): T {
  if (changesNothing(old, edits)) return old;
  const numbers = new Numbers(
    edits.reduce((sum, { start, end, items }) => sum + items.length - (end - start), old.length),
  );
  let [from, to] = [0, 0];
  for (const { start, end, items } of edits) {
    numbers.set(old.subarray(from, start), to);
    numbers.set(items, to + start - from);
    to += start - from + items.length;
    from = end;
  }
  numbers.set(old.subarray(from), to);
  return numbers;
}
