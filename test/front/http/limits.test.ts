import { once } from "node:events";
import { request } from "node:http";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { tempTree } from "../../support/files.ts";
import { manyLines } from "../../support/product.ts";
import { TOKEN } from "../../support/server.ts";
import { as, commandIn, PATIENTLY, serving, servingSlowBlame } from "./support.ts";

test("what is over a limit, or makes no sense, is refused with its cause", async () => {
  const dir = tempTree({ "a.txt": "word\n", "big.txt": `${"w".repeat(999)}\n`.repeat(34_000) });
  const { get, send, url, home } = await serving([dir, "--rate-limit", "30"]);
  const refusals = [
    ["search", { q: "a".repeat(4097) }, 400, "over 4096 characters"],
    ["search", { q: `${"( ".repeat(900)}a b${" )".repeat(900)}` }, 400, "32 levels"],
    ["grep", { q: `${"(".repeat(900)}a${")".repeat(900)}` }, 400, /nest/],
    ["search", { q: "/a(/" }, 400, /unclosed/],
    ["search", { q: " " }, 400, "is empty"],
    ["search", {}, 400, "q must be given"],
    ["search", { q: ["a", "b"] }, 400, "once"],
    ["search", { q: "a", limit: 1001 }, 400, "from 0 to 1000"],
    ["search", { q: "a", exact: "perhaps" }, 400, "true or false"],
    ["search", { q: "a", cursor: "x" }, 400, "cursor"],
    ["grep", { q: "a", cursor: "x" }, 400, "cursor"],
    ["grep", {}, 400, "q must be given"],
    ["grep", { q: "a", type: "nonesuch" }, 400, "file type"],
    ["match", {}, 400, "rules"],
    ["raw", { repo: basename(dir), path: "big.txt" }, 413, "ranges of its lines"],
    ["nonesuch", {}, 404, "openapi.json"],
  ];
  for (const [route, request, status, message] of refusals) {
    const reply = await get(route, request);
    expect([reply.status, reply.json.error?.message], route).toEqual([status, expect.stringMatching(message)]);
  }
  expect((await get("search", { q: "😀".repeat(2048) })).status).toBe(200);
  expect((await send(`/api/v1/search?q=${"a".repeat(70_000)}`)).status).toBe(431);
  const replies = await Promise.all(Array.from({ length: 40 }, () => get("me")));
  expect(replies.find(({ status }) => status !== 200)).toMatchObject({
    status: 429,
    headers: { "retry-after": expect.stringMatching(/^[12]$/) },
  });

  const failures = [
    [["--port", new URL(url).port], "in use; choose another with --port"],
    [["--timeout", "5"], "such as 500ms"],
    [["--threads", "2", "--cache-mb", "1"], "--cache-mb takes 2 to 2048"],
    [["--host", ""], "--host is empty"],
    [["--port", "0", "missing"], "missing"],
  ];
  for (const [args, message] of failures) {
    const { status, stderr } = commandIn(home)(dir, "serve", ".", ...args);
    expect([status, stderr.split("\n")]).toEqual([2, [expect.stringContaining(message), ""]]);
    expect(stderr).not.toContain("DOWSE_DEBUG");
  }
});

test("a query ends with its client, and costly ones do not starve a quick one", async () => {
  const { blame, untilHeld, release, get } = await servingSlowBlame(["--threads", "1"]);
  const client = new AbortController();
  const abandoned = blame({ signal: client.signal }).catch(({ name }) => name);
  await untilHeld(1);
  client.abort();
  expect(await abandoned).toBe("AbortError");
  await untilHeld(0);

  const costly = [blame(), blame(), blame()];
  await untilHeld(3);
  expect((await get("search", { q: "word" })).json.hits).toHaveLength(1);
  release();
  expect((await Promise.all(costly)).map(({ status }) => status).sort()).toEqual([200, 200, 503]);
});

test("a query that takes too long is ended, and the server goes on", async () => {
  const dir = tempTree({ "a.c": manyLines(300_000) });
  const { get } = await serving([dir, "--threads", "1", "--timeout", "300ms"]);
  // No index narrows these, no line matches, and each has to look at every byte.
  const q = Array.from({ length: 60 }, (_, i) => `/\\b.*[a-m].{${18 + (i % 12)}}\\b\\w{${12 + (i % 5)}}/`).join(" OR ");
  expect((await get("search", { q })).json.error).toMatchObject({ code: "timeout" });
  await expect.poll(async () => (await get("files", { q: "a.c" })).status, PATIENTLY).toBe(200);
});

test("answers are whole though the text is many times the size of the caches", async () => {
  const lines = Array.from({ length: 150_000 }, (_, i) => `${i % 50 ? "straw" : "needle"}_${i} of some length\n`);
  const { json } = await serving([tempTree({ "a.txt": lines.join("") }), "--threads", "1", "--cache-mb", "1"]);
  for (let round = 0; round < 4; round++) {
    const [file] = (await json("grep", { q: "needle_", limit: 0 })).files;
    expect(file.lines.map(({ text }) => `${text}\n`)).toEqual(lines.filter((line) => line.startsWith("needle")));
    expect((await json("search", { q: "traw" })).hits[0].moreLines).toBe(147_000 - 3);
  }
});

test("SIGTERM finishes what is under way", async () => {
  const { blame, untilHeld, release, stop, log, send } = await servingSlowBlame([]);
  const answer = blame();
  await untilHeld(1);
  const status = stop();
  await expect.poll(log, PATIENTLY).toContain('"stopping"');
  await expect(send("/healthz", { agent: false })).rejects.toThrow(/ECONNREFUSED|ECONNRESET|hang up/);
  release();
  expect([(await answer).status, await status]).toEqual([200, 0]);
});

/** A server with a file of 20 MB, and a way to ask for it that reads nothing yet. */
async function servingLargeFile() {
  const text = `${"word ".repeat(199)}word\n`.repeat(20_000);
  const dir = tempTree({ "a.txt": text });
  const server = await serving([dir]);
  const address = { repo: basename(dir), path: "a.txt" };
  const open = async () => {
    const outgoing = request(`${server.url}/api/v1/raw?${new URLSearchParams(address)}`, {
      ...as(TOKEN),
      agent: false,
    });
    return (await once(outgoing.end(), "response"))[0];
  };
  return { ...server, address, open, size: text.length };
}

const sizeOf = (response) => response.reduce((size, { length }) => size + length, 0).catch(({ code }) => code);

test("SIGTERM lets a client read an answer that is being sent", async () => {
  const { open, size, stop, log } = await servingLargeFile();
  const response = await open();
  const status = stop();
  await expect.poll(log, PATIENTLY).toContain('"stopping"');
  expect([await sizeOf(response), await status]).toEqual([size, 0]);
});

test("clients that stop reading large answers give way to one that reads", async () => {
  const { open, get, address, size } = await servingLargeFile();
  const stalled = await Promise.all(Array.from({ length: 5 }, open));
  expect((await get("search", { q: "a.txt" })).status).toBe(200);
  expect((await get("raw", address)).bytes.length).toBe(size);
  expect(await Promise.all(stalled.map(sizeOf))).toEqual(expect.arrayContaining(["ECONNRESET", size]));
});
