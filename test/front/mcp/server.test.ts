import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, test } from "vitest";
import { git, tempTree } from "../../support/files.ts";
import { commandLine } from "../../support/product.ts";
import { TOKEN } from "../../support/server.ts";
import { serving } from "../http/support.ts";
import { connect, project, startAgent } from "./agent.ts";

function overHttp({ url }, token, mode = "legacy") {
  const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : {} };
  return connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }), {
    versionNegotiation: { mode },
  });
}

const questionsOn = (lead, name) => [
  ["search", { query: name }],
  ["grep", { pattern: name }],
  ["definitions", { name }],
  ["references", { name }],
  ["match", { pattern: `${name}($A)` }],
  ["rewrite_diff", { pattern: name, replacement: "other", mode: "word" }],
  ["outline", { path: `${lead}/config/parse.go` }],
  ["read", { path: `${lead}/config/parse.go` }],
];

test("every tool answers alike over HTTP, in both eras, and through --server, and only from indexed files", async () => {
  const files = Object.entries({ ...project, ".gitignore": ".env\n", ".env": "hunter2\n" });
  const outer = tempTree({
    ...Object.fromEntries(files.map(([path, text]) => [`app/${path}`, text])),
    "outside.txt": "hunter2\n",
  });
  git(join(outer, "app"), "init");
  const server = await serving([join(outer, "app")]);
  const remote = await startAgent(["--server", server.url], { env: { DOWSE_TOKEN: TOKEN } });
  const agents = [await overHttp(server, TOKEN), await overHttp(server, TOKEN, "auto"), remote];
  for (const question of questionsOn("app", "loadConfigFile")) {
    const [first, ...others] = await Promise.all(agents.map(({ ask }) => ask(...question)));
    expect(first, question[0]).toMatch(/^(?!error).*loadConfigFile/s);
    expect(others).toEqual([first, first]);
  }
  for (const { ask } of agents) {
    expect(await ask("files", {})).toBe("app/config/parse.go\napp/main.go\n[2 files]");
    expect(await ask("grep", { pattern: "a(" })).toMatch(/^error: .*unclosed group/s);
    expect(await ask("grep", { pattern: "hunter.", globs: ["*"] })).toBe("[no matches]");
    for (const path of ["../outside.txt", "app/../outside.txt", join(outer, "outside.txt"), "app/.env", ".git/config"])
      expect(await ask("read", { path })).toMatch(/^error: .* is not an indexed/);
  }

  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
  const usual = {
    authorization: `Bearer ${TOKEN}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const statusWith = async (headers, sent = body) =>
    (await server.send("/mcp", { method: "POST", body: sent, headers: { ...usual, ...headers } })).status;
  expect(await statusWith({})).toBe(200);
  expect(await statusWith({ authorization: "Bearer wrong" })).toBe(401);
  expect(await statusWith({ origin: "https://foreign.example" })).toBe(403);
  expect(await statusWith({ host: "foreign.example" })).toBe(403);
  expect(await statusWith({}, body + " ".repeat(300_000))).toBe(413);
  expect(await statusWith({ "mcp-protocol-version": "1999-01-01" })).toBe(400);
  expect(await statusWith({}, "{")).toBe(400);
  expect(await statusWith({}, JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" }))).toBe(202);
  for (const method of ["GET", "DELETE"]) {
    expect((await server.send("/mcp", { method, headers: usual })).status).toBe(405);
    const foreign = { ...usual, origin: "https://foreign.example" };
    expect((await server.send("/mcp", { method, headers: foreign })).status).toBe(403);
  }
  for (const { client } of agents)
    await expect(client.callTool({ name: "absent", arguments: {} })).rejects.toMatchObject({ code: -32602 });
  const stranger = await startAgent(["--server", server.url]);
  expect(await stranger.ask("files", {})).toMatch(/^error: .*DOWSE_TOKEN/);
});

test("access rules and masking hold for every tool", async () => {
  const address = "zebulon@hushhush.example";
  const cwd = tempTree({
    "open/config/parse.go": `package config\n\nfunc Notify(a string) { Notify("${address}") }\n`,
    "closed/config/parse.go": "package config\n\nfunc CovertSalary(a int) { CovertSalary(1); Notify(2) }\n",
  });
  const { home, run } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  for (const name of ["open", "closed"]) run(cwd, "repo", "add", `./${name}`, "--name", `acme/${name}`);
  writeFileSync(join(home, "access.yaml"), "version: 1\npublic: acme/open\n");
  const { ask } = await overHttp(await serving(["--no-auth"], { home, env: { DOWSE_TOKEN: "" } }));
  for (const question of questionsOn("acme/open", "Notify"))
    expect(await ask(...question), question[0]).toMatch(/^(?!error)(?!.*(hushhush|closed|Covert)).*Notify/s);
  for (const name of ["CovertSalry", "getCovertSalaryNow"]) {
    for (const question of questionsOn("acme/closed", name))
      expect(await ask(...question), question[0]).not.toMatch(/\bCovertSalary\b|package/);
  }
});

test("a path is taken as answers show it, with one directory or several, here or on a server", async () => {
  const outer = tempTree({
    "app/src/a.go": "package a\n\nfunc Needle() {}\n",
    "app/src/b.go": "package a\n\nfunc Needle() {}\n",
    "lib/src/a.go": "package a\n\nfunc Needle() {}\n",
  });
  const [app, lib] = [join(outer, "app"), join(outer, "lib")];
  const agents = await Promise.all([
    startAgent([app, lib]),
    ...[[app], [app, lib]].map(async (dirs) => overHttp(await serving(dirs), TOKEN)),
  ]);
  for (const { ask } of agents) {
    const found = async (...question) => (await ask(...question)).match(/^\w+\/src\/\w\.go$/gm);
    for (const query of ["path:app/src/a.go", 'path:"app/src/a.go"', "path:app/**/a.*", "app/src/a.go"])
      expect(await found("files", { query }), query).toEqual(["app/src/a.go"]);
    expect(await found("search", { query: "Needle path:app/ -path:app/src/a.go" })).toEqual(["app/src/b.go"]);
    expect(await found("match", { pattern: "func Needle() {}", where: "path:app/src/b.go" })).toEqual(["app/src/b.go"]);
    for (const globs of [["app/src/b.go"], ["app/**", "!app/src/a.go"]])
      expect(await found("grep", { pattern: "Needle", globs })).toEqual(["app/src/b.go"]);
    const rewrite = { pattern: "Needle", replacement: "Pin", mode: "word", where: "path:app/src/a.go" };
    expect(await ask("rewrite_diff", rewrite)).toMatch(/1 edit in 1 file/);
  }
});

test("advice names arguments, and never the command's flags", async () => {
  const dir = tempTree({ ...project, "pasted.c": "int f() { return -ENOMEM; }\n" });
  for (const { ask } of [await startAgent([dir]), await overHttp(await serving([dir]), TOKEN)]) {
    for (const [tool, input, advice] of [
      ["grep", { pattern: "a(" }, /set fixedStrings/],
      ["grep", { pattern: "a\\nb" }, /one of the lines/],
      ["grep", { pattern: "(?-u:\\pL)" }, /drop \(\?-u\)$/],
      ["search", { query: "/a(/" }, /double quotes/],
      ["search", { query: "/a\\nb/" }, /one of the lines/],
      ["search", { query: "-a" }, /type "-a"/],
      ["search", { query: "return -ENOMEM;" }, /type "return -ENOMEM;"/],
      ["search", { query: "a type:repo" }, /leave it out/],
      ["search", { query: "a org:acme" }, /this is a directory/],
      ["match", { pattern: "f($A)", where: "stray" }, /where takes filters/],
      ["match", { pattern: "f($A)", where: "is:fork" }, /this is a directory/],
      ["match", { pattern: "} ) if {" }, /in lang/],
      ["rewrite_diff", { pattern: "a(", replacement: "b", mode: "regex" }, /set mode to word/],
      ["rewrite_diff", { pattern: "a.b", replacement: "c", mode: "rename" }, /set mode to word or regex/],
      ["rewrite_diff", { pattern: "ParseConfig", replacement: "((", mode: "word" }, /new syntax error/],
    ]) {
      const answer = await ask(tool, input);
      expect(answer).toMatch(advice);
      expect(answer).not.toMatch(/(^|\s)(--[a-z]|-[FU]\b)|`dowse |'"/);
    }
  }
});
