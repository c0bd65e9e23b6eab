import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { SyncResult } from "../../corpus/sync/sync.ts";
import type { SyncFigures } from "../../corpus/sync/sync-service.ts";
import type { Engines } from "../../engine/threads/engines.ts";
import { REPOSITORY_STATES } from "../../model/repositories.ts";

/** No label names a repository, a user or a query. */
export class Metrics {
  readonly registry = new Registry();
  readonly #requests = new Histogram({
    name: "dowse_request_duration_seconds",
    help: "How long requests took to answer",
    labelNames: ["route", "status"],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 20],
    registers: [this.registry],
  });
  readonly #syncs = new Counter({
    name: "dowse_repository_syncs_total",
    help: "Syncs of single repositories, by how they ended",
    labelNames: ["outcome"],
    registers: [this.registry],
  });

  readonly #repositories = new Gauge({
    name: "dowse_repositories",
    help: "Named repositories, by their state",
    labelNames: ["state"],
    registers: [this.registry],
  });
  readonly #errors = new Gauge({
    name: "dowse_sync_errors",
    help: "Errors that stand, of the list, of sources and of repositories",
    registers: [this.registry],
  });
  readonly #longestSync = new Gauge({
    name: "dowse_longest_running_sync_seconds",
    help: "How long the oldest sync that is under way has run",
    registers: [this.registry],
  });

  constructor(engines: Engines) {
    collectDefaultMetrics({ register: this.registry });
    const gauges = [
      ["dowse_queries_running", "Queries on engine threads", "running"],
      ["dowse_queries_waiting", "Queries that wait for an engine thread", "waiting"],
      ["dowse_engine_threads", "Engine threads, busy or not", "threads"],
    ] as const;
    for (const [name, help, figure] of gauges) {
      const gauge: Gauge = new Gauge({ name, help, registers: [], collect: () => gauge.set(engines.load[figure]) });
      this.registry.registerMetric(gauge);
    }
  }

  /** Without figures, the gauges of syncing are left out. */
  text(figures: SyncFigures | undefined): Promise<string> {
    for (const gauge of [this.#repositories, this.#errors, this.#longestSync]) {
      gauge.reset();
      gauge.remove({});
    }
    if (figures) {
      for (const state of REPOSITORY_STATES) this.#repositories.set({ state }, figures.states[state] ?? 0);
      this.#errors.set(figures.errors);
      this.#longestSync.set(figures.longestRunningMs / 1000);
    }
    return this.registry.metrics();
  }

  noteRequest(route: string, status: number, milliseconds: number): void {
    this.#requests.observe({ route, status }, milliseconds / 1000);
  }

  noteSync({ outcome }: SyncResult): void {
    this.#syncs.inc({ outcome });
  }
}
