import type { Context } from "hono";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { SyncResult } from "../../corpus/sync/sync.ts";
import type { SyncFigures } from "../../corpus/sync/sync-service.ts";
import type { Engines } from "../../engine/threads/engines.ts";
import { REPOSITORY_STATES } from "../../model/repositories.ts";

/** No label names a repository, a user or a query. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #requests = new Histogram({
    ...this.#metric("dowse_request_duration_seconds", "How long requests took to answer", "route", "status"),
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 20],
  });
  readonly #syncs = new Counter(
    this.#metric("dowse_repository_syncs_total", "Syncs of single repositories, by how they ended", "outcome"),
  );
  readonly #repositories = this.#gauge("dowse_repositories", "Named repositories, by their state", "state");
  readonly #errors = this.#gauge("dowse_sync_errors", "Errors that stand, of the list, of sources and of repositories");
  readonly #longestSync = this.#gauge(
    "dowse_longest_running_sync_seconds",
    "How long the oldest sync that is under way has run",
  );
  readonly #running = this.#gauge("dowse_queries_running", "Queries on engine threads");
  readonly #waiting = this.#gauge("dowse_queries_waiting", "Queries that wait for an engine thread");
  readonly #threads = this.#gauge("dowse_engine_threads", "Engine threads, busy or not");

  constructor() {
    collectDefaultMetrics({ register: this.#registry });
  }

  /** Without figures, the gauges of syncing are left out. */
  async respond(c: Context, load: Engines["load"], figures: SyncFigures | undefined): Promise<Response> {
    this.#running.set(load.running);
    this.#waiting.set(load.waiting);
    this.#threads.set(load.threads);
    for (const gauge of [this.#repositories, this.#errors, this.#longestSync]) {
      gauge.reset();
      gauge.remove({});
    }
    if (figures) {
      for (const state of REPOSITORY_STATES) this.#repositories.set({ state }, figures.states[state] ?? 0);
      this.#errors.set(figures.errors);
      this.#longestSync.set(figures.longestRunningMs / 1000);
    }
    return c.text(await this.#registry.metrics(), 200, { "Content-Type": this.#registry.contentType });
  }

  noteRequest(route: string, status: number, milliseconds: number): void {
    this.#requests.observe({ route, status }, milliseconds / 1000);
  }

  noteSync({ outcome }: SyncResult): void {
    this.#syncs.inc({ outcome });
  }

  #metric(name: string, help: string, ...labelNames: string[]) {
    return { name, help, labelNames, registers: [this.#registry] };
  }

  #gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge(this.#metric(name, help, ...labelNames));
  }
}
