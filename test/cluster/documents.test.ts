import { expect } from "vitest";
import { tempTree } from "../support/files.ts";
import { installationOf } from "./support/installations.ts";
import { describe, freshCluster, test, url } from "./support/opensearch.ts";
import { startProxy } from "./support/proxy.ts";

const NAME = "access/bindings.json";
const append = (word) => (document) => `${document?.text ?? ""}${word} `;

describe.each([
  ["files", () => ({})],
  ["a cluster", freshCluster],
])("documents in %s", (_, environment) => {
  async function processes(count) {
    const [env, home] = [environment(), tempTree()];
    const installations = await Promise.all(Array.from({ length: count }, () => installationOf(env, home)));
    return installations.map(({ documents }) => documents);
  }

  test("are missing until they are written, each by itself, and may be empty", async () => {
    const [documents] = await processes(1);
    expect(await documents.update(NAME, (document) => document?.text)).toBe(false);
    expect(await documents.read(NAME)).toBeUndefined();
    expect(await documents.update(NAME, () => "")).toBe(true);
    expect(await documents.read(NAME)).toMatchObject({ text: "", place: documents.placeOf(NAME) });
    expect(await documents.read("access.yaml")).toBeUndefined();
  });

  test("show every write to the next read of another process, and stay one object until then", async () => {
    const [writer, reader] = await processes(2);
    for (let round = 10; round < 40; round++) {
      const underWay = reader.read(NAME);
      await writer.update(NAME, () => `${round}`);
      const document = await reader.read(NAME);
      expect(document.text).toBe(`${round}`);
      await underWay;
      await writer.update(NAME, ({ text }) => text);
      expect(await reader.read(NAME)).toBe(document);
    }
  });

  test("lose none of many updates at once", async () => {
    const all = await processes(3);
    const words = Array.from({ length: 30 }, (_, i) => `w${i}`);
    await Promise.all(words.map((word, i) => all[i % all.length].update(NAME, append(word))));
    expect((await all[0].read(NAME)).text.trim().split(" ").sort()).toEqual(words.sort());
  });

  test("stay as they are if a change declines, fails or is not wanted any more", async () => {
    const [documents] = await processes(1);
    await documents.update(NAME, () => "first");
    expect(await documents.update(NAME, () => undefined)).toBe(false);
    await expect(documents.update(NAME, () => Promise.reject(new Error("no")))).rejects.toThrow("no");
    await expect(documents.update(NAME, () => "late", { signal: AbortSignal.abort() })).rejects.toThrow();
    expect((await documents.read(NAME)).text).toBe("first");
  });

  test.each([
    ["any character, and bytes that are not UTF-8", 'a\r\n"\\\0 \u2028 😀 Zo\udceb'],
    ["more than people may write", "0123456789abcdef\n".repeat(1 << 20)],
  ])("keep %s", async (_, text) => {
    const [writer, reader] = await processes(2);
    await writer.update(NAME, () => text);
    expect((await reader.read(NAME)).text === text).toBe(true);
  });
});

async function throughProxy() {
  const [env, proxy] = [freshCluster(), await startProxy()];
  const { documents } = await installationOf({ ...env, DOWSE_OPENSEARCH_URL: proxy.url });
  await documents.update(NAME, append("first"));
  return { env, proxy, documents };
}

test("reads at once are one request, which fetches no text that is known", async () => {
  const { proxy, documents } = await throughProxy();
  const readAll = () => Promise.all([NAME, "access.yaml", NAME].map((name) => documents.read(name)));
  await readAll();
  proxy.seen.length = 0;
  expect((await readAll()).map((document) => document?.text)).toEqual(["first ", undefined, "first "]);
  expect(proxy.seen.map(({ path }) => path)).toEqual([expect.stringMatching(/_mget$/)]);
});

test("a write whose reply is lost is made once", async () => {
  const { proxy, documents } = await throughProxy();
  let losses = 1;
  proxy.meddle = ({ method }) => method === "PUT" && losses-- > 0 && "lose";
  expect(await documents.update(NAME, append("second"))).toBe(true);
  expect([losses < 0, (await documents.read(NAME)).text]).toEqual([true, "first second "]);
});

test("a shard's failure is waited out, and never passes for a missing document", async () => {
  const { proxy, documents } = await throughProxy();
  const body = { docs: [{ _id: NAME, error: { type: "no_shard_available_action_exception" } }] };
  let failures = 2;
  proxy.meddle = () => failures-- > 0 && { status: 200, body };
  expect((await documents.read(NAME)).text).toBe("first ");
});

test("an index that is deleted is named, and one that is made anew is not taken for the old", async () => {
  const { env, documents } = await throughProxy();
  await documents.read(NAME);
  await fetch(`${url}/${env.DOWSE_OPENSEARCH_PREFIX}-state-*`, { method: "DELETE" });
  await expect(documents.read(NAME)).rejects.toThrow(/-state is gone/);
  await (await installationOf(env)).documents.update(NAME, append("other"));
  expect((await documents.read(NAME)).text).toBe("other ");
});
