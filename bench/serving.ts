// `dowse serve` over loopback: what HTTP adds to a ranked page, and many clients during syncs.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { assetPath } from "../src/base/assets.ts";
import { median, rounded, timed, type Workbench } from "./workbench.ts";

const CLIENTS = 50;
const LOAD_STEPS = 6;
/** Each sync of the load has this many new files. */
const FILES_PER_SYNC = 100;
const TOKEN = randomUUID();

export interface ServingOptions {
  readonly queries: readonly string[];
  readonly seconds: number;
}

const percentile = (values: readonly number[], share: number): number =>
  rounded(values.toSorted((a, b) => a - b)[Math.floor(share * values.length)]);

export async function startServer(home: string, args: readonly string[], variables = {}) {
  const env = { ...process.env, ...variables, DOWSE_HOME: home, DOWSE_TOKEN: TOKEN };
  const command = [assetPath("dowse.cjs"), "serve", "--port", "0", ...args];
  const child = spawn(process.execPath, command, { env, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const [link] = await Promise.race([
    once(child.stdout, "data"),
    exited.then(() => Promise.reject(new Error("serve failed"))),
  ]);
  const options = { agent: new Agent({ keepAlive: true }), headers: { authorization: `Bearer ${TOKEN}` } };
  const ask = async (path: string, sent?: string): Promise<string> => {
    const outgoing = request(`${link}`.trim() + path, { ...options, method: sent ? "POST" : "GET" });
    const [response] = await once(outgoing.end(sent), "response");
    const body = await text(response);
    if (response.statusCode === 200) return body;
    throw new Error(`${path}: ${body}`);
  };
  return {
    search: async (query: string, limit = 10) =>
      JSON.parse(await ask(`api/v1/search?limit=${limit}&q=${encodeURIComponent(query)}`)),
    post: async (path: string, sent: object) => JSON.parse(await ask(path, JSON.stringify(sent))),
    metric: async (name: string) => Number(new RegExp(`^${name} (.*)`, "m").exec(await ask("metrics"))?.[1] ?? 0),
    child,
    stop: () => child.kill("SIGTERM") && exited,
  };
}

type Server = Awaited<ReturnType<typeof startServer>>;

const megabytesOf = async (server: Server): Promise<number> =>
  rounded((await server.metric("process_resident_memory_bytes")) / 1e6);

/** Each query once through both, in turns. Both see the disk as it is. */
async function measurePages(bench: Workbench, server: Server, queries: readonly string[]): Promise<boolean> {
  const dowse = await bench.open({});
  await dowse.search("first", { dir: bench.tree });
  const times = { library: [] as number[], HTTP: [] as number[] };
  let wrong = 0;
  for (const query of queries) {
    const direct = await timed(() => dowse.search(query, { dir: bench.tree, limit: 10 }));
    const served = await timed(() => server.search(query));
    times.library.push(direct.ms);
    times.HTTP.push(served.ms);
    if (JSON.stringify({ ...served.result, notices: undefined }) !== JSON.stringify(direct.result)) wrong++;
  }
  await dowse.close();
  const rows = Object.entries({ ...times, "HTTP adds": times.HTTP.map((ms, i) => ms - times.library[i]) });
  console.log(`\nserve: ${queries.length} pages of ten with snippets and facets, in ms; ${wrong} differ`);
  console.table(
    Object.fromEntries(rows.map(([name, ms]) => [name, { median: rounded(median(ms)), "99%": percentile(ms, 0.99) }])),
  );
  console.log(`The server then holds ${await megabytesOf(server)} MB`);
  return wrong === 0;
}

/** Writes a batch of files whenever the last one can be found. */
async function keepChanging(dir: string, server: Server, queries: readonly string[], isOver: () => boolean) {
  mkdirSync(dir);
  for (let round = 0; !isOver(); round++) {
    const word = `benchsync${round}x`;
    for (let i = 0; i < FILES_PER_SYNC; i++) writeFileSync(join(dir, `${i}.txt`), `${word} ${queries[i]} ${i}\n`);
    while (!isOver() && (await server.search(`"${word}"`)).total.direct < FILES_PER_SYNC) await sleep(500);
  }
}

async function measureLoad(dir: string, server: Server, queries: readonly string[], seconds: number) {
  let [times, errors, next, isOver] = [[] as number[], 0, 0, false];
  const all: number[][] = [];
  const client = async (): Promise<void> => {
    while (!isOver) {
      const { ms } = await timed(() => server.search(queries[next++ % queries.length]).catch(() => errors++));
      times.push(ms);
    }
  };
  const work = [keepChanging(dir, server, queries, () => isOver), ...Array.from({ length: CLIENTS }, client)];
  const rowOf = (ms: number[], over: number) => ({
    "pages/s": rounded(ms.length / over),
    "median ms": percentile(ms, 0.5),
    "99% ms": percentile(ms, 0.99),
  });
  const rows: Record<string, object> = {};
  for (let step = 1; step <= LOAD_STEPS; step++) {
    await sleep((1000 * seconds) / LOAD_STEPS);
    const MB = await megabytesOf(server);
    const syncs = await server.metric('dowse_repository_syncs_total{outcome="updated"}');
    rows[`to ${rounded((step * seconds) / LOAD_STEPS)} s`] = {
      ...rowOf(times, seconds / LOAD_STEPS),
      MB,
      syncs,
      errors,
    };
    all.push(times);
    times = [];
  }
  isOver = true;
  await Promise.all(work);
  console.log(`\nserve: ${CLIENTS} clients without pause, while the tree is changed and synced as a named repository`);
  console.table({ ...rows, all: { ...rowOf(all.flat(), seconds), errors } });
  return errors === 0;
}

/** Tells whether every answer was right. */
export async function measureServing(bench: Workbench, options: ServingOptions): Promise<boolean> {
  const { queries } = options;
  const ofTree = await startServer(bench.home, [bench.tree]);
  const arePagesRight = await measurePages(bench, ofTree, queries).finally(ofTree.stop);

  const [home, changing] = [join(bench.scratch, "served"), join(bench.tree, "bench-changes")];
  bench.dowse(["repo", "add", bench.tree], { DOWSE_HOME: home, DOWSE_DAEMON: "0" });
  const ofNamed = await startServer(home, []);
  const isLoadBorne = await measureLoad(changing, ofNamed, queries, options.seconds).finally(ofNamed.stop);
  for (const path of [home, changing]) rmSync(path, { recursive: true });
  return arePagesRight && isLoadBorne;
}
