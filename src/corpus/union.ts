// One table of rows that is put together from ranges of the rows of other snapshots. Several directories are searched
// as one in this way, and so are a corpus and the editor's buffers that lie over it.

import { join } from "node:path";
import type { Corpus, HeldCorpus, Outlines } from "../model/corpus.ts";
import { type Listing, NOT_WALKED, STAMP_WIDTH } from "../model/listing.ts";
import type { Plan } from "../model/plan.ts";
import type { Repository } from "../model/repositories.ts";
import type { CandidateOptions, Lines, Passages, ReadOptions, Rows, Scope, Snapshot, Word } from "../model/store.ts";
import { countWhile, lastAtMost } from "../text/binary-search.ts";
import { directoryRepository, WITHOUT_HISTORY } from "./directories/directory-corpus.ts";
import { omissionsOf } from "./rows.ts";
import { isEmpty, masked } from "./scopes.ts";

/** The rows from `start` up to `end` of one part. Adding `shift` to one gives its row in the whole. */
export interface RowSpan {
  readonly part: number;
  readonly start: number;
  readonly end: number;
  readonly shift: number;
}

interface UnionLayout {
  readonly paths: readonly string[];
  /** In the order of the whole, and each part's in its own order too. A part's rows that lie in no span are hidden. */
  readonly spans: readonly RowSpan[];
}

export const spanAt = (spans: readonly RowSpan[], row: number): RowSpan =>
  spans[countWhile(spans.length, (i) => spans[i].end + spans[i].shift <= row)];

/** Fills a column of the whole from that of each part that has one. */
function joinColumn<Column extends Uint8Array | Float64Array>(
  whole: Column,
  parts: readonly (Column | undefined)[],
  spans: readonly RowSpan[],
  width = 1,
): Column {
  for (const { part, start, end, shift } of spans)
    whole.set(parts[part]?.subarray(start * width, end * width) ?? [], (start + shift) * width);
  return whole;
}

export function joinRows({ paths, spans }: UnionLayout, parts: readonly Rows[], omissions: Rows["omissions"]): Rows {
  const kinds = parts.map((rows) => rows.kinds);
  const measure = (name: "size" | "lineCount") => (row: number) => {
    const { part, shift } = spanAt(spans, row);
    return parts[part][name](row - shift);
  };
  return {
    paths,
    kinds: joinColumn<Uint8Array>(new Uint8Array(paths.length), kinds, spans),
    omissions,
    size: measure("size"),
    lineCount: measure("lineCount"),
  };
}

/** The stamps are megabytes in a large tree, and only an order by date or size needs them, so they are joined late. */
export function joinListings(
  { paths, spans }: UnionLayout,
  parts: readonly Listing[],
  rest: Omit<Listing, "paths" | "stamps" | "skippedByWalk">,
): Listing {
  const [ofParts, skipped] = [parts.map((part) => part.stamps), parts.map((part) => part.skippedByWalk)];
  let stamps: Float64Array | undefined;
  return {
    ...rest,
    paths,
    skippedByWalk: joinColumn<Uint8Array>(new Uint8Array(paths.length), skipped, spans),
    get stamps() {
      stamps ??= joinColumn<Float64Array>(new Float64Array(paths.length * STAMP_WIDTH), ofParts, spans, STAMP_WIDTH);
      return stamps;
    },
  };
}

/** `Corpus.outlines` of the whole. */
export async function joinOutlines(
  layout: UnionLayout,
  parts: readonly Pick<Corpus, "outlines">[],
  wanted: Uint32Array | undefined,
): Promise<Outlines> {
  const { paths, spans } = layout;
  const wantedByPart = parts.map((): number[] => []);
  for (const row of wanted ?? []) {
    const { part, shift } = spanAt(spans, row);
    wantedByPart[part].push(row - shift);
  }
  const all: Outlines[] = [];
  for (const [i, part] of parts.entries()) all.push(await part.outlines(wanted && Uint32Array.from(wantedByPart[i])));
  const [snapshots, pending] = [all.map((part) => part.snapshot), all.map((part) => part.pending)];
  const rows = snapshots.map((snapshot) => snapshot.rows);
  return {
    snapshot: new UnitedSnapshot(joinRows(layout, rows, []), snapshots, spans),
    pending: pending.some(Boolean) ? joinColumn<Uint8Array>(new Uint8Array(paths.length), pending, spans) : undefined,
  };
}

/** The lines of `lines.rows[from]` and the rows after it, up to position `to`. They all lie in the span. */
interface Run {
  readonly lines: Lines;
  readonly from: number;
  readonly to: number;
  readonly span: RowSpan;
}

