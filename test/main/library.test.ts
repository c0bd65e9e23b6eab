// The built package, as another project's dependency and in a process of its own.
import { spawn, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { declareIfOutdated } from "../../scripts/outdated.js";
import { tempTree, writeFiles } from "../support/files.ts";
import { manyLines, outcomeOf } from "../support/product.ts";
import { bareEnv } from "../support/remotes.ts";

declareIfOutdated();

const root = fileURLToPath(new URL("../..", import.meta.url));
const read = (path) => readFileSync(join(root, path), "utf8");
const page = read("docs/library.md");
const examples = Array.from(page.matchAll(/```js\n(.*?)```/gs), ([, code]) => code);
const TREE = { "src/config.js": "// TODO\nexport function parseConfig(path) {}\nconsole.log(parseConfig(1));\n" };
const SILENT = { status: 0, stdout: "", stderr: "" };

/** Runs a module in a tree. It must end by itself. */
function run(code, files = TREE) {
  const project = tempTree({ "main.mjs": code });
  mkdirSync(join(project, "node_modules"));
  symlinkSync(root, join(project, "node_modules/dowse"));
  const env = { ...bareEnv, DOWSE_HOME: tempTree() };
  const child = spawn(process.execPath, [join(project, "main.mjs")], { cwd: tempTree(files), env });
  onTestFinished(() => void child.kill());
  return outcomeOf(child);
}

const PRELUDE = `
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { Dowse, DowseError } from "dowse";
const dowse = await Dowse.open();
const drain = async (files) => { for await (const _ of files); };
const calls = {
  index: (options) => dowse.index(".", options),
  search: (options) => dowse.search("parseConfgi", options),
  files: (options) => dowse.files("config", options),
  def: (options) => dowse.def("parseConfig", options),
  refs: (options) => dowse.refs("parseConfig", options),
  match: (options) => dowse.match("parseConfig($A)", options),
  grep: (options) => drain(dowse.grep("[a-z]{9}", options)),
  outline: (options) => dowse.outline("src/config.js", options),
  read: (options) => dowse.read("src/config.js", options),
  suggest: (options) => dowse.suggest("pars", options),
  symbols: (options) => dowse.symbols("pars", options),
  locateDefinitions: (options) => dowse.locateDefinitions({ text: "parseConfig" }, options),
  locateUses: (options) => dowse.locateUses("parseConfig", options),
  rewrite: (options) => dowse.rewrite({ pattern: "parseConfig($A)", replacement: "load($A)" }, { write: true, ...options }),
  undoRewrite: (options) => dowse.undoRewrite(options),
  addRepository: (options) => dowse.addRepository("src", { name: "acme/api", ...options }),
  syncRepositories: (options) => dowse.syncRepositories(options),
  listRepositories: (options) => dowse.listRepositories(options),
  searchAll: (options) => dowse.search("parseConfig", { all: true, ...options }),
  status: (options) => dowse.status(options),
  check: (options) => dowse.check(options),
  tidy: (options) => dowse.tidy(options),
};
const removals = {
  removeRepository: (options) => dowse.removeRepository("acme/api", options),
  remove: (options) => dowse.remove(".", options),
};
/** Threads, open files of the tree or the home, and watches. */
function held() {
  const threads = process.report.getReport().workers.map(() => "thread");
  if (process.platform !== "linux") return threads;
  return threads.concat(readdirSync("/proc/self/fd").filter((fd) => existsSync("/proc/self/fdinfo/" + fd)).flatMap((fd) => {
    const path = readlinkSync("/proc/self/fd/" + fd);
    if (path.startsWith(dowse.home) || path.startsWith(process.cwd())) return [path];
    return readFileSync("/proc/self/fdinfo/" + fd, "utf8").match(/^inotify wd/gm) ?? [];
  }));
}
`;
/** Enough to be worked on by other threads. */
const LARGE = { ...TREE, ...Object.fromEntries([1, 2, 3, 4].map((n) => [`src/${n}.txt`, manyLines(15_000, `w${n}`)])) };

test.each(examples.map((code, i) => [i + 1, code]))("example %i of the docs runs", async (_, code) => {
  expect(await run(code)).toMatchObject({ status: 0, stdout: expect.stringMatching(/\S/), stderr: "" });
});

test("every call is silent, and an idle Dowse lets the process end", async () => {
  const code = `for (const call of Object.values(calls)) await call();
    writeFileSync("new.js", "function fresh() {}");
    await calls.search();`;
  expect(await run(PRELUDE + code, LARGE)).toEqual(SILENT);
});

test("close() lets go of everything, even of an iterator that was left, and refuses further calls", async () => {
  const code = `for (const call of Object.values(calls)) await call();
    await dowse.grep("[a-z]{6}").next();
    await dowse.grep("path", { all: true }).next();
    assert.notDeepEqual(held(), []);
    await dowse.close();
    assert.deepEqual(held(), []);
    for (const [name, call] of Object.entries({ ...calls, ...removals })) await assert.rejects(call(), { code: "closed" }, name);`;
  expect(await run(PRELUDE + code, LARGE)).toEqual(SILENT);
});

test.each([
  ["as they start", "const pending = Promise.allSettled(Object.values(calls).map((call) => call()));"],
  [
    "as they index",
    `let pending;
    await new Promise((onProgress) => (pending = Promise.allSettled([calls.search({ onProgress }), calls.addRepository()])));`,
  ],
])("close() ends calls %s", async (_, start) => {
  const code = `${start}
    await dowse.close();
    assert.deepEqual(held(), []);
    for (const { reason } of await pending) if (reason) assert.match(reason.message, /is closed|no rewrite/);
    assert.deepEqual(held(), []);`;
  expect(await run(PRELUDE + code, LARGE)).toEqual(SILENT);
});

test("a signal ends any call with its reason, and progress is told", async () => {
  const code = `const reason = new Error("enough");
    for (const [name, call] of Object.entries({ ...calls, ...removals }))
      await assert.rejects(call({ signal: AbortSignal.abort(reason) }), reason, name);
    for (const name of ["index", "search", "addRepository"]) {
      const stop = new AbortController();
      await assert.rejects(calls[name]({ signal: stop.signal, onProgress: () => stop.abort(reason) }), reason, name);
      // What was built before the abort is kept, and would leave the next call nothing to tell.
      for (const n of [1, 2, 3, 4]) writeFileSync("src/" + n + ".txt", name, { flag: "a" });
    }
    const told = [];
    await calls.index({ onProgress: (progress) => told.push(progress) });
    assert.ok(told.length > 0 && told.every(({ files, totalFiles }) => files <= totalFiles));
    assert.equal((await calls.def()).hits[0].path, "src/config.js");`;
  expect(await run(PRELUDE + code, LARGE)).toEqual(SILENT);
});

test("expected failures are of the exported class", async () => {
  const code = `const failures = [
      ["bad-query", dowse.search("a lang:nosuch")],
      ["bad-regex", drain(dowse.grep("("))],
      ["bad-argument", dowse.search("a", { limit: -1 })],
      ["bad-query", dowse.match("f(", { lang: "js" })],
      ["bad-regex", dowse.rewrite({ mode: "regex", pattern: "(", replacement: "" })],
      ["not-found", dowse.def("a", { dir: "absent" })],
      ["not-found", dowse.read("absent")],
      ["not-found", dowse.search("a", { all: true })],
      ["not-found", dowse.undoRewrite()],
    ];
    const errors = await Promise.all(failures.map(([, call]) => call.catch((error) => error)));
    assert.deepEqual(errors.map((error) => error instanceof DowseError && error.code), failures.map(([code]) => code));`;
  expect(await run(PRELUDE + code)).toEqual(SILENT);
});

test("every public call and error code is in the docs", () => {
  const calls = read("dist/types/engine/dowse.d.ts").match(/(?<=^ {4})\w+\(/gm);
  const [errorCode] = /type ErrorCode =.*?";/s.exec(read("dist/types/base/errors.d.ts"));
  const codes = errorCode
    .match(/(?<=[=|]\s+")[a-z-]+(?=")/g)
    .filter((code) => !read("docs/api.md").includes(`\`${code}\``));
  expect([calls.length > 8, codes.includes("closed")]).toEqual([true, true]);
  expect([...calls, ...codes].filter((name) => !page.includes(`\`${name}`))).toEqual([]);
});

test("the examples compile strictly, with no types but the package's and Node's", () => {
  const project = tempTree(Object.fromEntries(examples.map((code, i) => [`example${i}.mts`, code])));
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "nodenext",
    target: "es2022",
    lib: ["es2022"],
  };
  writeFiles(project, {
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "wrong.mts":
      'import { Dowse } from "dowse";\n// @ts-expect-error\n(await Dowse.open()).search("a", { limit: "1" });',
  });
  for (const path of ["package.json", "dist/types"])
    cpSync(join(root, path), join(project, "node_modules/dowse", path), { recursive: true });
  mkdirSync(join(project, "node_modules/@types"));
  symlinkSync(join(root, "node_modules/@types/node"), join(project, "node_modules/@types/node"));
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  expect(spawnSync(process.execPath, [tsc], { cwd: project, encoding: "utf8" })).toMatchObject(SILENT);
});
