import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { SyncResult } from "../engine/repositories/sync.ts";
import type { Engines } from "./threads/engines.ts";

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

  noteRequest(route: string, status: number, milliseconds: number): void {
    this.#requests.observe({ route, status }, milliseconds / 1000);
  }

  noteSync({ outcome }: SyncResult): void {
    this.#syncs.inc({ outcome });
  }
}
