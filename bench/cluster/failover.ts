// Two nodes, two servers and two indexers under queries and commits. One of each is killed, and the clients tell what they saw.
import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startOpenSearch } from "../../scripts/opensearch/start.ts";
import { assetPath } from "../../src/base/assets.ts";
import { withInstallation } from "../../src/corpus/installation.ts";
import type { Page } from "../../src/main/library.ts";
import { commit, GIT_ENV, init } from "../remotes.ts";
import { startServer } from "../serving.ts";
import { median, rounded, timed, type Workbench } from "../workbench.ts";

const REPOSITORIES = 12;
const CLIENTS = 4;
const PHASE_MS = 45_000;
const COMMIT_EVERY_MS = 700;
const PREFIX = "failover";

/** Every commit writes its number into two files, so half a commit would show. */
class Remote {
  readonly name: string;
  readonly git: string;
  /** When each version was committed. */
  readonly times: number[] = [];
  /** The latest that any client has seen. */
  seen = 0;

  constructor(scratch: string, number: number) {
    this.name = `acme/r${number}`;
    this.git = join(scratch, `failover${number}.git`);
    init(this.git);
    this.commit();
  }

  commit(): void {
    const text = `marker ${this.times.length}\n`;
    const changes = ["a", "b"].map((path) => `M 100644 inline ${path}\ndata ${text.length}\n${text}`);
    commit(this.git, "main", changes, this.times.length > 0);
    this.times.push(performance.now());
  }
}

const newPhase = () => ({ times: [] as number[], retried: 0, failed: 0, wrong: 0, staleMs: 0 });
type Phase = ReturnType<typeof newPhase>;

/** A page must have both files of each repository, of one commit, and no older one than was seen before it was asked for. */
function judge({ hits, omissions }: Page, remotes: readonly Remote[], floors: readonly number[], phase: Phase): void {
  for (const [i, remote] of remotes.entries()) {
    const versions = hits
      .filter(({ repo }) => repo === remote.name)
      .map(({ snippets }) => Number(snippets[0].text.split(" ")[1]));
    if (versions.length !== 2 || versions[0] !== versions[1] || versions[0] < floors[i] || omissions.length > 0)
      phase.wrong++;
    remote.seen = Math.max(remote.seen, versions[0] ?? 0);
    phase.staleMs = Math.max(phase.staleMs, performance.now() - (remote.times[remote.seen + 1] ?? performance.now()));
  }
}

/** Returns whether every answer was right, and the last commits arrived. */
export async function measureFailover(bench: Workbench): Promise<boolean> {
  // Two nodes cannot outlive their manager, so the one to be killed only holds data.
  const first = await startOpenSearch({
    settings: { "node.name": "first", "cluster.initial_cluster_manager_nodes": "first", "discovery.seed_hosts": "[]" },
  });
  const second = await startOpenSearch({
    settings: { "discovery.seed_hosts": first.transport, "node.roles": "[data]" },
  });
  const url = `${first.url},${second.url}`;
  const variables = { ...GIT_ENV, DOWSE_OPENSEARCH_URL: url, DOWSE_OPENSEARCH_PREFIX: PREFIX };
  const remotes = Array.from({ length: REPOSITORIES }, (_, i) => new Remote(bench.scratch, i));
  const list = JSON.stringify({ version: 1, repositories: remotes.map(({ git, name }) => ({ git, name })) });
  await withInstallation(bench.home, { url, prefix: PREFIX }, ({ documents }) =>
    documents.update("repositories.yaml", () => list),
  );
  bench.dowse(["repo", "sync"], variables);
  await fetch(`${first.url}/_cluster/health?wait_for_status=green&timeout=60s`);
  const homeOf = (name: string): string => join(bench.scratch, name);
  const servers = await Promise.all(
    [0, 1].map((i) => startServer(homeOf(`server${i}`), ["--sync-every", "0"], variables)),
  );
  const indexers = [0, 1].map((i): ChildProcess => {
    const env = { ...process.env, ...variables, DOWSE_HOME: homeOf(`indexer${i}`) };
    return spawn(process.execPath, [assetPath("dowse.cjs"), "indexer", "--sync-every", "3s"], { env, stdio: "ignore" });
  });

  let [phase, isCommitting, isOver] = [newPhase(), true, false];
  /** As behind a load balancer: a request whose connection fails goes to the other server. */
  async function client(turn: number): Promise<void> {
    for (let at = turn; !isOver; at++) {
      const [floors, own] = [remotes.map(({ seen }) => seen), phase];
      const ask = (server: number): Promise<Page> => servers[server % 2].search("marker", 2 * REPOSITORIES);
      const retry = (error: Error): Promise<Page> => {
        if (!("code" in error)) throw error;
        own.retried++;
        return ask(at + 1);
      };
      const { result, ms } = await timed(() =>
        ask(at)
          .catch(retry)
          .catch(() => void own.failed++),
      );
      own.times.push(ms);
      if (result) judge(result, remotes, floors, own);
    }
  }
  const clients = Array.from({ length: CLIENTS }, (_, i) => client(i));
  const committing = (async (): Promise<void> => {
    for (let turn = 0; isCommitting; turn++)
      await sleep(COMMIT_EVERY_MS).then(() => remotes[turn % REPOSITORIES].commit());
  })();

  const table: Record<string, object> = {};
  let wrong = 0;
  for (const [name, kill] of Object.entries<() => unknown>({
    "all up": () => {},
    "an indexer killed": () => indexers[0].kill("SIGKILL"),
    "a server killed too": () => servers[0].child.kill("SIGKILL"),
    "a node killed too": () => second.kill(),
  })) {
    phase = newPhase();
    await kill();
    await sleep(PHASE_MS);
    const { times, staleMs, ...counts } = phase;
    const ms = { "median ms": rounded(median(times)), "slowest ms": rounded(Math.max(...times)) };
    table[name] = { pages: times.length, ...counts, ...ms, "oldest unseen commit, s": rounded(staleMs / 1000) };
    wrong += phase.wrong;
  }
  isCommitting = false;
  await committing;
  const hasAll = (): boolean => remotes.every(({ seen, times }) => seen === times.length - 1);
  for (const end = performance.now() + PHASE_MS; !hasAll() && performance.now() < end; ) await sleep(200);
  isOver = true;
  await Promise.all(clients);
  indexers[1].kill("SIGKILL");
  servers[1].child.kill("SIGKILL");
  await first.kill();
  console.log(
    `\nfailover: ${CLIENTS} clients ask without pause, and each of ${REPOSITORIES} repositories is synced every 3 s`,
  );
  console.table(table);
  console.log(hasAll() ? "Every last commit arrived" : "A commit never arrived");
  return wrong === 0 && hasAll();
}
