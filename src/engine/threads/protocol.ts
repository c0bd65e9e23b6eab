// What passes between the HTTP thread and the others. All of it survives structured cloning.

import type { Principal } from "../../auth/principal.ts";
import type { DowseError } from "../../base/errors.ts";
import type { HostEvent } from "../../corpus/sync/host-events.ts";
import type { SyncResult } from "../../corpus/sync/sync.ts";
import type { SyncConfig, SyncFigures } from "../../corpus/sync/sync-service.ts";
import type { SyncState } from "../../model/repositories.ts";
import type { ServeConfig } from "../sources.ts";

export interface EngineRole {
  readonly kind: "engine";
  readonly config: ServeConfig;
  /** Its share of the server's caches. */
  readonly cacheBytes: number;
}

/** What a thread is started with. */
export type Role = EngineRole | { readonly kind: "keeper"; readonly duty: SyncConfig };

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
  | ({ readonly kind: "answer" } & ThreadAnswer)
  | { readonly kind: "failure"; readonly error: DowseError["parts"] }
  | { readonly kind: "notice"; readonly message: string };

export type ToKeeper = HostEvent | "figures" | "close";

export type FromKeeper =
  | { readonly state: SyncState; readonly results: readonly SyncResult[] }
  /** An event that led to no sync. */
  | { readonly webhook: { readonly outcome: string; readonly reason: string; readonly subject: string } }
  | { readonly figures: SyncFigures | undefined };
