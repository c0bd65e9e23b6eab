// A real OpenSearch on loopback, for tests and benchmarks. It has no security plugin, and keeps nothing once it ends.
import { spawn } from "node:child_process";
import { chownSync, cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { installOpenSearch, isRoot } from "./install.ts";

const NOBODY = 65_534;
/** Only ends a wait that would never be over. */
const PATIENCE_MS = 300_000;

const SETTINGS = {
  "network.host": "127.0.0.1",
  "http.port": 0,
  "transport.port": 0,
  "node.portsfile": true,
  // A node without a zone gets no shard once a test has the cluster balance them across zones.
  "node.attr.zone": "a",
  // The defaults are shares of the disk, and make every index read-only on a well-filled laptop.
  "cluster.routing.allocation.disk.threshold_enabled": false,
};

export interface OpenSearchOptions {
  /** As Java writes it. Default: `1g`. */
  readonly heap?: string;
  /**
   * OpenSearch's own. The node is alone unless they have `discovery.seed_hosts`. For several nodes, give the first a
   * `node.name`, that name as `cluster.initial_cluster_manager_nodes` and `[]` as its seeds, and the others its `transport`.
   */
  readonly settings?: Readonly<Record<string, string | number | boolean>>;
}

export interface OpenSearch {
  readonly url: string;
  /** Where other nodes reach it: `127.0.0.1:PORT`. */
  readonly transport: string;
  readonly pid: number;
  /** Shuts it down in good order, and deletes its data. */
  stop(): Promise<void>;
  /** Ends it as a crash would, and deletes its data. */
  kill(): Promise<void>;
}

/** OpenSearch writes into its own home, so each node has one, which links to the large parts of the installation. */
function makeHome(installed: string): string {
  const home = mkdtempSync(join(tmpdir(), "dowse-opensearch-"));
  for (const name of ["bin", "config"]) cpSync(join(installed, name), join(home, name), { recursive: true });
  for (const name of ["logs", "plugins", "tmp"]) mkdirSync(join(home, name));
  if (isRoot) {
    for (const name of ["", ...readdirSync(home, { recursive: true, encoding: "utf8" })])
      chownSync(join(home, name), NOBODY, NOBODY);
  }
  for (const name of ["agent", "lib", "modules"]) symlinkSync(join(installed, name), join(home, name));
  return home;
}

/** Undefined until the node is part of a cluster that takes writes. */
async function addressesOf(home: string): Promise<Pick<OpenSearch, "url" | "transport"> | undefined> {
  const addressOf = async (kind: string) => (await readFile(join(home, "logs", `${kind}.ports`), "utf8")).trim();
  try {
    const url = `http://${await addressOf("http")}`;
    const { ok } = await fetch(`${url}/_cluster/health?wait_for_status=yellow&timeout=5s`);
    return ok ? { url, transport: await addressOf("transport") } : undefined;
  } catch {
    return undefined;
  }
}

export async function startOpenSearch({ heap = "1g", settings = {} }: OpenSearchOptions = {}): Promise<OpenSearch> {
  const prefix = await installOpenSearch();
  const home = makeHome(join(prefix, "libexec", "opensearch"));
  const alone = "discovery.seed_hosts" in settings ? {} : { "discovery.type": "single-node" };
  const lines = Object.entries({ ...SETTINGS, ...alone, ...settings }).map(([name, value]) => `${name}: ${value}\n`);
  await writeFile(join(home, "config", "opensearch.yml"), lines.join(""));
  const child = spawn(join(home, "bin", "opensearch"), {
    cwd: home,
    env: {
      PATH: process.env.PATH,
      OPENSEARCH_JAVA_HOME: join(prefix, "lib", "jvm"),
      OPENSEARCH_JAVA_OPTS: `-Xms${heap} -Xmx${heap}`,
      OPENSEARCH_TMPDIR: join(home, "tmp"),
    },
    stdio: ["ignore", "pipe", "pipe"],
    ...(isRoot && { uid: NOBODY, gid: NOBODY }),
  });
  let output = "";
  const keep = (chunk: unknown): void => {
    output = `${output}${chunk}`.slice(-4000);
  };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", keep);
  child.on("error", keep);

  const discard = (): void => {
    child.kill("SIGKILL");
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    process.off("exit", discard);
  };
  process.on("exit", discard);
  const ended = new Promise((resolve) => child.on("close", resolve)).then(discard);
  const end = (signal: NodeJS.Signals) => (): Promise<void> => {
    child.kill(signal);
    return ended;
  };

  const deadline = Date.now() + PATIENCE_MS;
  while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
    const addresses = await addressesOf(home);
    if (addresses) return { ...addresses, pid: child.pid as number, stop: end("SIGTERM"), kill: end("SIGKILL") };
    await sleep(200);
  }
  await end("SIGKILL")();
  throw new Error(`OpenSearch did not start. The end of its output:\n${output}`);
}