/** Cuts the lines of a part at the ends of its spans, and drops those of its hidden rows. */
function runsOf(lines: Lines, spans: readonly RowSpan[]): Run[] {
  const { rows } = lines;
  const runs: Run[] = [];
  for (let from = 0; from < rows.length; ) {
    const span = spans[countWhile(spans.length, (i) => spans[i].end <= rows[from])];
    if (!span) break;
    const isShown = span.start <= rows[from];
    const to = lastAtMost(rows, (isShown ? span.end : span.start) - 1) + 1;
    if (isShown) runs.push({ lines, from, to, span });
    from = to;
  }
  return runs;
}

/** The runs as lines of the whole. */
function joinRuns(runs: Run[]): Lines {
  const [first] = runs.sort((a, b) => a.span.start + a.span.shift - (b.span.start + b.span.shift));
  if (runs.length === 1 && first.to - first.from === first.lines.rows.length)
    return { ...first.lines, rows: first.lines.rows.map((row) => row + first.span.shift) };
  const rows = new Uint32Array(runs.reduce((sum, { from, to }) => sum + to - from, 0));
  const ranges = new Uint32Array(
    runs.reduce((sum, { lines, from, to }) => sum + lines.bounds[to] - lines.bounds[from], 0),
  );
  const bounds = new Uint32Array(rows.length + 1);
  let count = 0;
  for (const { lines, from, to, span } of runs) {
    const moved = bounds[count] - lines.bounds[from];
    ranges.set(lines.ranges.subarray(lines.bounds[from], lines.bounds[to]), bounds[count]);
    for (let i = from; i < to; i++) {
      rows[count] = lines.rows[i] + span.shift;
      bounds[++count] = lines.bounds[i + 1] + moved;
    }
  }
  return { rows, bounds, ranges };
}

/**
 * A part's share of a scope, given its spans. Without a mask it includes the hidden rows between them, because dropping
 * those from an answer is much cheaper than masking them.
 */
function scopeIn({ start, end, mask }: Scope, spans: readonly RowSpan[]): Scope | undefined {
  const shares = spans.flatMap((span) => {
    const [from, to] = [Math.max(span.start, start - span.shift), Math.min(span.end, end - span.shift)];
    return from < to ? { from, to, shift: span.shift } : [];
  });
  if (shares.length === 0) return undefined;
  const own = { start: shares[0].from, end: shares[shares.length - 1].to };
  if (!mask) return own;
  const ownMask = new Uint8Array(own.end);
  for (const { from, to, shift } of shares) ownMask.set(mask.subarray(from + shift, to + shift), from);
  const tight = masked(own, ownMask);
  return isEmpty(tight) ? undefined : tight;
}

const bySpelling = (a: Word, b: Word): number => (a.spelling < b.spelling ? -1 : 1);

interface Part {
  readonly snapshot: Snapshot;
  readonly spans: readonly RowSpan[];
}

export class UnitedSnapshot implements Snapshot {
  readonly rows: Rows;
  readonly #parts: readonly Part[];
  readonly #spans: readonly RowSpan[];

  constructor(rows: Rows, parts: readonly Snapshot[], spans: readonly RowSpan[]) {
    this.rows = rows;
    this.#parts = parts.map((snapshot, i) => ({ snapshot, spans: spans.filter(({ part }) => part === i) }));
    this.#spans = spans;
  }

  async words(key: string, edits: number, scope: Scope): Promise<Word[]> {
    const words = await this.#wordsOf(scope, ({ snapshot }, own) => snapshot.words(key, edits, own));
    return words.sort((a, b) => a.edits - b.edits || bySpelling(a, b));
  }

