import type { Listing } from "../../model/listing.ts";
import type { Omission } from "../../model/page.ts";
import type { Repository, RepositoryTable } from "../../model/repositories.ts";
import { ANY_REPOSITORY } from "../../model/repository-filter.ts";
import type { Rows } from "../../model/store.ts";
import type { ClusterCatalog, ListedDocument } from "../../store/opensearch/catalog/catalog.ts";
import { BlobReader } from "../../store/opensearch/read/blob-reader.ts";
import { type Loadable, type LoadedRows, LoadedRowsCache } from "../../store/opensearch/read/loaded-rows.ts";
import { RepositoryChooser, weightOf } from "../../store/opensearch/read/repository-chooser.ts";
import { ClusterSnapshot } from "../../store/opensearch/read/snapshot.ts";
import { comparePaths } from "../../text/paths.ts";
import { aboutOf, absenceOf, type RepositoryRecord, shownRefs } from "../repositories/catalog.ts";
import type { CorpusOptions, NamedRows } from "../repositories/store.ts";

const DEFAULT_BUDGET = 250_000;
/** Loading the rows of this many files costs no more than choosing among their repositories. */
const FREE_FILES = 5000;

type Document = ListedDocument<RepositoryRecord>;
type CorpusParts = { rows: Rows; listing: Listing; named: RepositoryTable };

interface IndexedRepository extends Loadable {
  readonly known: RepositoryRecord;
}

/** What follows from the catalog alone. All lists but the first are in the order of names, and lack the unreachable. */
interface CatalogSnapshot {
  readonly records: readonly Document[];
  readonly sorted: readonly Document[];
  readonly catalog: readonly RepositoryRecord[];
  readonly indexed: readonly IndexedRepository[];
  /** Those of `indexed`, and then the others. None has rows. */
  readonly repositories: readonly Repository[];
  readonly omissions: readonly Omission[];
  readonly weight: number;
  /** The parts of a corpus, for each set of loaded rows that was used with this catalog. */
  readonly parts: WeakMap<LoadedRows, CorpusParts>;
}

/** A record that has not changed is the same object in the next catalog. */
const indexedByRecord = new WeakMap<Document, IndexedRepository>();

function indexedOf(record: Document): IndexedRepository[] {
  const { tag, head, known } = record;
  if (!head) return [];
  if (!indexedByRecord.has(record)) {
    const [about, refs] = [aboutOf(known), shownRefs(known, head.refs)];
    const repository = { ...about, refs, start: 0, end: 0, elsewhere: head.totals };
    const key = head.rows.pack + JSON.stringify([about, refs.length < head.refs.length && refs]);
    indexedByRecord.set(record, { tag, head, known, about, refs, repository, key });
  }
  return [indexedByRecord.get(record) as IndexedRepository];
}

function catalogSnapshotOf(records: readonly Document[], last: CatalogSnapshot["sorted"]): CatalogSnapshot {
  // Few change at a time, and a list that is nearly in order is sorted in one pass.
  const fresh = new Set(records.filter(({ known }) => !known.isUnreachable));
  const sorted = [...last.filter((record) => fresh.delete(record)), ...fresh].sort((a, b) =>
    comparePaths(a.known.name, b.known.name),
  );
  const indexed = sorted.flatMap(indexedOf);
  const omissionsOf = ({ known, head }: Document): Omission[] =>
    head?.omissions.map(({ path, reason }) => ({ path: known.name + path, reason })) ?? [
      { path: known.name, reason: absenceOf(known) },
    ];
  const absent = sorted.flatMap(({ known, head }) => (head ? [] : { ...aboutOf(known), refs: [], start: 0, end: 0 }));
  return {
    records,
    sorted,
    catalog: sorted.map(({ known }) => known),
    indexed,
    repositories: indexed.map(({ repository }) => repository).concat(absent),
    omissions: sorted.flatMap(omissionsOf).sort((a, b) => comparePaths(a.path, b.path)),
    weight: indexed.reduce((sum, item) => sum + weightOf(item), 0),
    parts: new WeakMap(),
  };
}

function corpusPartsOf(current: CatalogSnapshot, loaded: LoadedRows, held: readonly IndexedRepository[]): CorpusParts {
  const cached = current.parts.get(loaded);
  if (cached) return cached;
  const { omissions } = current;
  const repositories = [...loaded.named.repositories];
  // Both lists are in one order, and looking into each of very many would take most of a query's time.
  for (let i = 0, next = 0; i < current.repositories.length; i++) {
    if (next < held.length && current.indexed[i] === held[next]) next++;
    else repositories.push(current.repositories[i]);
  }
  const parts = {
    rows: { ...loaded.text.rows, omissions },
    listing: { ...loaded.table.listing, omissions },
    named: { ...loaded.named, repositories },
  };
  current.parts.set(loaded, parts);
  return parts;
}

