import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Dowse } from "../../../src/main/library.ts";
import { schemas } from "../../../src/ops/schemas.ts";
import { operations } from "../../../src/ops/table.ts";
import { tempTree } from "../../support/files.ts";
import { makeRemote } from "../../support/remotes.ts";
import { as, commandIn, serving } from "./support.ts";

const ADDRESS = "zebulon.quixote@hushhush.example";
const LFS_POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 9\n`;
const RULES = "version: 1\nrules:\n  - groups: [dev]\n    repositories: [acme/open]\npublic: acme/open\n";

function openRemote() {
  const remote = makeRemote({ name: "acme/open" });
  remote.commit({
    "lib/config.ts": `// by ${ADDRESS} in haste\nexport function parseConfig() {\n  notify("${ADDRESS}");\n}\n`,
    "long.txt": `needle ${"a ".repeat(187)}${ADDRESS} ${"b ".repeat(300)}\n`,
    "shared.txt": "the same everywhere\n",
  });
  remote.git("switch", "-qc", "next");
  remote.commit({ "lib/config.ts": "export function parseLater() {}\n", "later/a.txt": "a\n" });
  remote.git("switch", "-q", "main");
  return remote;
}

function closedRemote() {
  const remote = makeRemote({ name: "vault/closed" });
  remote.commit({
    "covert/payroll.py": "def parseConfigs():\n    notify(covertSalary)\n\ndef covertSalary(): pass\n",
    "lib/config.ts": "export function parseConfig() {}\n",
    "covert.bin": LFS_POINTER,
    "shared.txt": "the same everywhere\n",
  });
  remote.git("switch", "-qc", "covert-branch");
  remote.commit({ "covert/more.py": "parseLater\n" });
  return remote;
}

async function homeWith(remotes) {
  const dowse = await Dowse.open({ home: tempTree() });
  for (const [name, { url }] of Object.entries(remotes))
    await dowse.addRepository(`file://${url}`, { name, branches: ["*"] });
  await dowse.close();
  writeFileSync(join(dowse.home, "access.yaml"), RULES);
  return dowse.home;
}

const each = (name, values, rest = {}) => values.map((value) => ({ ...rest, [name]: value }));
const NAMES = each("q", ["parseConfig", "parseConfigs", "covertSalary", "covertSalry", "notify"]);
const FILTERS = ["repo:closed", "repo:clsoed", "org:vault", "org:valt", "lang:python", "path:covert", "path:payrol"];
const FILES = ["acme/open", "vault/closed", "absent/name"].flatMap((repo) => [
  ...each("path", ["lib/config.ts", "covert/payroll.py", "lib", "", "../../vault/closed/shared.txt"], { repo }),
  ...each("ref", ["next", "covert-branch"], { repo, path: "lib/config.ts" }),
  ...each("branch", ["next", "covert-branch"], { path: `${repo}/lib/config.ts` }),
]);

const scoped = (q) => [
  ...each("where", ["repo:clsoed", "-repo:open", "path:payrol", "branch:covert"], { q }),
  ...each("branch", ["*", "covert-branch"], { q, where: "-lang:go" }),
];

/** What each route of the OpenAPI document is asked. */
const REQUESTS = {
  search: [
    ...NAMES,
    ...each("q", [...FILTERS, "same", "/./", "type:repo", "e type:repo", "branch:covert", "parseLater branch:*"]),
    ...each("q", ["sym:covert", "parse -notify", "filename:payroll.py", "notify in:code", "vault", "is:fork"]),
    { q: "parse", explain: true, limit: 1, sort: "size" },
    ...scoped("parse branch:*"),
  ],
  files: each("q", ["", "payroll", "payrol", "config", "closed", "branch:*", ...FILTERS]),
  def: [
    ...NAMES,
    ...each("where", FILTERS, { q: "parseLater" }),
    { q: "parseLater", branch: "*" },
    { q: "parseLater", branch: "covert-branch" },
  ],
  refs: [...NAMES, ...scoped("parseLater"), { q: "parseLater", branch: "*" }],
  match: [...each("q", ["notify($A)", "def $A(): pass"]), ...each("where", FILTERS, { q: "notify($A)" })],
  rewrite: [
    ...each("where", ["", ...FILTERS], { q: "notify($A)", replacement: "tell($A)" }),
    ...each("q", ["covertSalary", "haste"], { replacement: "other", mode: "word" }),
    { q: "(\\w+)@(\\w+)", replacement: "$1 $2", mode: "regex" },
  ],
  suggest: [
    ...each("q", "pars cov covrt pay vau repo: org: lang: path: path:cov filename: branch: sym:cov".split(" ")),
    ...scoped("path:"),
  ],
  grep: [
    ...each("q", [".", "covert"], { hidden: true }),
    ...each("below", ["vault", "vault/closed", "vault/closed/covert.bin", "acme"], { q: "." }),
    ...each("branch", ["*", "covert-branch"], { q: "parse" }),
    ...scoped("."),
  ],
  ...Object.fromEntries(["file", "lines", "raw", "tree", "blame", "origins", "outline"].map((route) => [route, FILES])),
  repos: [{}],
  examples: [{}],
  me: [{}],
};