  /** A word that is among the shortest of all is among the shortest of each part that has it. */
  async completions(key: string, edits: number, scope: Scope, count: number): Promise<Word[]> {
    const words = await this.#wordsOf(scope, async ({ snapshot, spans }, own) => {
      // Words that only hidden rows have do not count.
      for (let asked = count; ; asked *= 2) {
        const found = await snapshot.completions(key, edits, own, asked);
        if (found.length < asked || found.filter(({ lines }) => runsOf(lines, spans).length > 0).length >= count)
          return found;
      }
    });
    const sizeOf = ({ spelling }: Word): number => Buffer.byteLength(spelling);
    return words.sort((a, b) => sizeOf(a) - sizeOf(b) || bySpelling(a, b)).slice(0, count);
  }

  async candidates(plan: Plan, scope: Scope, options?: CandidateOptions): Promise<Lines> {
    const runs: Run[] = [];
    for (const [{ snapshot, spans }, own] of this.#partsIn(scope))
      runs.push(...runsOf(await snapshot.candidates(plan, own, options), spans));
    return joinRuns(runs);
  }

  async *read({ rows, bounds, ranges }: Lines, options?: ReadOptions): AsyncGenerator<Passages> {
    for (let from = 0, to = 0; from < rows.length; from = to) {
      const { part, end, shift } = spanAt(this.#spans, rows[from]);
      to = lastAtMost(rows, end + shift - 1) + 1;
      const lines = {
        rows: rows.subarray(from, to).map((row) => row - shift),
        bounds: bounds.subarray(from, to + 1),
        ranges,
      };
      for await (const passages of this.#parts[part].snapshot.read(lines, options))
        yield { ...passages, rows: passages.rows.map((row) => row + shift) };
    }
  }

  *#partsIn(scope: Scope): Generator<[part: Part, own: Scope]> {
    for (const part of this.#parts) {
      const own = scopeIn(scope, part.spans);
      if (own) yield [part, own];
    }
  }

  async #wordsOf(scope: Scope, ask: (part: Part, own: Scope) => Promise<Word[]>): Promise<Word[]> {
    const found = new Map<string, { edits: number; runs: Run[] }>();
    for (const [part, own] of this.#partsIn(scope)) {
      for (const { spelling, edits, lines } of await ask(part, own)) {
        const runs = [...(found.get(spelling)?.runs ?? []), ...runsOf(lines, part.spans)];
        if (runs.length > 0) found.set(spelling, { edits, runs });
      }
    }
    return Array.from(found, ([spelling, { edits, runs }]) => ({ spelling, edits, lines: joinRuns(runs) }));
  }
}

/** What changes only when a file comes or goes. Searching keeps its tables of paths for as long as `paths` lives. */
interface Layout extends UnionLayout {
  readonly from: readonly (readonly string[])[];
  readonly repositories: readonly Repository[];
}

function layoutOf(names: readonly string[], corpora: readonly Corpus[]): Layout {
  const [paths, repositories]: [string[], Repository[]] = [[], []];
  const spans = corpora.map(({ listing, root, prefix, scope: { start, end } }, part): RowSpan => {
    const [name, shift] = [names[part], paths.length - start];
    for (let row = start; row < end; row++) paths.push(`${name}/${listing.paths[row].slice(prefix.length)}`);
    const rows = { start: start + shift, end: end + shift };
    repositories.push(directoryRepository(name, join(root, prefix.slice(0, -1)), `${name}/`, rows));
    return { part, start, end, shift };
  });
  return { from: corpora.map(({ listing }) => listing.paths), paths, spans, repositories };
}

/** What changes with any file. */
interface UnitedTables {
  readonly from: readonly Rows[];
  readonly rows: Rows;
  readonly listing: Listing;
}

function tablesOf(names: readonly string[], layout: Layout, corpora: readonly Corpus[]): UnitedTables {
  const from = corpora.map(({ snapshot }) => snapshot.rows);
  const omissions = names.flatMap((name, i) =>
    omissionsOf(corpora[i]).map(({ path, reason }) => ({ path: path === "." ? name : `${name}/${path}`, reason })),
  );
  const localOnly = corpora.flatMap(({ listing, prefix }, i) =>
    listing.localOnly.flatMap((path) => (path.startsWith(prefix) ? `${names[i]}/${path.slice(prefix.length)}` : [])),
  );
  const listings = corpora.map(({ listing }) => listing);
  const listing = joinListings(layout, listings, { ...NOT_WALKED, localOnly, omissions });
  return { from, rows: joinRows(layout, from, omissions), listing };
}

/**
 * Gives a function that shows the corpora of several directories as one, and takes over the holds on them. Each becomes a
 * repository of its name. The names are in `comparePaths` order.
 */
export function unionOf(names: readonly string[]): (corpora: readonly HeldCorpus[]) => HeldCorpus {
  let [lastLayout, tables]: [Layout?, UnitedTables?] = [];
  return (corpora) => {
    if (!lastLayout?.from.every((paths, i) => paths === corpora[i].listing.paths))
      lastLayout = layoutOf(names, corpora);
    const layout = lastLayout;
    const snapshots = corpora.map(({ snapshot }) => snapshot);
    if (!tables?.from.every((rows, i) => rows === snapshots[i].rows)) tables = tablesOf(names, layout, corpora);
    const { paths, spans, repositories } = layout;
    const scope = { start: 0, end: paths.length };
    return {
      ...WITHOUT_HISTORY,
      snapshot: new UnitedSnapshot(tables.rows, snapshots, spans),
      listing: tables.listing,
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
  };
}
