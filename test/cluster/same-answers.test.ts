// A process that has just started holds only the repositories that its question needs. Its answers must not show that.
import fc from "fast-check";
import { expect } from "vitest";
import { tempTree } from "../support/files.ts";
import { commandLine, grepped } from "../support/product.ts";
import { makeRemote } from "../support/remotes.ts";
import { startServer } from "../support/server.ts";
import { test } from "./support/opensearch.ts";
import { clientOf, inBothStores } from "./support/pair.ts";
import { startProxy } from "./support/proxy.ts";

const NAMES = `parseConfig parse_config ParseConfig parseConfgi reparseConfigFile parse config render renderPage
  render_page pager loadUser load_user userName mutex mutex_lock socket openSocket größe id x ab`.split(/\s+/);
const all = { all: true };

/** Each repository has a few of the names, so that a query rules most of them out. */
const repository = fc.subarray(NAMES, { minLength: 3, maxLength: 6 }).chain((own) => {
  const name = fc.constantFrom(...own);
  const line = fc
    .tuple(name, name, fc.nat(4))
    .map(([a, b, form]) => [`def ${a}(): pass`, `${a}(${b})`, `# ${a} ${b}`, `${a}.${b} = "${b}"`, `${a}(1, 2)`][form]);
  const path = fc
    .tuple(fc.constantFrom("", "src/", "test/"), name, fc.constantFrom(".py", ".py", ".md"))
    .map((parts) => parts.join(""));
  const files = fc.uniqueArray(fc.tuple(path, fc.array(line, { maxLength: 8 })), {
    minLength: 2,
    maxLength: 6,
    selector: ([p]) => p.toLowerCase(),
  });
  return files.map((list) => Object.fromEntries(list.map(([path, lines]) => [path, `${lines.join("\n")}\n`])));
});

/** Too many files for a new process to fetch them all unasked. */
const ballast = () => tempTree(Object.fromEntries(Array.from({ length: 5000 }, (_, i) => [`${i % 50}/${i}`, ""])));

async function company(seed) {
  const sources = fc
    .sample(repository, { seed, numRuns: 9 })
    .map((files, i) => [tempTree(files), { name: `org${i % 2}/r${i}` }]);
  const remote = makeRemote();
  remote.commit({ "main.go": "package p\nfunc parseConfig() { openSocket(1) }\n" });
  remote.git("checkout", "-qb", "dev");
  remote.commit({ "dev.go": "package p\nfunc onlyOnDev() {}\n" });
  return inBothStores([...sources, [remote.url, { branches: ["*"] }], [ballast(), { name: "big/ballast" }]]);
}

const name = fc.constantFrom(...NAMES, "prase", "confgi", "rendr", "sockte", "absent", "onlyOnDev");
const filter = fc.constantFrom(
  ...`repo:r1 -repo:r2 org:org0 lang:python lang:go path:src/ path:*.md path:org1/r3/src filename:/conf.g/ is:test
    branch:dev branch:* in:comment case:yes type:repo`.split(/\s+/),
);
const term = fc.oneof(
  { weight: 6, arbitrary: name },
  name.map((one) => `sym:${one}`),
  name.map((one) => `"${one}("`),
  fc.tuple(name, name).map((pair) => pair.join(".")),
  fc.constantFrom("/pars.?_?conf/", "/^# \\w+r /", "src/rendr.py", "org1/r1/src", "=", "(1,"),
);
const part = fc.oneof(
  { weight: 6, arbitrary: term },
  { weight: 2, arbitrary: filter },
  name.map((one) => `-${one}`),
  fc.tuple(term, term).map(([a, b]) => `( ${a} OR ${b} )`),
);
const query = fc
  .tuple(fc.oneof({ weight: 9, arbitrary: term }, filter), fc.array(part, { maxLength: 2 }))
  .map((parts) => parts.flat().join(" "));

