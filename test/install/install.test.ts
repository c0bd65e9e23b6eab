import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { git, writeFiles } from "../support/files.ts";
import { readyUrlOf, TOKEN } from "../support/server.ts";
import { stranger } from "./stranger.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));
const { devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const MAX_INSTALLED_BYTES = 150e6;

const FILES = {
  "tree/config.go": "package config\n\nfunc parseConfig() {}\n",
  "app/package.json": '{ "private": true, "type": "module" }',
  "app/main.ts": `import { Dowse, type Page } from "dowse";
    const dowse = await Dowse.open();
    const page: Page = await dowse.search("parse_config", { dir: "../tree" });
    console.log(page.hits[0].path);
    // @ts-expect-error
    page.hits[0].absent;
    await dowse.close();`,
};

async function expectCommand({ run, start }, dowse) {
  const found = "tree/config.go:3:6:func parseConfig() {}\n";
  try {
    expect(await run(`${dowse} search parseConfgi --dir tree`)).toBe(found);
    expect(await run(`${dowse} def parseConfig --dir tree`)).toBe(found);
  } finally {
    expect(await run(`${dowse} stop 2>&1`)).toBe("Stopped the daemon\n");
  }
  const server = start(`exec ${dowse} serve tree --port 0`, { DOWSE_TOKEN: TOKEN });
  const url = await readyUrlOf(server);
  const get = (path) => fetch(`${url}/${path}`, { headers: { authorization: `Bearer ${TOKEN}` } });
  expect((await (await get("api/v1/search?q=parse+config")).json()).hits).toMatchObject([{ path: "config.go" }]);
  const [, script] = /<script type="module" src="([^"]+)"/.exec(await (await get("")).text());
  expect((await get(script)).headers.get("content-type")).toMatch(/javascript/);
  server.kill();
  expect(await once(server, "close")).toEqual([0, null]);
}

async function expectLibrary({ run }, source) {
  await run(`cd app && npm install ${source} 'typescript@${devDependencies.typescript}'`);
  expect(await run("cd app && node_modules/.bin/tsc --strict --module nodenext main.ts && node main.js")).toBe(
    "config.go\n",
  );
}

test("the tarball installs, within its size and with no install script", async () => {
  const user = stranger((home) => {
    writeFiles(home, FILES);
    execFileSync("npm", ["pack", "--pack-destination", home], { cwd: root, stdio: "ignore" });
  });
  await user.run("npm install -g dowse-*.tgz");
  await expectCommand(user, "dowse");
  await expectLibrary(user, "../dowse-*.tgz");

  const installed = join(user.home, "lib/node_modules/dowse");
  const files = readdirSync(installed, { recursive: true });
  expect(files.reduce((sum, path) => sum + lstatSync(join(installed, path)).size, 0)).toBeLessThan(MAX_INSTALLED_BYTES);
  const { packages } = JSON.parse(readFileSync(join(user.home, "app/package-lock.json"), "utf8"));
  expect(Object.keys(packages).filter((name) => packages[name].hasInstallScript)).toEqual([]);
  const builds = files.filter((path) => path.endsWith(".node")).join();
  for (const system of ["linux", "darwin", "win32"])
    for (const processor of ["x64", "arm64"]) expect(builds).toContain(`${system}-${processor}`);
});

test("a git URL installs", async () => {
  const user = stranger((home) => {
    writeFiles(home, FILES);
    const source = join(home, "source");
    cpSync(root, source, { recursive: true, filter: (path) => !/^(\.git|node_modules|dist)$/.test(basename(path)) });
    git(source, "init", "-q");
    git(source, "add", "-A");
    git(source, "commit", "-qm", "All of it");
  });
  await expectLibrary(user, `git+file://${user.home}/source`);
  await expectCommand(user, "app/node_modules/.bin/dowse");
});
