import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { agentServer } from "../../../src/front/mcp/agent-server.ts";
import { LocalCodebase } from "../../../src/front/mcp/local-codebase.ts";
import { git, tempTree, writeFiles } from "../../support/files.ts";
import { bin, commandLine, openDowse } from "../../support/product.ts";
import { allAnswers, connect, project, startAgent } from "./agent.ts";

const two = { "api/a.py": "def shared_name(): pass\n", "web/b.js": "shared_name();\n" };

test("several directories are searched as one, under their names", async () => {
  const cwd = tempTree(two);
  const { ask } = await startAgent(["web", "api"], { cwd });
  expect(await ask("references", { name: "shared_name" })).toMatch(/^api\/a.py\n1: .*\nweb\/b.js\n1: /);
  expect(await ask("grep", { pattern: "shared", path: "web" })).toMatch(/^web\/b.js\n.*\n\[1 line/);
  expect(await ask("read", { path: "web/b.js" })).toContain("1: shared_name();");
  expect(await ask("outline", { path: join(cwd, "api/a.py") })).toContain("1 function shared_name");
  expect(await ask("match", { pattern: "shared_name()" })).toMatch(/^web\/b.js\n/);
  const diff = await ask("rewrite_diff", { pattern: "shared_name", replacement: "other", mode: "word" });
  expect(diff).toMatch(/\[in api\].*\+def other.*\[in web\].*\+other\(\)/s);
});

test("--all searches the named repositories", async () => {
  const cwd = tempTree(two);
  const { home, run } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  const { ask } = await startAgent(["--all"], { env: { DOWSE_HOME: home } });
  expect(await ask("search", { query: "shared" })).toMatch(/^error: there are no named repositories/);
  run(cwd, "repo", "add", "./api", "--name", "acme/api");
  expect(await ask("grep", { pattern: "shared" })).toMatch(/^acme\/api\/a.py\n/);
  expect(await ask("definitions", { name: "sharedName" })).toMatch(/^acme\/api\/a.py\n/);
  expect(await ask("read", { path: "acme/api/a.py" })).toContain("1: def shared_name");
});

test.each(["legacy", "auto"])("the client's roots are searched, or else the current directory: %s", async (mode) => {
  const dir = tempTree(two);
  let roots = ["api"];
  const { client, ask } = await startAgent([], {
    cwd: join(dir, "web"),
    options: { capabilities: { roots: { listChanged: true } }, versionNegotiation: { mode } },
    prepare: (agent) =>
      agent.setRequestHandler("roots/list", () => ({
        roots: roots.map((name) => ({ uri: pathToFileURL(join(dir, name)).href })),
      })),
  });
  expect(client.getProtocolEra()).toBe(mode === "auto" ? "modern" : mode);
  for (const [names, files] of [
    [["api"], "a.py\n[1 file]"],
    [["api", "web"], "api/a.py\nweb/b.js\n[2 files]"],
    [["gone", "api"], "a.py\n[1 file]"],
    [["gone"], expect.stringMatching(/^error: cannot open/)],
    [[], "b.js\n[1 file]"],
  ]) {
    roots = names;
    if (mode === "legacy") await client.sendRootsListChanged();
    expect(await ask("files", {})).toEqual(files);
  }
});

test("it refuses to start on what it cannot search", () => {
  const { run } = commandLine();
  for (const [args, reason] of [
    [["absent"], /cannot open the directory/],
    [[".", "--all"], /exclude each other/],
    [["--server", "x"], /URL/],
  ])
    expect(run(tempTree(), "mcp", ...args)).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(reason) });
});