/** Every answer of every route. Those of status 200 must be as the document says. */
async function allAnswers(server, caller) {
  const routes = Object.keys((await server.json("openapi.json", {}, caller)).paths).map((path) => path.slice(1));
  expect(routes.toSorted()).toEqual(Object.keys(REQUESTS).sort());
  const answers = [];
  for (const route of routes) {
    for (const request of REQUESTS[route]) {
      const { status, text, json } = await server.get(route, request, caller);
      if (status === 200)
        (operations[route] && route !== "raw" ? operations[route].answer(schemas) : undefined)?.parse(json);
      expect(status).toBeLessThan(500);
      answers.push({ route, request, status, text: text.replace(/"syncedAt":"[^"]*"/g, "") });
    }
  }
  return answers;
}

test("to one who may read one of two repositories, every route answers as if the other did not exist", async () => {
  const open = openRemote();
  const homes = [
    await homeWith({ "acme/open": open, "vault/closed": closedRemote() }),
    await homeWith({ "acme/open": open }),
  ];
  const [both, one] = await Promise.all(homes.map((home) => serving(["--sync-every", "0"], { home })));
  const [reader, control] = homes.map((home) =>
    as(commandIn(home)(home, "token", "create", "reader", "--group", "dev").stdout.trim()),
  );
  // An administrator asks first, so that whatever is kept from one query for the next is of both repositories.
  expect((await allAnswers(both)).filter(({ text }) => text.includes("covertSalary")).length).toBeGreaterThan(10);
  expect(await allAnswers(both, reader)).toEqual(await allAnswers(one, control));
  expect((await both.send("/metrics", reader)).status).toBe(403);
  expect((await both.send("/metrics")).text).not.toMatch(/vault|acme/);
  for (const route of [...Object.keys(REQUESTS), "openapi.json"])
    expect((await both.get(route, {}, as())).status).toBe(401);

  const at = { repo: "acme/open", path: "lib/config.ts" };
  const next = await both.json("file", { ...at, ref: "next" }, reader);
  expect(next).toMatchObject({
    lines: ["export function parseLater() {}"],
    refs: [{ name: "main" }, { name: "next" }],
  });
  expect(await both.json("file", { ...at, ref: next.ref.commit }, reader)).toEqual(next);
  expect((await both.json("blame", { ...at, ref: "next" }, reader)).ranges).toMatchObject([
    { from: 1, to: 1, commit: { id: next.lastCommit.id } },
  ]);
  const namesAt = async (ref) =>
    (await both.json("tree", { repo: at.repo, ref }, reader)).entries.map(({ name }) => name);
  expect(await namesAt("main")).toEqual(["lib", "long.txt", "shared.txt"]);
  expect(await namesAt("next")).toEqual(["later", "lib", "long.txt", "shared.txt"]);
});

test("without sign-in only what is public is served, and no address", async () => {
  const home = await homeWith({ "acme/open": openRemote(), "vault/closed": closedRemote() });
  const server = await serving(["--no-auth", "--sync-every", "0"], { home, env: { DOWSE_TOKEN: undefined } });
  const json = (route, request) => server.json(route, request, as());
  const texts = (await allAnswers(server, as())).map(({ text }) => text).join("\n");
  expect(texts).toContain("by ******@****.*** in haste");
  expect(texts.match(/zebulon|quixote|hushhush|test@example|@x+\.xx|def covertSalary|def parseConfigs/g)).toBeNull();

  const [{ snippets }] = (await json("search", { q: "haste" })).hits;
  expect(snippets[0].text.slice(...snippets[0].highlights[0])).toBe("haste");
  const probes = [
    ["search", "needle"],
    ["search", "zebulan"],
    ["search", "hushhash"],
    ["suggest", "zeb"],
    ["suggest", "content:hush"],
    ["def", "quixoet"],
    ["refs", "quixoet"],
  ];
  for (const [route, q] of probes)
    expect(JSON.stringify(await json(route, { q }))).not.toMatch(/zebulon|quixote|hushhush/);
  expect((await json("grep", { q: "quixote@h" })).files).toEqual([]);
  for (const q of [`"${ADDRESS}"`, "/quixote@h/"]) expect((await json("search", { q })).hits).toEqual([]);
  expect((await server.get("search", { q: "quixote" }, as())).status).toBe(200);
  expect((await json("search", { q: "parseConfgi" })).corrections).toMatchObject([{ word: "parseConfig" }]);
});