function cutNotice(count: number, budget: number): string {
  const which =
    count === 1
      ? "1 more repository that may match was"
      : `${count.toLocaleString("en")} more repositories that may match were`;
  const why = `a query holds at most ${budget.toLocaleString("en")} files, those of the likeliest repositories`;
  return `${which} left out: ${why}; narrow it to an organization or a repository`;
}

/** The named repositories as a cluster has them. A corpus names them all, and holds the rows of those that its question needs. */
export class ClusterRowSource {
  readonly #catalog: ClusterCatalog<RepositoryRecord>;
  readonly #reader: BlobReader;
  readonly #budget: number;
  readonly #rowsCache: LoadedRowsCache;
  #current = catalogSnapshotOf([], []);
  /** The rows of all repositories, as they were last loaded. */
  #whole: { readonly current: CatalogSnapshot; readonly loaded: LoadedRows } | undefined;
  /** How many files were loaded for single queries since then. */
  #loadedFiles = 0;

  constructor(catalog: ClusterCatalog<RepositoryRecord>) {
    this.#catalog = catalog;
    this.#reader = new BlobReader(catalog.cluster);
    this.#budget = catalog.cluster.settings.budget ?? DEFAULT_BUDGET;
    this.#rowsCache = new LoadedRowsCache(this.#reader, this.#budget);
  }

  async open(options: CorpusOptions): Promise<NamedRows> {
    const { signal, querySignal = signal } = options;
    const records = await this.#catalog.records({ signal });
    if (records !== this.#current.records) this.#current = catalogSnapshotOf(records, this.#current.sorted);
    const current = this.#current;
    const whole = await this.#wholeOf(current, signal);
    const { held, cut } = whole ? { held: current.indexed, cut: 0 } : await this.#choose(current, options);
    const loaded = whole ?? (await this.#rowsCache.of(held, signal));
    const { rows, listing, named } = corpusPartsOf(current, loaded, held);
    return {
      snapshot: new ClusterSnapshot(rows, loaded.text.placement, this.#reader, querySignal),
      listing,
      scope: loaded.scope,
      ...named,
      catalog: current.catalog,
      ...(cut > 0 && { cut: cutNotice(cut, this.#budget) }),
      outlines: async () => {
        const { rows, placement } = loaded.outlines();
        return { snapshot: new ClusterSnapshot(rows, placement, this.#reader, querySignal), pending: undefined };
      },
      release() {},
    };
  }

  /**
   * With the rows of all repositories loaded, no query needs to choose among them. If they fit the budget, they are loaded
   * once the queries so far have loaded as many files between them.
   */
  async #wholeOf(current: CatalogSnapshot, signal: AbortSignal | undefined): Promise<LoadedRows | undefined> {
    const last = this.#whole;
    if (last?.current === current) return last.loaded;
    const { indexed, weight } = current;
    const isSame =
      last?.current.indexed.length === indexed.length &&
      indexed.every(({ key }, i) => key === last.current.indexed[i].key);
    if (!isSame && weight > Math.min(this.#budget, FREE_FILES + this.#loadedFiles)) return undefined;
    const loaded = isSame ? last.loaded : await this.#rowsCache.of(indexed, signal);
    [this.#whole, this.#loadedFiles] = [{ current, loaded }, 0];
    return loaded;
  }

  async #choose(
    { indexed }: CatalogSnapshot,
    options: CorpusOptions,
  ): Promise<{ held: readonly IndexedRepository[]; cut: number }> {
    const { mayRead, signal } = options;
    const readable = mayRead ? indexed.filter(({ repository }) => mayRead(repository)) : indexed;
    const filter =
      (await options.repositoryFilter?.(() => new Set(readable.flatMap(({ head }) => head.languages)))) ??
      ANY_REPOSITORY;
    const chooser = new RepositoryChooser(this.#catalog.cluster, indexed, signal);
    const candidates = await chooser.passing(filter, readable);
    const held = await chooser.best(filter, candidates, this.#budget);
    this.#loadedFiles += held.reduce((sum, item) => sum + weightOf(item), 0);
    return { held, cut: candidates.length - held.length };
  }
}
