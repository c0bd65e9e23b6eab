// How the HTTP thread starts the others, and what passes between them. All of it survives structured cloning.

import { setFlagsFromString } from "node:v8";
import { type MessagePort, Worker } from "node:worker_threads";
import type { Principal } from "../../auth/principal.ts";
import { assetPath } from "../../base/assets.ts";
import type { DowseError } from "../../base/errors.ts";
import type { SyncResult } from "../../corpus/sync/sync.ts";
import type { HostEvent, SyncFigures } from "../../corpus/sync/sync-service.ts";
import type { SyncState } from "../../model/repositories.ts";
import type { ServeConfig } from "../ask.ts";

export interface EngineRole {
  readonly kind: "engine";
  readonly config: ServeConfig;
  /** Its share of the server's caches. */
  readonly cacheBytes: number;
  /** Its connection to the writer thread. */
  readonly writer: MessagePort;
}

/** What a thread is started with. */
export type Role = EngineRole | { readonly kind: "writer"; readonly config: ServeConfig };

export interface Question {
  /** Of an operation. */
  readonly name: string;
  readonly args: object;
  readonly reader: Pick<Principal, "grant" | "masksEmail">;
  /** The answer comes as the body of a response, ready to send, and not as a value. */
  readonly asBody: boolean;
}

/** With `asBody`, `value` is JSON that includes the notices, or the bytes of a file. */
export interface ThreadAnswer {
  readonly value: unknown;
  readonly notices: readonly string[];
}

/** An engine thread is sent a question only when it has answered the last, or has said that it is ready. */
export type ToEngine = (Question & { readonly isAlone: boolean }) | "cancel" | "close";

export type FromEngine =
  | { readonly kind: "ready" }
  /** The query has begun to wait for the writer, or goes on. */
  | { readonly kind: "waiting"; readonly isWaiting: boolean }
  | ({ readonly kind: "answer" } & ThreadAnswer)
  | { readonly kind: "failure"; readonly error: DowseError["parts"] }
  | { readonly kind: "notice"; readonly message: string };

export type ToWriter =
  /** An engine thread has the other end of the port. */
  | { readonly kind: "connect"; readonly port: MessagePort }
  | { readonly kind: "start syncing"; readonly everyMs: number }
  | { readonly kind: "event"; readonly event: HostEvent }
  | { readonly kind: "figures" | "stop syncing" | "close" };

export type FromWriter =
  | { readonly state: SyncState; readonly results: readonly SyncResult[] }
  /** An event that led to no sync. */
  | { readonly webhook: { readonly outcome: string; readonly reason: string; readonly subject: string } }
  | { readonly figures: SyncFigures | undefined }
  | { readonly notice: string };

/** A thread that needs more is ended, and the server goes on. */
const HEAP_MB = 2048;
/** A query's typed arrays are freed only when its small objects are collected, so a small nursery frees them sooner. */
const NURSERY_MB = 6;
/** Left to itself, V8 lets a heap with so high a limit grow to four times what is alive in it. */
const HEAP_GROWTH_PERCENT = 25;

/**
 * Keeps every nursery at the size that it starts with. The HTTP thread's has no limit of its own, and would grow to 16 MB
 * only to hold waiting requests. V8 resets this for each new thread.
 */
const freezeNurseries = (): void => setFlagsFromString("--semi-space-growth-factor=1");

export function startThread(role: Role): Worker {
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
  // A nursery is three semi-spaces.
  setFlagsFromString(`--min-semi-space-size=${NURSERY_MB / 3}`);
  return new Worker(assetPath("lib/server-thread.cjs"), {
    workerData: role,
    transferList: role.kind === "engine" ? [role.writer] : [],
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB, maxYoungGenerationSizeMb: NURSERY_MB },
  }).on("online", freezeNurseries);
}
