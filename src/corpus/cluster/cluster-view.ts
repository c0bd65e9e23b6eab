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
import type { NamedRows, ViewOptions } from "../repositories/store.ts";

const DEFAULT_BUDGET = 250_000;
/** So few files are fetched as soon as a choice among them is made. */
const FREE_FILES = 5000;

interface Indexed extends Loadable {
  readonly known: RepositoryRecord;
}

/** What follows from the catalog alone. All lists but the first are in the order of names, and lack the unreachable. */
interface CatalogSnapshot {
  readonly records: readonly ListedDocument<RepositoryRecord>[];
  readonly sorted: readonly ListedDocument<RepositoryRecord>[];
  readonly catalog: readonly RepositoryRecord[];
  readonly indexed: readonly Indexed[];
  /** Those of `indexed`, and then the others. None has rows. */
  readonly repositories: readonly Repository[];
  readonly omissions: readonly Omission[];
  readonly weight: number;
  /** The parts of a corpus, for each holding that was shown with this roster. */
  readonly shown: WeakMap<LoadedRows, { rows: Rows; listing: Listing; named: RepositoryTable }>;
}

/** A record that has not changed is the same object in the next catalog. */
const indexedByRecord = new WeakMap<ListedDocument<RepositoryRecord>, Indexed>();

function indexedOf(record: ListedDocument<RepositoryRecord>): Indexed[] {
  const { tag, head, known } = record;
  if (!head) return [];
  if (!indexedByRecord.has(record)) {
    const [about, refs] = [aboutOf(known), shownRefs(known, head.refs)];
    const repository = { ...about, refs, start: 0, end: 0, elsewhere: head.totals };
    const key = head.rows.pack + JSON.stringify([about, refs.length < head.refs.length && refs]);
    indexedByRecord.set(record, { tag, head, known, about, refs, repository, key });
  }
  return [indexedByRecord.get(record) as Indexed];
}

function rosterOf(
  records: readonly ListedDocument<RepositoryRecord>[],
  last: CatalogSnapshot["sorted"],
): CatalogSnapshot {
  // Few change at a time, and a list that is nearly in order is sorted in one pass.
  const fresh = new Set(records.filter(({ known }) => !known.isUnreachable));
  const sorted = [...last.filter((record) => fresh.delete(record)), ...fresh].sort((a, b) =>
    comparePaths(a.known.name, b.known.name),
  );
  const indexed = sorted.flatMap(indexedOf);
  const omissionsOf = ({ known, head }: ListedDocument<RepositoryRecord>): Omission[] =>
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
    shown: new WeakMap(),
  };
}

function shownOf(
  roster: CatalogSnapshot,
  holding: LoadedRows,
  held: readonly Indexed[],
): NonNullable<ReturnType<CatalogSnapshot["shown"]["get"]>> {
  const known = roster.shown.get(holding);
  if (known) return known;
  const { omissions } = roster;
  const repositories = [...holding.named.repositories];
  // Both lists are in one order, and looking into each of very many would take most of a query's time.
  for (let i = 0, next = 0; i < roster.repositories.length; i++) {
    if (next < held.length && roster.indexed[i] === held[next]) next++;
    else repositories.push(roster.repositories[i]);
  }
  const shown = {
    rows: { ...holding.text.rows, omissions },
    listing: { ...holding.table.listing, omissions },
    named: { ...holding.named, repositories },
  };
  roster.shown.set(holding, shown);
  return shown;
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
export class ClusterView {
  readonly #catalog: ClusterCatalog<RepositoryRecord>;
  readonly #reader: BlobReader;
  readonly #budget: number;
  readonly #holdings: LoadedRowsCache;
  #roster = rosterOf([], []);
  /** The last holding of all repositories. */
  #whole: { readonly roster: CatalogSnapshot; readonly holding: LoadedRows } | undefined;
  /** The files that were held for single questions since then. */
  #spent = 0;

  constructor(catalog: ClusterCatalog<RepositoryRecord>) {
    this.#catalog = catalog;
    this.#reader = new BlobReader(catalog.cluster);
    this.#budget = catalog.cluster.settings.budget ?? DEFAULT_BUDGET;
    this.#holdings = new LoadedRowsCache(this.#reader, this.#budget);
  }

  async view(options: ViewOptions): Promise<NamedRows> {
    const { signal, querySignal = signal } = options;
    const records = await this.#catalog.records({ signal });
    if (records !== this.#roster.records) this.#roster = rosterOf(records, this.#roster.sorted);
    const roster = this.#roster;
    const whole = await this.#wholeOf(roster, signal);
    const { held, cut } = whole ? { held: roster.indexed, cut: 0 } : await this.#choose(roster, options);
    const holding = whole ?? (await this.#holdings.of(held, signal));
    const { rows, listing, named } = shownOf(roster, holding, held);
    return {
      snapshot: new ClusterSnapshot(rows, holding.text.placement, this.#reader, querySignal),
      listing,
      scope: holding.scope,
      ...named,
      catalog: roster.catalog,
      ...(cut > 0 && { cut: cutNotice(cut, this.#budget) }),
      outlines: async () => {
        const { rows, placement } = holding.outlines();
        return { snapshot: new ClusterSnapshot(rows, placement, this.#reader, querySignal), pending: undefined };
      },
      release() {},
    };
  }

  /** Holding all saves each question its choice. If they fit, that is done once choices have cost as much as it would. */
  async #wholeOf(roster: CatalogSnapshot, signal: AbortSignal | undefined): Promise<LoadedRows | undefined> {
    const last = this.#whole;
    if (last?.roster === roster) return last.holding;
    const { indexed, weight } = roster;
    const isSame =
      last?.roster.indexed.length === indexed.length &&
      indexed.every(({ key }, i) => key === last.roster.indexed[i].key);
    if (!isSame && weight > Math.min(this.#budget, FREE_FILES + this.#spent)) return undefined;
    const holding = isSame ? last.holding : await this.#holdings.of(indexed, signal);
    [this.#whole, this.#spent] = [{ roster, holding }, 0];
    return holding;
  }

  async #choose(
    { indexed }: CatalogSnapshot,
    options: ViewOptions,
  ): Promise<{ held: readonly Indexed[]; cut: number }> {
    const { mayRead, signal } = options;
    const readable = mayRead ? indexed.filter(({ repository }) => mayRead(repository)) : indexed;
    const filter =
      (await options.repositoryFilter?.(() => new Set(readable.flatMap(({ head }) => head.languages)))) ??
      ANY_REPOSITORY;
    const chooser = new RepositoryChooser(this.#catalog.cluster, indexed, signal);
    const candidates = await chooser.passing(filter, readable);
    const held = await chooser.best(filter, candidates, this.#budget);
    this.#spent += held.reduce((sum, item) => sum + weightOf(item), 0);
    return { held, cut: candidates.length - held.length };
  }
}