test("while the first index is being built grep scans, and the others say how far it has come", async () => {
  const dir = tempTree({ ...project, "ignored.go": "package secret\n" });
  git(dir, "init");
  writeFiles(dir, {
    ".gitignore": Buffer.from("!.git\n# \xfc\nignored.go", "latin1"),
    ".git/a.go": "package secret\n",
  });
  const dowse = await openDowse();
  const prepare = dowse.prepare.bind(dowse);
  let finish = () => {};
  dowse.prepare = async (options) => {
    options.onProgress({ files: 1, totalFiles: 2, bytes: 40, totalBytes: 100 });
    await new Promise((resolve) => (finish = resolve));
    await prepare(options);
  };
  const codebase = new LocalCodebase(dowse, [dir]);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await agentServer(() => codebase).connect(far);
  const { ask, askOnce } = await connect(near);
  expect(await askOnce("search", { query: "ParseConfig" })).toMatch(
    /still being built \(40% of 2 files\); grep works now/,
  );
  const answers = await allAnswers(ask, "grep", { pattern: "^package", globs: ["*.go"], limit: 1 });
  expect(answers.map((answer) => answer.split("\n[")[0])).toEqual([
    "config/parse.go\n1: package config",
    "main.go\n1: package main",
  ]);
  expect(await ask("grep", { pattern: "package", path: "ignored.go" })).toMatch(/read from disk.*\[no matches\]$/s);
  finish();
  expect(await ask("search", { query: "ParseConfig" })).toMatch(/^config\/parse.go\n/);
  const [, cursor] = /cursor (\S+)\]$/.exec(answers[0]);
  expect(await ask("grep", { pattern: "^package", globs: ["*.go"], cursor })).toBe(
    "main.go\n1: package main\n[1 line in 1 file]",
  );
});

test("a cancelled call gets no answer and stops no other, only the protocol is written, and it ends with its input", async () => {
  const cwd = tempTree({ ...project, "slow.txt": `${"é😀 abc".repeat(20)}\n`.repeat(20_000) });
  const child = spawn(process.execPath, [bin, "mcp"], { cwd, env: { DOWSE_HOME: tempTree() } });
  const send = (...messages) =>
    child.stdin.write(messages.map((one) => `${JSON.stringify({ jsonrpc: "2.0", ...one })}\n`).join(""));
  const call = (id, name, input) => ({ id, method: "tools/call", params: { name, arguments: input } });
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const closed = once(child, "close");
  const ids = [];
  send({ id: 1, method: "initialize", params });
  for await (const line of createInterface({ input: child.stdout })) {
    const { id, result } = JSON.parse(line);
    expect(result).toBeDefined();
    ids.push(id);
    if (id === 1) {
      send({ method: "notifications/initialized" }, call(2, "grep", { pattern: String.raw`(\b\w+\b\W+){30}\d` }));
      send({ method: "notifications/cancelled", params: { requestId: 2 } }, call(3, "files", {}));
    }
    if (id === 3) child.stdin.end();
  }
  expect(ids).toEqual([1, 3]);
  expect(await closed).toEqual([0, null]);
});

test("a question that sets off long parsing says how far that has come, and so do those behind it", async () => {
  let finish = () => {};
  const parsed = new Promise((resolve) => (finish = resolve));
  const engine = {
    async ask(_name, { q, onProgress }) {
      if (q === "first") onProgress({ phase: "definitions", files: 1, totalFiles: 4, bytes: 25, totalBytes: 100 });
      await parsed;
      return "found";
    },
  };
  const { ask } = new LocalCodebase(engine, []);
  const report = "the index of definitions is still being built (25% of 4 files)";
  await Promise.all(["first", "second"].map((q) => expect(ask("def", { q })).rejects.toThrow(report)));
  finish();
  expect(await ask("def", { q: "third" })).toBe("found");
});

test("--all takes a path as it prints it, unless the repository itself has that path", () => {
  const cwd = tempTree({ "api/a.py": "needle\n", "api/b.py": "needle\n", "api/acme/api/b.py": "needle\n" });
  const { run } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  run(cwd, "repo", "add", "./api", "--name", "acme/api");
  for (const [typed, found] of [
    ["acme/api/a.py", "acme/api/a.py\n"],
    ["acme/api/b.py", "acme/api/acme/api/b.py\n"],
  ]) {
    expect(run(cwd, "files", "--all", `path:${typed}`).stdout).toBe(found);
    expect(run(cwd, "grep", "--all", "-l", "-g", typed, "needle").stdout).toBe(found);
  }
});

test("a retry that lacks the roots is asked for them again", async () => {
  const child = spawn(process.execPath, [bin, "mcp"], { cwd: tempTree(project), env: { DOWSE_HOME: tempTree() } });
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { roots: {} },
  };
  const params = { name: "files", arguments: {}, inputResponses: {}, _meta };
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`);
  const [line] = await once(createInterface({ input: child.stdout }), "line");
  child.stdin.end();
  expect(JSON.parse(line).result).toMatchObject({ inputRequests: { roots: { method: "roots/list" } } });
  await once(child, "close");
});
