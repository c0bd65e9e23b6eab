import { join } from "node:path";
import type { Corpus, HeldCorpus } from "../model/corpus.ts";
import { type Listing, NOT_WALKED, STAMP_WIDTH } from "../model/listing.ts";
import type { Repository } from "../model/repositories.ts";
import type { Rows } from "../model/store.ts";
import { directoryRepository, WITHOUT_HISTORY } from "./directories/directory-corpus.ts";
import { omissionsOf } from "./rows.ts";
import {
  joinColumn,
  joinOutlines,
  joinRows,
  type RowSpan,
  spanAt,
  type UnionLayout,
  UnitedSnapshot,
} from "./union-snapshot.ts";

/** What changes only when a file comes or goes. Searching keeps its tables of paths for as long as `paths` lives. */
interface Layout extends UnionLayout {
  readonly from: readonly (readonly string[])[];
  readonly repositories: readonly Repository[];
}

function layoutOf(names: readonly string[], corpora: readonly Corpus[]): Layout {
  const paths: string[] = [];
  const spans = corpora.map(({ listing, prefix, scope: { start, end } }, part): RowSpan => {
    const shift = paths.length - start;
    for (let row = start; row < end; row++) paths.push(`${names[part]}/${listing.paths[row].slice(prefix.length)}`);
    return { part, start, end, shift };
  });
  const repositories = spans.map(({ part, start, end, shift }): Repository => {
    const rows = { start: start + shift, end: end + shift };
    return directoryRepository(
      names[part],
      join(corpora[part].root, corpora[part].prefix.slice(0, -1)),
      `${names[part]}/`,
      rows,
    );
  });
  return { from: corpora.map(({ listing }) => listing.paths), paths, spans, repositories };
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
  const skippedByWalk = corpora.map(({ listing }) => listing.skippedByWalk);
  return {
    paths,
    stamps: joinColumn<Float64Array>(new Float64Array(paths.length * STAMP_WIDTH), stamps, spans, STAMP_WIDTH),
    skippedByWalk: joinColumn<Uint8Array>(new Uint8Array(paths.length), skippedByWalk, spans),
    ...NOT_WALKED,
    localOnly,
    omissions,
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
      this.#last = { from, rows: joinRows(layout, from, omissions), listing: listingOf(layout, corpora, omissions) };
    }
    const { paths, spans, repositories } = layout;
    const scope = { start: 0, end: paths.length };
    return {
      ...WITHOUT_HISTORY,
      snapshot: new UnitedSnapshot(this.#last.rows, snapshots, spans),
      listing: this.#last.listing,
      root: "",
      prefix: "",
      showsNames: true,
      scope,
      everyRef: scope,
      repositories,
      repositoryOf: (row) => repositories[spanAt(spans, row).part],
      outlines: (rows) => joinOutlines(layout, corpora, rows),
      release() {
        for (const corpus of corpora) corpus.release();
      },
    };
  }
}
