import { existsSync } from "node:fs";
import type { ClusterCatalog } from "../../cluster/catalog/catalog.ts";
import { tagOf } from "../../cluster/catalog/record.ts";
import type { Known } from "../repositories/catalog.ts";
import type { Entry } from "../repositories/entries.ts";
import type { SyncOptions, SyncResult } from "../repositories/sync.ts";
import { listIfDue, listNow } from "./listing.ts";

const isPath = (entry: Entry): boolean => "path" in entry;

/** An indexer's listings. One indexer asks the hosts for all, and each looks at the paths that its own machine has. */
export class Lister {
  readonly #catalog: ClusterCatalog<Known>;
  readonly #last = { hosts: [] as SyncResult[], paths: [] as SyncResult[] };
  #paths = { state: "[]", at: 0 };

  constructor(catalog: ClusterCatalog<Known>) {
    this.#catalog = catalog;
  }

  /** The sources that could not be listed when this indexer last tried. */
  get failures(): { name: string; reason: string }[] {
    return Object.values(this.#last)
      .flat()
      .flatMap(({ name, outcome, reason = "" }) => (outcome === "failed" ? { name, reason } : []));
  }

  /** Lists what has changed in the list, or was not listed within `everyMs`. */
  async list(entries: readonly Entry[], everyMs: number, options: SyncOptions): Promise<SyncResult[]> {
    const selection = { entries, asked: entries, isElsewhere: isPath };
    const ofHosts = await listIfDue(this.#catalog, selection, everyMs, tagOf(JSON.stringify(entries)), options);
    if (ofHosts) this.#last.hosts = ofHosts.results;
    const results = [...(ofHosts?.results ?? [])];
    const asked = entries.filter((entry) => "path" in entry && existsSync(entry.path));
    const state = JSON.stringify(asked);
    if (asked.length === 0 || (state === this.#paths.state && Date.now() < this.#paths.at + everyMs)) return results;
    this.#last.paths = (await listNow(this.#catalog, async () => ({ entries, asked }), options)).results;
    this.#paths = { state, at: Date.now() };
    return [...results, ...this.#last.paths];
  }
}
