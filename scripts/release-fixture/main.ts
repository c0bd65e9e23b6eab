// `npm run release-fixture DIR` has the release that is built in DIR write a small home and cluster, and keeps them for the tests.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { devNull } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { startOpenSearch } from "../opensearch/start.ts";
import { type ClusterWrite, claimRoot, PREFIX, ROOT } from "./layout.ts";

const RULES = `version: 1
public: [acme/notes]
rules:
  - groups: [staff]
    repositories: [acme/api]
`;

/** Loaded into the release, to keep the machine's name out of the fixture. */
const ANONYMOUS = `import os from "node:os"; os.hostname = () => "fixture";`;
/** Loaded while it makes the token, whose secret is then all zeros, and which expires in a century. */
const DUMMY_TOKEN = `import crypto from "node:crypto";
  const [now, { randomBytes }] = [Date.now, crypto];
  crypto.randomBytes = (size) => (size === 32 ? Buffer.alloc(size) : randomBytes(size));
  Date.now = () => now() + 100 * 365 * 86_400_000;`;

const [release = ""] = process.argv.slice(2);
const bin = resolve(release, "dist/dowse.cjs");
if (!release || !existsSync(bin)) {
  console.error("Usage: npm run release-fixture DIR, where DIR is a built checkout of a release");
  process.exit(2);
}

const ENV = {
  PATH: process.env.PATH,
  DOWSE_HOME: join(ROOT, "home"),
  DOWSE_DAEMON: "0",
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
};

async function run(program: string, args: string[], env: object = {}): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd: ROOT, env: { ...ENV, ...env } })).stdout;
}

function dowse(command: string, { preload = ANONYMOUS, env = {} } = {}): Promise<string> {
  const module = `--import=data:text/javascript,${encodeURIComponent(preload)}`;
  return run(process.execPath, [module, bin, ...command.split(" ")], env);
}

const git = (dir: string, command: string): Promise<string> =>
  run("git", ["-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com", ...command.split(" ")]);

function write(path: string, text: string): void {
  mkdirSync(dirname(join(ROOT, path)), { recursive: true });
  writeFileSync(join(ROOT, path), text);
}

async function commit(dir: string, path: string, text: string): Promise<void> {
  write(join(dir, path), text);
  if (!existsSync(join(ROOT, dir, ".git"))) await git(dir, "init -b main --template=");
  await git(dir, "add -A");
  await git(dir, "commit -m change");
}

async function writeHome(): Promise<void> {
  await commit("app", "config.py", "def parse_config(path):\n    return open(path)\n");
  await commit("app", "main.py", "from config import parse_config\n\ndef start():\n    parse_config(old_name)\n");
  await dowse("rewrite --word old_name new_name --dir app --write");
  await dowse("index app");

  await commit("api", "server.go", "package api\n\nfunc ServeRequest() {} // needle\n");
  await git("api", "checkout -b dev");
  await commit("api", "draft.go", "package api\n\nfunc OnlyOnDev() {} // needle\n");
  await git("api", "checkout main");
  await git(".", "clone --bare --template= api api.git");
  write("notes/todo.md", "# A needle in the notes\n");
  await dowse(`repo add file://${ROOT}/api.git --name acme/api --branch dev`);
  await dowse("repo add notes --name acme/notes");

  write("home/access.yaml", RULES);
  await dowse("access show --group staff");
  write("token", (await dowse("token create ci --group staff", { preload: DUMMY_TOKEN })).trim());
}

/** The indexes keep no source of their largest fields, so they cannot be dumped. A proxy records the writes instead. */
async function recordMove(opensearch: string): Promise<ClusterWrite[]> {
  const writes: ClusterWrite[] = [];
  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = "GET", url: path = "/", headers } = request;
    const [contentType, body] = [headers["content-type"], Buffer.concat(await request.toArray()).toString()];
    const content = body ? { body, headers: { "content-type": String(contentType) } } : {};
    const reply = await fetch(opensearch + path, { method, ...content });
    const isRead = ["GET", "HEAD"].includes(method) || /\/_(m?search|mget|count)\b/.test(path);
    if (!isRead && reply.ok) writes.push({ method, path, contentType, body });
    response.writeHead(reply.status, { "content-type": "application/json" }).end(await reply.text());
  }
  // One at a time, so that a replay gives each document the sequence number that later writes expect.
  let queue = Promise.resolve();
  const proxy = createServer((request, response) => {
    queue = queue.then(() => relay(request, response));
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  await dowse("cluster move", { env: { DOWSE_OPENSEARCH_URL: url, DOWSE_OPENSEARCH_PREFIX: PREFIX } });
  return writes;
}

const [removeRoot, opensearch] = [await claimRoot(), await startOpenSearch()];
try {
  await writeHome();
  write("cluster.json", JSON.stringify(await recordMove(opensearch.url), null, 2));
  const { version } = JSON.parse(readFileSync(join(release, "package.json"), "utf8"));
  const archive = resolve(`test/releases/${version}.tar.gz`);
  // Left out is what belongs to a running process, or to the address that the cluster had.
  const flags = ["--owner=0", "--group=0", "--numeric-owner", "--sort=name", "--exclude=run", "--exclude=workshops"];
  await run("tar", [...flags, "-czf", archive, "home", "app", "notes", "api.git", "token", "cluster.json"]);
  console.log(archive);
} finally {
  removeRoot();
  await opensearch.kill();
}
