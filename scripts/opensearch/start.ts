// A real OpenSearch on loopback, for tests and benchmarks. It has no security plugin, and keeps nothing once it ends.
import { cpSync, mkdirSync, mkdtempSync, symlinkSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { handOver, install, type Service, startService } from "../services.ts";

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
  /** More flags for Java. */
  readonly javaFlags?: readonly string[];
  /**
   * OpenSearch's own. The node is alone unless they have `discovery.seed_hosts`. For several nodes, give the first a
   * `node.name`, that name as `cluster.initial_cluster_manager_nodes` and `[]` as its seeds, and the others its `transport`.
   */
  readonly settings?: Readonly<Record<string, string | number | boolean>>;
}

export interface OpenSearch extends Service {
  readonly url: string;
  /** Where other nodes reach it: `127.0.0.1:PORT`. */
  readonly transport: string;
}

/** With its Java. */
export const installOpenSearch = (): Promise<string> => install("OpenSearch", "3.5.0");

/** OpenSearch writes into its own home, so each node has one, which links to the large parts of the installation. */
function makeHome(installed: string): string {
  const home = mkdtempSync(join(tmpdir(), "dowse-opensearch-"));
  for (const name of ["bin", "config"]) cpSync(join(installed, name), join(home, name), { recursive: true });
  for (const name of ["logs", "plugins", "tmp"]) mkdirSync(join(home, name));
  handOver(home);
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

export async function startOpenSearch(options: OpenSearchOptions = {}): Promise<OpenSearch> {
  const { heap = "1g", javaFlags = [], settings = {} } = options;
  const prefix = await installOpenSearch();
  const home = makeHome(join(prefix, "libexec", "opensearch"));
  const alone = "discovery.seed_hosts" in settings ? {} : { "discovery.type": "single-node" };
  const lines = Object.entries({ ...SETTINGS, ...alone, ...settings }).map(([name, value]) => `${name}: ${value}\n`);
  await writeFile(join(home, "config", "opensearch.yml"), lines.join(""));
  return startService({
    name: "OpenSearch",
    command: [join(home, "bin", "opensearch")],
    home,
    env: {
      PATH: process.env.PATH,
      OPENSEARCH_JAVA_HOME: join(prefix, "lib", "jvm"),
      OPENSEARCH_JAVA_OPTS: [`-Xms${heap}`, `-Xmx${heap}`, ...javaFlags].join(" "),
      OPENSEARCH_TMPDIR: join(home, "tmp"),
    },
    probe: () => addressesOf(home),
  });
}
