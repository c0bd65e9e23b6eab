// The flags and help of `dowse serve` and `dowse indexer`, and the settings that they give.
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { accessFlags } from "../../auth/settings.ts";
import { DowseError } from "../../base/errors.ts";
import { clusterSettingsOf } from "../../model/cluster.ts";
import type { FlagTable } from "../../model/flags.ts";
import { DEFAULT_REQUESTS_PER_MINUTE, DEFAULT_TIMEOUT_MS } from "../../model/limits.ts";
import type { Description, Io } from "../cli/command.ts";
import { collectFlags } from "../cli/flags/parse.ts";

const DEFAULT_PORT = 7420;
/** Each thread has its own paths and caches, and a long query borrows all cores anyway. */
const MOST_THREADS = { byDefault: 4, asked: 64 };
const CACHE_MB = { byDefault: 24, leastPerThread: 1, mostPerThread: 1024 };
const UNITS_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** A timer cannot be set for much longer. */
const LONGEST_DAYS = 20;

const serveFlags = {
  port: { value: "NUM", help: `Listen on this port, or on any free one with 0 (default ${DEFAULT_PORT})` },
  host: { value: "ADDRESS", help: "Listen on this address (default 127.0.0.1)" },
  "sync-every": { value: "TIME", help: "Sync the named repositories this often, or never with 0 (default 15m)" },
  timeout: { value: "TIME", help: `End a query that takes longer (default ${DEFAULT_TIMEOUT_MS / 1000}s)` },
  "rate-limit": {
    value: "NUM",
    help: `Requests a minute per caller, or any with 0 (default ${DEFAULT_REQUESTS_PER_MINUTE}, and any for administrators)`,
  },
  threads: {
    value: "NUM",
    help: `Answer NUM queries at a time (default: one per core, 2 to ${MOST_THREADS.byDefault})`,
  },
  "cache-mb": {
    value: "NUM",
    help: `Keep NUM MB of the index in memory, for all threads together (default ${CACHE_MB.byDefault})`,
  },
  "log-requests": { help: "Log every request, and not only those that fail or take over a second" },
  ...accessFlags,
} as const satisfies FlagTable;

const bad = (message: string): DowseError => new DowseError("bad-argument", message);

function millisecondsOf(flag: string, text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)$/.exec(text === "0" ? "0s" : text) ?? [];
  const milliseconds = Number(amount) * UNITS_MS[unit as keyof typeof UNITS_MS];
  if (milliseconds <= LONGEST_DAYS * UNITS_MS.d) return milliseconds;
  throw bad(`--${flag} takes a time such as 500ms, 30s, 15m or 2h, of at most ${LONGEST_DAYS}d, and not ${text}`);
}

export const syncIntervalOf = (text = "15m"): number => millisecondsOf("sync-every", text);

export function settingsOf(args: string[], io: Io, home: string) {
  const { flags, positionals } = collectFlags(args, { flags: serveFlags });
  const { port = DEFAULT_PORT, host = "127.0.0.1" } = flags;
  const { threads = Math.max(2, Math.min(availableParallelism(), MOST_THREADS.byDefault)) } = flags;
  const timeoutMs = flags.timeout === undefined ? DEFAULT_TIMEOUT_MS : millisecondsOf("timeout", flags.timeout);
  if (port > 65_535) throw bad("--port takes 0 to 65535");
  // Node would take it for all addresses.
  if (host === "") throw bad("--host is empty; give an address, such as 0.0.0.0 for all of this machine's");
  if (threads < 1 || threads > MOST_THREADS.asked) throw bad(`--threads takes 1 to ${MOST_THREADS.asked}`);
  const [leastMb, mostMb] = [threads * CACHE_MB.leastPerThread, threads * CACHE_MB.mostPerThread];
  const { "cache-mb": cacheMb = Math.max(leastMb, CACHE_MB.byDefault) } = flags;
  if (cacheMb < leastMb || cacheMb > mostMb)
    throw bad(`--cache-mb takes ${leastMb} to ${mostMb} for ${threads} threads`);
  if (timeoutMs === 0) throw bad("--timeout must be more than 0");
  if (positionals.length > 0 && flags["sync-every"] !== undefined)
    throw bad("--sync-every is for named repositories; directories are watched, so leave it out");
  return {
    home,
    /** Directories are always served from the embedded index, with the rules and tokens in DOWSE_HOME. */
    cluster: positionals.length === 0 ? clusterSettingsOf(io.env) : undefined,
    dirs: positionals.map((dir) => resolve(io.cwd, dir)),
    flags,
    port,
    host,
    threads,
    cacheBytes: cacheMb * 2 ** 20,
    timeoutMs,
    syncEveryMs: syncIntervalOf(flags["sync-every"]),
    /** For every caller, and none if 0. Without it, the default holds for all but administrators. */
    requestsPerMinute: flags["rate-limit"],
    /** Otherwise only those that fail or are slow are logged, as each line waits for whoever reads the log. */
    logsRequests: !!flags["log-requests"],
    webhookSecret: io.env.DOWSE_WEBHOOK_SECRET?.trim(),
  };
}

export type Settings = ReturnType<typeof settingsOf>;

export const serveDescription: Description = {
  name: "serve",
  summary: "Serve a search page and an HTTP API",
  usage: "[FLAGS] [DIR...]",
  details: `It serves the directories given, or else the named repositories, and keeps them fresh.
Requests need DOWSE_TOKEN, or the token in the link that it prints. Push webhooks need DOWSE_WEBHOOK_SECRET.`,
  examples: [
    ["dowse serve .", "Search this checkout in a browser"],
    ["dowse serve --sync-every 5m", "Serve the named repositories, and fetch them every five minutes"],
  ],
  flags: serveFlags,
};

export const indexerFlags = {
  "sync-every": { value: "TIME", help: "Sync each repository this often (default 15m)" },
} as const satisfies FlagTable;

export const indexerDescription: Description = {
  name: "indexer",
  summary: "Keep the named repositories fresh, without serving them",
  usage: "[FLAGS]",
  details: "With DOWSE_OPENSEARCH_URL, any number of indexers divide the repositories among them.",
  examples: [["dowse indexer --sync-every 5m", "Fetch and index every five minutes, and after each push webhook"]],
  flags: indexerFlags,
};
