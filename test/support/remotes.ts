import { execFileSync, spawn } from "node:child_process";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { devNull } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { git, tempTree, writeFiles } from "./files.ts";

/** An environment with no settings, helpers, proxies or tokens of whoever runs the tests. */
export const bareEnv = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

/** `bareEnv` with a git that runs under these variables, whatever its caller set. */
export function envWithGit(variables) {
  const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const dir = tempTree({ git: `#!/bin/sh\n${variables} exec ${real} "$@"\n` });
  chmodSync(join(dir, "git"), 0o755);
  return { ...bareEnv, PATH: `${dir}:${bareEnv.PATH}` };
}

/** An empty bare repository at `root/name.git`, and a work tree that pushes to it. */
export function makeRemote({ root = tempTree(), name = "acme/api", branch = "main", objectFormat = "sha1" } = {}) {
  const [url, work] = [join(root, `${name}.git`), tempTree()];
  const settings = ["-q", "-b", branch, `--object-format=${objectFormat}`];
  git(root, "init", "--bare", ...settings, url);
  git(work, "init", ...settings);
  return {
    root,
    url,
    work,
    git: (...args) => git(work, ...args).trim(),
    /** Makes the remote's branches and tags equal the work tree's. */
    push: () => void git(work, "push", "-q", "--mirror", url),
    /** Commits these files and any other change, pushes, and returns the commit. */
    commit(files = {}, ...flags) {
      writeFiles(work, files);
      git(work, "add", "-A");
      git(work, "commit", "-q", "--allow-empty", "-m", "change", ...flags);
      this.push();
      return this.git("rev-parse", "HEAD");
    },
    setDefault: (name) => git(url, "symbolic-ref", "HEAD", `refs/heads/${name}`),
  };
}

/** A loopback server that ends with the test, and the requests it has had. */
export async function serve(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, authorization: request.headers.authorization });
    handle(request, response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

export const passwordOf = ({ headers }) =>
  atob(/^Basic (.*)/.exec(headers.authorization)?.[1] ?? "").replace(/^.*?:/, "");

/** Serves the bare repositories below `root` through `git http-backend`, to those who know the password if there is one. */
export function gitHandler(root, password) {
  return (request, response) => {
    if (password && passwordOf(request) !== password) {
      return response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    }
    const { pathname, search } = new URL(request.url, "http://127.0.0.1");
    const env = {
      ...bareEnv,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers["git-protocol"],
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    request.pipe(backend.stdin.on("error", () => {}));
    backend.stdout.toArray().then((chunks) => {
      const output = Buffer.concat(chunks);
      const end = output.indexOf("\r\n\r\n");
      const lines = output.toString("latin1", 0, end).split("\r\n");
      const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
      response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
    });
  };
}

/** An environment whose git has the credential helper `store`, and that helper's file. */
export function withStoredCredentials(lines) {
  const file = join(tempTree({ stored: lines }), "stored");
  git(join(file, ".."), "config", "-f", "config", "credential.helper", `store --file=${file}`);
  return { file, env: { ...bareEnv, GIT_CONFIG_GLOBAL: join(file, "../config") } };
}
