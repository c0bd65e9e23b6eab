import type { Corpus, Outlines } from "../model/corpus.ts";
import { type Listing, NOT_WALKED, STAMP_WIDTH } from "../model/listing.ts";
import type { NamedRepository, NamedRows, Ref } from "../model/repositories.ts";
import type { Rows } from "../model/store.ts";
import { omissionsOf } from "../ops/page.ts";
import type { HeldCorpus } from "./directories/tree.ts";
import { rowsIn, type Span, UnitedSnapshot } from "./union-snapshot.ts";

const NO_REFS: readonly Ref[] = [];

/** What changes only when a file comes or goes. Searching keeps its tables of paths for as long as `paths` lives. */
interface Layout {
  readonly from: readonly (readonly string[])[];
  readonly paths: readonly string[];
  readonly spans: readonly Span[];
  readonly partOf: Uint32Array;
  readonly named: NamedRows;
}

function layoutOf(names: readonly string[], views: readonly Corpus[]): Layout {
  const paths: string[] = [];
  const spans = views.map(({ listing, prefix, scope: { start, end } }, part): Span => {
    const shift = paths.length - start;
    for (let row = start; row < end; row++) paths.push(`${names[part]}/${listing.paths[row].slice(prefix.length)}`);
    return { start, end, shift };
  });
  const partOf = new Uint32Array(paths.length);
  const repositories = spans.map(({ start, end, shift }, part): NamedRepository => {
    partOf.fill(part, start + shift, end + shift);
    const about = { isFork: false, isArchived: false, refs: NO_REFS, url: undefined, linkTo: () => undefined };
    return { ...about, name: names[part], start: start + shift, end: end + shift };
  });
  const named: NamedRows = {
    repositories,
    everyRef: { start: 0, end: paths.length },
    repositoryOf: (row) => repositories[partOf[row]],
    refsOf: () => NO_REFS,
    lastCommitOf: () => undefined,
  };
  return { from: views.map(({ listing }) => listing.paths), paths, spans, partOf, named };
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
  const { paths, spans, partOf, named } = layout;
  const own = (row: number): number => row - spans[partOf[row]].shift;
  const kinds = parts.map((rows) => rows.kinds);
  return {
    paths,
    kinds: joinColumn<Uint8Array>(new Uint8Array(paths.length), kinds, spans),
    omissions,
    repository: (row) => named.repositoryOf(row).name,
    size: (row) => parts[partOf[row]].size(own(row)),
    lineCount: (row) => parts[partOf[row]].lineCount(own(row)),
  };
}

function listingOf({ paths, spans, named }: Layout, views: readonly Corpus[], omissions: Rows["omissions"]): Listing {
  const localOnly = views.flatMap(({ listing, prefix }, part) =>
    listing.localOnly
      .filter((path) => path.startsWith(prefix))
      .map((path) => `${named.repositories[part].name}/${path.slice(prefix.length)}`),
  );
  const stamps = views.map(({ listing }) => listing.stamps);
  const trackedOnly = views.map(({ listing }) => listing.trackedOnly);
  return {
    paths,
    stamps: joinColumn<Float64Array>(new Float64Array(paths.length * STAMP_WIDTH), stamps, spans, STAMP_WIDTH),
    trackedOnly: joinColumn<Uint8Array>(new Uint8Array(paths.length), trackedOnly, spans),
    ...NOT_WALKED,
    localOnly,
    omissions,
  };
}

async function outlinesOf(layout: Layout, views: readonly Corpus[], rows: Uint32Array | undefined): Promise<Outlines> {
  const { paths, spans } = layout;
  const parts: Outlines[] = [];
  for (const [i, view] of views.entries())
    parts.push(await view.outlines(rows && rowsIn(rows.toSorted(), spans[i]).own));
  const [snapshots, pending] = [parts.map((part) => part.snapshot), parts.map((part) => part.pending)];
  const ownRows = snapshots.map((snapshot) => snapshot.rows);
  return {
    snapshot: new UnitedSnapshot(rowsOf(layout, ownRows, []), snapshots, spans),
    pending: pending.some(Boolean) ? joinColumn<Uint8Array>(new Uint8Array(paths.length), pending, spans) : undefined,
  };
}

/** Shows the views of several directories as one, in which each is a named repository. */
export class Union {
  /** In `comparePaths` order. */
  readonly #names: readonly string[];
  #layout: Layout | undefined;
  #last: { readonly from: readonly Rows[]; readonly rows: Rows; readonly listing: Listing } | undefined;

  constructor(names: readonly string[]) {
    this.#names = names;
  }

  /** Takes over the holds on the views. */
  of(views: readonly HeldCorpus[]): HeldCorpus {
    if (!this.#layout?.from.every((paths, i) => paths === views[i].listing.paths))
      this.#layout = layoutOf(this.#names, views);
    const layout = this.#layout;
    const snapshots = views.map(({ snapshot }) => snapshot);
    if (!this.#last?.from.every((rows, i) => rows === snapshots[i].rows)) {
      const from = snapshots.map(({ rows }) => rows);
      const omissions = this.#names.flatMap((name, i) =>
        omissionsOf(views[i]).map(({ path, reason }) => ({ path: path === "." ? name : `${name}/${path}`, reason })),
      );
      this.#last = { from, rows: rowsOf(layout, from, omissions), listing: listingOf(layout, views, omissions) };
    }
    return {
      snapshot: new UnitedSnapshot(this.#last.rows, snapshots, layout.spans),
      listing: this.#last.listing,
      root: "",
      prefix: "",
      scope: layout.named.everyRef,
      named: layout.named,
      outlines: (rows) => outlinesOf(layout, views, rows),
      release() {
        for (const view of views) view.release();
      },
    };
  }
}
