import { readdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { waitForLock } from "../../../src/store/files/lock.ts";
import { tempTree, writeFiles } from "../../support/files.ts";
import { openDowse } from "../../support/product.ts";
import { makeRemote } from "../../support/remotes.ts";
import { PATIENTLY, serving, servingSlowBlame } from "./support.ts";

const SOURCE = { "a.c": "int alpha(void) { return 1; }\n", "b.c": "int beta(void) { return alpha(); }\n" };

/** What each of a process's descriptors leads to. */
function descriptorsOf({ pid }) {
  return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return { fd, target: readlinkSync(`/proc/${pid}/fd/${fd}`) };
    } catch {
      return [];
    }
  });
}

const openSegmentsOf = (child) =>
  descriptorsOf(child).flatMap(({ target }) => (target.includes(".segment") ? target : []));

const watchCountOf = (child) =>
  descriptorsOf(child)
    .filter(({ target }) => target.includes("inotify"))
    .flatMap(({ fd }) => readFileSync(`/proc/${child.pid}/fdinfo/${fd}`, "utf8").match(/^inotify /gm) ?? []).length;

const segmentsBelow = (folder) =>
  readdirSync(folder, { recursive: true }).flatMap((path) => (path.endsWith(".segment") ? join(folder, path) : []));

/** In place, so that those who have the files open read the damage. */
function damage(segments) {
  expect(segments).not.toEqual([]);
  for (const path of segments) writeFileSync(path, Buffer.alloc(statSync(path).size), { flag: "r+" });
}

/** Many at once, so that every thread gets some. */
const manyTimes = async (ask) => [
  ...new Set(await Promise.all(Array.from({ length: 12 }, async () => `${await ask()}`))),
];

const definedIn = async ({ json }, name) => (await json("search", { q: `sym:${name}` })).hits.map(({ path }) => path);

test.runIf(process.platform === "linux")(
  "a tree is watched and opened once, however many threads read it",
  async () => {
    const dir = tempTree(Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`d${i}/a.txt`, "word\n"])));
    const usage = [];
    for (const threads of ["1", "4"]) {
      const { child, paths, stop } = await serving([dir, "--threads", threads]);
      await manyTimes(() => paths("word"));
      usage.push({ watches: watchCountOf(child), segments: openSegmentsOf(child).length });
      await stop();
    }
    expect(usage[0].watches).toBeGreaterThan(20);
    expect(usage[1]).toEqual({ watches: usage[0].watches, segments: 1 });
  },
);

test("every thread sees a write at once, with what it defines", async () => {
  const server = await servingSlowBlame(["--threads", "3"]);
  const { dir, blame, untilHeld, release, paths } = server;
  const held = [];
  // The thread that answered last answers next, until it is held.
  for (let thread = 1; thread <= 3; thread++) {
    for (const name of [`first_${thread}`, `second_${thread}`]) {
      writeFiles(dir, { [`${name}.c`]: `int ${name}(void) { return 0; }\n`, "last.txt": `only_${name}\n` });
      expect(await definedIn(server, name)).toEqual([`${name}.c`]);
      expect(await paths("/only_/")).toEqual([`${basename(dir)}/last.txt`]);
      expect(await paths(`only_${name}`)).toHaveLength(1);
    }
    held.push(blame());
    await untilHeld(thread);
  }
  release();
  expect((await Promise.all(held)).map(({ status }) => status)).toEqual([200, 200, 200]);
});

/** A server of one named repository that only the returned `dowse` syncs. */
async function servingNamed() {
  const remote = makeRemote();
  remote.commit(SOURCE);
  const dowse = await openDowse();
  await dowse.addRepository(`file://${remote.url}`);
  return { remote, dowse, ...(await serving(["--sync-every", "0", "--threads", "3"], { home: dowse.home })) };
}

test("every thread sees at once what another process has synced", async () => {
  const server = await servingNamed();
  for (const name of ["gamma", "delta"]) {
    server.remote.commit({ [`${name}.c`]: `int ${name}(void) { return 0; }\n` });
    await server.dowse.syncRepositories();
    expect(await manyTimes(() => definedIn(server, name))).toEqual([`${name}.c`]);
  }
});

test.each([
  ["a directory's text", () => serving([tempTree(SOURCE), "--threads", "3"]), "indexes", /rebuilding the index/g],
  ["the repositories' text", servingNamed, "repositories/named", /rebuilding the index/g],
  ["the repositories' outlines", servingNamed, "outlines", /finding the definitions/g],
])("damage to %s is repaired once for all threads, and no query fails", async (_, start, folder, notice) => {
  const server = await start();
  damage(segmentsBelow(join(server.home, folder)));
  expect(await manyTimes(() => definedIn(server, "beta"))).toEqual(["b.c"]);
  expect(await manyTimes(() => definedIn(server, "alpha"))).toEqual(["a.c"]);
  await expect.poll(() => server.log().match(notice), PATIENTLY).toHaveLength(1);
});

test("a thread that is ended in the middle of a query leaves no file open, and the repair goes on", async () => {
  const { home, child, get, paths, metric, log } = await serving([tempTree(SOURCE), "--threads", "1"]);
  const segments = segmentsBelow(join(home, "indexes"));
  const unlock = await waitForLock(join(dirname(segments[0]), "lock"), {});
  damage(segments);
  const client = new AbortController();
  const abandoned = get("search", { q: "alpha" }, { signal: client.signal }).catch(({ name }) => name);
  await expect.poll(log, PATIENTLY).toContain("waiting for another dowse");
  client.abort();
  expect(await abandoned).toBe("AbortError");
  // The query cannot return while the lock is held, so only the end of its thread stops it.
  await expect.poll(() => metric("dowse_queries_running"), PATIENTLY).toBe(0);
  unlock();
  await expect.poll(() => paths("alpha").catch(() => []), PATIENTLY).toHaveLength(2);
  if (process.platform !== "linux") return;
  await expect.poll(() => openSegmentsOf(child).filter((path) => path.endsWith("(deleted)")), PATIENTLY).toEqual([]);
});

test("when the writer fails, queries go on with a new one", async () => {
  const tools = tempTree({
    "fail.cjs": `const { existsSync, rmSync } = require("node:fs");
      if (require("node:worker_threads").workerData?.kind === "writer")
        setInterval(() => {
          if (!existsSync(__dirname + "/fail")) return;
          rmSync(__dirname + "/fail");
          throw new Error("the writer's planned failure");
        }, 20).unref();`,
  });
  const dir = tempTree(SOURCE);
  const { paths, log } = await serving([dir], { env: { NODE_OPTIONS: `--require ${join(tools, "fail.cjs")}` } });
  writeFiles(tools, { fail: "" });
  await expect.poll(log, PATIENTLY).toContain("planned failure");
  rmSync(join(dir, "b.c"));
  await expect.poll(() => manyTimes(() => paths("alpha").catch(() => [])), PATIENTLY).toEqual([`${basename(dir)}/a.c`]);
});
