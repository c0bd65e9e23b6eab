import { createHmac } from "node:crypto";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { tempTree, writeFiles } from "../../support/files.ts";
import { openDowse } from "../../support/product.ts";
import { gitHandler, makeRemote, serve } from "../../support/remotes.ts";
import { PATIENTLY, serving } from "./support.ts";

const KEY = Buffer.from("the secret of the hooks");
const SECRET = `whsec_${KEY.toString("base64")}`;

const hexOf = (body, secret = SECRET) => createHmac("sha256", secret).update(body).digest("hex");

function standardHeaders(body, time = Math.floor(Date.now() / 1000)) {
  const signature = createHmac("sha256", KEY).update(`7.${time}.${body}`).digest("base64");
  return { "webhook-id": "7", "webhook-timestamp": time, "webhook-signature": `v1,old v1,${signature}` };
}

test("a signed push has its repository synced, from each kind of host", async () => {
  const remote = makeRemote();
  remote.commit({ "a.txt": "first\n" });
  const host = await serve(gitHandler(remote.root));
  const dowse = await openDowse();
  await dowse.addRepository(`${host.url}/acme/api.git`);
  const { send, paths, metric, log } = await serving(["--sync-every", "0"], {
    home: dowse.home,
    // As it comes from a file that was saved on Windows.
    env: { DOWSE_WEBHOOK_SECRET: `\ufeff${SECRET}\r` },
  });
  const post = async (body, headers) => (await send("/api/v1/webhook", { method: "POST", headers, body })).status;
  const pushed = JSON.stringify({ repository: { clone_url: `${host.url}/acme/api.git` } });
  const bySsh = JSON.stringify({ project: { git_ssh_url: "git@127.0.0.1:Acme/API.git" } });
  const asForm = `${new URLSearchParams({ payload: pushed })}`;

  const fetches = host.requests.length;
  const unsigned = [
    {},
    { "x-hub-signature-256": `sha256=${hexOf(pushed, "other")}` },
    { "x-gitea-signature": hexOf(`${pushed} `) },
    { "x-forgejo-signature": "" },
    { "x-gitlab-token": SECRET.slice(1) },
    standardHeaders(pushed, 1000),
  ];
  for (const headers of unsigned) expect(await post(pushed, headers)).toBe(401);
  expect(await post("[", { "x-gitlab-token": SECRET })).toBe(400);
  expect(await post("", { "content-length": 26 << 20, connection: "close" })).toBe(413);
  const unknown = JSON.stringify({ repository: { clone_url: `${host.url}/acme/other.git` } });
  expect(await post(unknown, { "x-gitlab-token": SECRET })).toBe(202);
  expect(host.requests).toHaveLength(fetches);

  const deliveries = [
    [pushed, { "x-hub-signature-256": `sha256=${hexOf(pushed)}` }],
    [asForm, { "x-hub-signature-256": `sha256=${hexOf(asForm)}` }],
    [asForm, { "x-gitea-signature": hexOf(pushed), "x-hub-signature-256": `sha256=${hexOf(pushed)}` }],
    [pushed, { "x-forgejo-signature": hexOf(pushed) }],
    [bySsh, { "x-gitlab-token": SECRET }],
    [bySsh, standardHeaders(bySsh)],
  ];
  for (const [round, delivery] of deliveries.entries()) {
    remote.commit({ "a.txt": `round_${round}_word\n` });
    expect(await post(...delivery)).toBe(202);
    await expect.poll(() => paths(`round_${round}_word`), PATIENTLY).toEqual(["acme/api/a.txt"]);
  }
  await expect.poll(() => metric('dowse_repository_syncs_total{outcome="updated"}'), PATIENTLY).toBe(deliveries.length);
  expect(host.requests.filter(({ url }) => url.includes("other"))).toEqual([]);
  expect(log()).not.toContain(SECRET);
});

test("pushes that come during a sync make one more, and searching goes on meanwhile", async () => {
  const remote = makeRemote();
  remote.commit({ "a.txt": "first\n" });
  let gate = Promise.resolve();
  const host = await serve((...exchange) => gate.then(() => gitHandler(remote.root)(...exchange)));
  const dowse = await openDowse();
  await dowse.addRepository(`${host.url}/acme/api.git`);
  const env = { DOWSE_WEBHOOK_SECRET: SECRET };
  const { send, paths, json, metric } = await serving(["--sync-every", "0"], { home: dowse.home, env });
  let release = () => {};
  gate = new Promise((resolve) => (release = resolve));
  const body = JSON.stringify({ project: { web_url: `${host.url}/acme/api` } });
  const push = () => send("/api/v1/webhook", { method: "POST", headers: { "x-gitlab-token": SECRET }, body });
  await push();
  await expect.poll(async () => (await json("repos")).repositories[0].syncingSince, PATIENTLY).toBeDefined();
  for (let i = 0; i < 10; i++) await push();
  expect((await json("repos")).sync.isRunning).toBe(true);
  expect(await paths("first")).toEqual(["acme/api/a.txt"]);
  release();
  const state = async () => [(await json("repos")).sync.isRunning, await metric("dowse_repository_syncs_total\\S*")];
  await expect.poll(state, PATIENTLY).toEqual([false, 2]);
});

test("remotes are synced on a schedule, and one that fails keeps its results and is named", async () => {
  const remote = makeRemote();
  remote.commit({ "a.txt": "first\n" });
  const dowse = await openDowse();
  await dowse.addRepository(`file://${remote.url}`);
  const { paths, json, send } = await serving(["--sync-every", "100ms"], { home: dowse.home });
  await expect.poll(async () => (await json("repos")).sync.nextAt, PATIENTLY).toBeDefined();
  remote.commit({ "b.txt": "second\n" });
  await expect.poll(() => paths("second"), PATIENTLY).toEqual(["acme/api/b.txt"]);
  rmSync(remote.url, { recursive: true });
  const failed = { repositories: [{ state: "failed", files: 2 }], sync: { errors: [{ name: "acme/api" }] } };
  await expect.poll(() => json("repos"), PATIENTLY).toMatchObject(failed);
  expect(await paths("second")).toEqual(["acme/api/b.txt"]);
  expect((await send("/api/v1/webhook", { method: "POST", headers: { "x-gitlab-token": "" } })).status).toBe(404);
});

test("a named directory is synced when it changes", async () => {
  const dir = tempTree({ "a.txt": "first\n" });
  const dowse = await openDowse();
  await dowse.addRepository(dir, { name: "acme/local" });
  writeFiles(dir, { "a.txt": "before_start\n" });
  const { paths } = await serving(["--sync-every", "0"], { home: dowse.home });
  await expect.poll(() => paths("before_start"), PATIENTLY).toEqual(["acme/local/a.txt"]);
  writeFiles(dir, { "new/b.txt": "after_start\n" });
  await expect.poll(() => paths("after_start"), PATIENTLY).toEqual(["acme/local/new/b.txt"]);
  // By then the store has rested.
  await sleep(6000);
  writeFiles(dir, { "a.txt": "after_rest\n" });
  await expect.poll(() => paths("after_rest"), PATIENTLY).toEqual(["acme/local/a.txt"]);
});