test.each([1, 2])(
  "hits, order, totals, facets and corrections are those of the embedded index (seed %i)",
  async (seed) => {
    const { env, embedded } = await company(seed);
    let withHits = 0;
    async function compare(ask, label) {
      const dowse = await clientOf(env);
      const outcomeOf = (one) => ask(one).catch((error) => ({ error: error.message }));
      const expected = await outcomeOf(embedded);
      expect(await outcomeOf(dowse), label).toEqual(expected);
      if (expected.hits?.length) withHits++;
      await dowse.close();
    }
    for (const [text, exact] of fc.sample(fc.tuple(query, fc.constantFrom(false, false, false, true)), {
      seed,
      numRuns: 90,
    })) {
      await compare((dowse) => dowse.search(text, { ...all, exact, explain: true }), text);
      if (text.length % 3 === 0)
        await compare((dowse) => dowse.files(text, { ...all, exact, limit: 20 }), `files ${text}`);
    }
    for (const text of fc.sample(fc.oneof(name, term), { seed, numRuns: 12 })) {
      await compare((dowse) => dowse.def(text, all), `def ${text}`);
      await compare((dowse) => dowse.refs(text, all), `refs ${text}`);
      await compare((dowse) => dowse.suggest(text.slice(0, 5), all), `suggest ${text}`);
      await compare((dowse) => dowse.symbols(text.slice(0, 6), all), `symbols ${text}`);
      await compare((dowse) => grepped(dowse, text, { ...all, ignoreCase: true }), `grep ${text}`);
    }
    for (const [i, ask] of [
      (dowse) => dowse.match("openSocket($A)", all),
      (dowse) => dowse.match("$F(1, 2)", { ...all, where: "org:org1" }),
      (dowse) => dowse.rewrite({ mode: "rename", pattern: "parseConfig", replacement: "readConfig" }, all),
      (dowse) => dowse.rewrite({ mode: "regex", pattern: "rend(er)", replacement: "paint$1" }, all),
      (dowse) => dowse.def("absent", { ...all, branches: ["dev"] }),
      (dowse) => dowse.def("absent", { ...all, branches: ["nope"] }),
      (dowse) => dowse.outline("acme/api/dev.go", { ...all, branches: ["dev"] }),
      (dowse) => dowse.read("acme/api/main.go", { ...all, from: 2 }),
      (dowse) => dowse.suggest("repo:r", all),
      async (dowse) => (await dowse.listRepositories()).map(({ syncedAt, ...rest }) => rest),
    ].entries())
      await compare(ask, `question ${i}`);
    expect(withHits).toBeGreaterThan(50);
  },
);

test("commands and the server answer alike, and fetch nothing of a repository that lacks the word", async () => {
  const { env, embedded } = await company(3);
  const [here, there] = [commandLine({ home: embedded.home }), commandLine({ env })];
  for (const args of [
    "search --all onlyOnDev branch:dev",
    "search --all parseConfig repo:aip",
    "search --all parseConfig branch:dve",
    "grep --all -n openSocket",
    "grep --all -c absent org1 acme/api/main.go",
    "grep --all absent acme/api/lost.go org7",
    "grep --all --files-without-match openSocket org0",
    "grep --all -g *.nope absent",
    "grep --all -g *.nope openSocket",
    "grep --all -g !* absent",
    "grep --all -t zig absent",
    "grep --all -t go absent",
    "grep --all --iglob *.GO absent",
    "grep --all -g acme/api absent",
  ])
    expect(there.run("/", ...args.split(" ")), args).toEqual(here.run("/", ...args.split(" ")));
  expect(there.run("/", "grep", "--all", "-g", "*.nope", "absent").status).toBe(2);
  expect(there.run("/", "status").stdout).toMatch(/Named repositories: 11, in OpenSearch at .*\n {2}5,0\d\d files/);

  const proxy = await startProxy();
  const flags = ["--sync-every", "0"];
  const servers = [
    await startServer(embedded.home, flags),
    await startServer(tempTree(), flags, { ...env, DOWSE_OPENSEARCH_URL: proxy.url }),
  ];
  const replies = (route, parameters) =>
    Promise.all(servers.map(async ({ get }) => (await get(route, parameters)).json));
  const zoekt = (route, body) =>
    Promise.all(
      servers.map(async ({ send }) => (await send(route, { method: "POST", body: JSON.stringify(body) })).json),
    );
  try {
    proxy.seen.length = 0;
    expect((await replies("search", { q: "onlyOnDev branch:dev" }))[1].hits).toHaveLength(1);
    const fetched = proxy.seen
      .filter(({ path }) => path.includes("-blobs/"))
      .flatMap(({ body }) => JSON.parse(body).ids);
    // Its rows, and the packs of its text and definitions.
    expect(new Set(fetched.map((id) => id.split(".")[0])).size).toBe(3);
    for (const [route, parameters] of [
      ["search", { q: "parse confgi" }],
      ["def", { q: "renderPage" }],
      ["grep", { q: "mutex", below: "org1" }],
      ["file", { repo: "acme/api", path: "main.go" }],
      ["tree", { repo: "acme/api", ref: "dev" }],
      ["match", { q: "openSocket($A)" }],
      ["rewrite", { q: "socket", replacement: "plug", mode: "word" }],
    ]) {
      const [expected, actual] = await replies(route, parameters);
      expect(expected.error, route).toBeUndefined();
      expect(actual, route).toEqual(expected);
    }
    const [expected, actual] = await zoekt("/api/search", { Q: "openSocket -file:md" });
    expect(expected.Result.FileCount).toBeGreaterThan(0);
    expect({ ...actual.Result, Duration: 0 }).toEqual({ ...expected.Result, Duration: 0 });
    const lists = await zoekt("/api/list", { Q: "" });
    expect(lists[1].List.Stats).toEqual(lists[0].List.Stats);
    expect((await replies("blame", { repo: "acme/api", path: "main.go" }))[1].error.message).toContain("has no clone");
  } finally {
    await Promise.all(servers.map(({ stop }) => stop()));
  }
});
