import { join } from "node:path";
import type { Corpus, HeldCorpus, Outlines } from "../model/corpus.ts";
import { type Listing, NOT_WALKED, STAMP_WIDTH } from "../model/listing.ts";
import type { Repository } from "../model/repositories.ts";
import type { Rows } from "../model/store.ts";
import { directoryRepository, WITHOUT_HISTORY } from "./directories/directory-corpus.ts";
import { omissionsOf } from "./rows.ts";
import { rowsIn, type Span, UnitedSnapshot } from "./union-snapshot.ts";

/** What changes only when a file comes or goes. Searching keeps its tables of paths for as long as `paths` lives. */
interface Layout {
  readonly from: readonly (readonly string[])[];
  readonly paths: readonly string[];
  readonly spans: readonly Span[];
  readonly partOf: Uint32Array;
  readonly repositories: readonly Repository[];
}

function layoutOf(names: readonly string[], corpora: readonly Corpus[]): Layout {
  const paths: string[] = [];
  const spans = corpora.map(({ listing, prefix, scope: { start, end } }, part): Span => {
    const shift = paths.length - start;
    for (let row = start; row < end; row++) paths.push(`${names[part]}/${listing.paths[row].slice(prefix.length)}`);
    return { start, end, shift };
  });
  const partOf = new Uint32Array(paths.length);
  const repositories = spans.map(({ start, end, shift }, part): Repository => {
    partOf.fill(part, start + shift, end + shift);
    const rows = { start: start + shift, end: end + shift };
    return directoryRepository(
      names[part],
      join(corpora[part].root, corpora[part].prefix.slice(0, -1)),
      `${names[part]}/`,
      rows,
    );
  });
  return { from: corpora.map(({ listing }) => listing.paths), paths, spans, partOf, repositories };
}

/** Fills a column of the whole from that of each part that has one. */
function joinColumn<Column extends Uint8Array | Float64Array>(
  whole: Column,
  parts: readonly (Column | undefined)[],
  spans: readonly Span[],
  width = 1,
): Column {
  for (const [i, { start, end, shift }] of spans.entries())
    whole.set(parts[i]?.subarray(start * width, end * width) ?? [], (start + shift) * width);
  return whole;
}

function rowsOf(layout: Layout, parts: readonly Rows[], omissions: Rows["omissions"]): Rows {
  const { paths, spans, partOf } = layout;
  const own = (row: number): number => row - spans[partOf[row]].shift;
  const kinds = parts.map((rows) => rows.kinds);
  return {
    paths,
    kinds: joinColumn<Uint8Array>(new Uint8Array(paths.length), kinds, spans),
    omissions,

    size: (row) => parts[partOf[row]].size(own(row)),
    lineCount: (row) => parts[partOf[row]].lineCount(own(row)),
  };
}

function listingOf(
  { paths, spans, repositories }: Layout,
  corpora: readonly Corpus[],
  omissions: Rows["omissions"],
): Listing {
  const localOnly = corpora.flatMap(({ listing, prefix }, part) =>
    listing.localOnly
      .filter((path) => path.startsWith(prefix))
      .map((path) => `${repositories[part].lead}${path.slice(prefix.length)}`),
  );
  const stamps = corpora.map(({ listing }) => listing.stamps);
  const trackedOnly = corpora.map(({ listing }) => listing.trackedOnly);
  return {
    paths,
    stamps: joinColumn<Float64Array>(new Float64Array(paths.length * STAMP_WIDTH), stamps, spans, STAMP_WIDTH),
    trackedOnly: joinColumn<Uint8Array>(new Uint8Array(paths.length), trackedOnly, spans),
    ...NOT_WALKED,
    localOnly,
    omissions,
  };
}

async function outlinesOf(
  layout: Layout,
  corpora: readonly Corpus[],
  rows: Uint32Array | undefined,
): Promise<Outlines> {
  const { paths, spans } = layout;
  const parts: Outlines[] = [];
  for (const [i, corpus] of corpora.entries())
    parts.push(await corpus.outlines(rows && rowsIn(rows.toSorted(), spans[i]).own));
  const [snapshots, pending] = [parts.map((part) => part.snapshot), parts.map((part) => part.pending)];
  const ownRows = snapshots.map((snapshot) => snapshot.rows);
  return {
    snapshot: new UnitedSnapshot(rowsOf(layout, ownRows, []), snapshots, spans),
    pending: pending.some(Boolean) ? joinColumn<Uint8Array>(new Uint8Array(paths.length), pending, spans) : undefined,
  };
}

/** Shows the corpora of several directories as one, in which each is a named repository. */
export class Union {
  /** In `comparePaths` order. */
  readonly #names: readonly string[];
  #layout: Layout | undefined;
  #last: { readonly from: readonly Rows[]; readonly rows: Rows; readonly listing: Listing } | undefined;

  constructor(names: readonly string[]) {
    this.#names = names;
  }

  /** Takes over the holds on the corpora. */
  of(corpora: readonly HeldCorpus[]): HeldCorpus {
    if (!this.#layout?.from.every((paths, i) => paths === corpora[i].listing.paths))
      this.#layout = layoutOf(this.#names, corpora);
    const layout = this.#layout;
    const snapshots = corpora.map(({ snapshot }) => snapshot);
    if (!this.#last?.from.every((rows, i) => rows === snapshots[i].rows)) {
      const from = snapshots.map(({ rows }) => rows);
      const omissions = this.#names.flatMap((name, i) =>
        omissionsOf(corpora[i]).map(({ path, reason }) => ({ path: path === "." ? name : `${name}/${path}`, reason })),
      );
      this.#last = { from, rows: rowsOf(layout, from, omissions), listing: listingOf(layout, corpora, omissions) };
    }
    const { paths, partOf, repositories } = layout;
    const scope = { start: 0, end: paths.length };
    return {
      ...WITHOUT_HISTORY,
      snapshot: new UnitedSnapshot(this.#last.rows, snapshots, layout.spans),
      listing: this.#last.listing,
      root: "",
      prefix: "",
      showsNames: true,
      scope,
      everyRef: scope,
      repositories,
      repositoryOf: (row) => repositories[partOf[row]],
      outlines: (rows) => outlinesOf(layout, corpora, rows),
      release() {
        for (const corpus of corpora) corpus.release();
      },
    };
  }
}
