// What is done with each kind of input. A subject returns, throws a `DowseError`, or has found a fault.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Duplex } from "node:stream";
import { parsedRules } from "../../src/auth/rules/load.ts";
import { addEntry, readList, removeEntry } from "../../src/corpus/repositories/list.ts";
import { FileDocuments } from "../../src/corpus/user-files/documents.ts";
import { dispatch, engineCommands } from "../../src/front/cli/dispatch.ts";
import { serveConnection } from "../../src/front/daemon/daemon.ts";
import { headerOf } from "../../src/front/daemon/protocol.ts";
import { Dowse, DowseError } from "../../src/main/library.ts";
import { EveryMatch } from "../../src/ops/search/every-match.ts";
import { planQuery } from "../../src/ops/search/planner.ts";
import { parseZoektQuery } from "../../src/query/zoekt/parser.ts";
import { compileGlob, parseIgnoreFile } from "../../src/sources/glob.ts";
import { defaultName, parseSource } from "../../src/sources/hosts/source.ts";
import { pathToBytes } from "../../src/text/paths.ts";
import { testIo } from "../support/io.ts";
import { damaged } from "./mutations.ts";
import { tree } from "./samples.ts";

const [scratch] = process.argv.slice(2);

/** Makes a directory of the scratch one hold just these files. */
function fill(name, files) {
  const dir = join(scratch, name);
  rmSync(dir, { recursive: true, force: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    if (content !== undefined)
      writeFileSync(join(dir, path), typeof content === "string" ? pathToBytes(content) : content);
  }
  return dir;
}

const saved = (name, text) => join(fill("saved", { [name]: text }), name);
const documentsWith = (name, text) => new FileDocuments(dirname(saved(name, text)));

function filesIn(dir) {
  const paths = readdirSync(dir, { recursive: true }).filter(
    (path) => !/lock$/.test(path) && statSync(join(dir, path)).isFile(),
  );
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(dir, path))]));
}

async function withEngine(home, use) {
  const engine = await Dowse.open({ home, watch: false });
  return use(engine).finally(() => engine.close());
}

/** Makes each call, even if one before it refuses. */
async function each(...calls) {
  const errors = [];
  for (const call of calls) await (async () => call())().catch((error) => errors.push(error));
  if (errors.length > 0) throw errors.find((error) => !(error instanceof DowseError)) ?? errors[0];
}

async function collected(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

const [dir, unindexed] = [fill("tree", tree), fill("unindexed", tree)];
const dowse = await Dowse.open({ home: join(scratch, "home"), watch: false });
await dowse.index(dir);

async function command(args, env) {
  const io = testIo({ cwd: dir, env });
  if ((await dispatch(engineCommands, args, io, dowse)) !== 2) return;
  assert.doesNotMatch(io.errors(), /DOWSE_DEBUG=1 shows where/);
  throw new DowseError("bad-argument", io.errors() || "no messages were wanted");
}

const answersOf = async (engine) => [
  await collected(engine.grep("\\w", { dir })),
  (await engine.search("parseConfgi OR log", { dir })).hits,
  (await engine.def("parseConfig", { dir })).hits,
];
const whole = { index: filesIn(dowse.home), answers: await answersOf(dowse) };

const rewritten = await withEngine(join(scratch, "rewriter"), async (engine) => {
  const dir = fill("rewritten", tree);
  const before = filesIn(dir);
  await engine.rewrite({ mode: "word", pattern: "log", replacement: "print" }, { dir, write: true });
  return { before, after: filesIn(dir), journals: filesIn(join(engine.home, "journals")) };
});

const named = await withEngine(join(scratch, "named"), async (engine) => {
  await engine.addRepository(dir, { name: "acme/app" });
  const files = filesIn(engine.home);
  return { files, id: JSON.parse(files["repositories/catalog.json"]).repositories[0].id };
});

export const subjects = {
  query: (text) =>
    each(
      () => dowse.search(text, { dir, facets: true }),
      () => dowse.files(text, { dir }),
      () => dowse.suggest(text, { dir }),
      () => dowse.def(text, { dir }),
      () => dowse.refs(text, { dir }),
    ),
  "Zoekt query": (text) =>
    dowse.cover(dir, {}, (view) => EveryMatch.of(view, planQuery(parseZoektQuery(text), { exact: true }))),
  async regex([source, options]) {
    const find = (dir) => collected(dowse.grep(source, { ...options, dir }));
    assert.deepEqual(await find(dir), await find(unindexed));
  },
  glob: (text) => Object.keys(tree).map(compileGlob(text, { ignoreCase: text.length % 2 === 0 })),
  "ignore file"(text) {
    const rules = parseIgnoreFile(pathToBytes(text), false, (reason) =>
      assert.match(reason, /^line \d+: (error parsing|not UTF-8)|; save it/),
    );
    for (const path of Object.keys(tree)) rules?.judge(path, false);
  },
  "command line": (args) => command(args),
  "ripgrep's configuration": (text) => command(["grep", "log"], { RIPGREP_CONFIG_PATH: saved("config", text) }),
  "pattern file": (text) => command(["grep", "-f", saved("patterns", text)]),
  async cursor(text) {
    const [ask, query] = [
      ["search", "log"],
      ["refs", "log"],
      ["match", "log($A)"],
    ][text.length % 3];
    const { next } = await dowse[ask](query, { dir, limit: 1 });
    await dowse[ask](query, { dir, limit: 1, cursor: text.replace("CURSOR", next) });
  },
  "structural pattern": ([pattern, replacement]) =>
    each(
      () => dowse.match(pattern, { dir }),
      () => dowse.rewrite({ pattern, replacement }, { dir, untilStable: true }),
    ),
  "rule file": (rules) =>
    each(
      () => dowse.match({ rules }, { dir }),
      () => dowse.rewrite({ mode: "rules", rules }, { dir }),
    ),
  async "source file"([name, text]) {
    const dir = fill("sources", { [name]: text });
    await dowse.index(dir);
    await dowse.outline(name, { dir });
    await dowse.search("a in:comment", { dir });
    await dowse.rewrite({ pattern: "return $A", replacement: "return ($A)" }, { dir });
  },
  address(text) {
    const { source } = parseSource(text, dir);
    if (source.kind === "git") defaultName(source.url);
  },
  async "repositories.yaml"(text) {
    const documents = documentsWith("repositories.yaml", text);
    const [entries, added] = [await readList(documents), { kind: "directory", path: "/added" }];
    await addEntry(documents, added);
    assert.deepEqual(await readList(documents), [...entries, added]);
    await removeEntry(documents, entries[0] ?? added);
    assert.deepEqual(await readList(documents), [...entries, added].slice(1));
  },
  "access.yaml": async (text) => parsedRules(await documentsWith("access.yaml", text).read("access.yaml")),
  catalog(text) {
    // A sync reads whatever directory the catalog names, so that stays within the tree.
    const catalog = text
      .replaceAll("..", "")
      .replace(/(?<="location"\s*:\s*")/g, `${dir}/`)
      .replaceAll('"ID"', JSON.stringify(named.id));
    return withEngine(fill("named", { ...named.files, "repositories/catalog.json": catalog }), (engine) =>
      each(
        () => engine.listRepositories(),
        () => engine.search("log", { all: true, facets: true }),
        () => engine.syncRepositories(),
      ),
    );
  },
  "index files": (edits) =>
    withEngine(fill("damaged", damaged(whole.index, edits)), async (engine) => {
      if (edits.length === 2) await engine.check();
      assert.deepEqual(await answersOf(engine).catch(assert.ifError), whole.answers);
    }),
  journal(edits) {
    const dir = fill("rewritten", rewritten.after);
    fill("rewriter/journals", damaged(rewritten.journals, edits));
    return withEngine(join(scratch, "rewriter"), async (engine) => {
      const [{ reason }] = await Promise.allSettled([engine.undoRewrite({ dir })]);
      assert.deepEqual(filesIn(dir), reason ? rewritten.after : rewritten.before);
      if (reason) throw reason;
    });
  },
  async "daemon's protocol"({ kind, payload, sizeError, pieceBytes }) {
    const socket = new Duplex({ read() {}, write: (_, __, done) => done(), allowHalfOpen: false });
    const run = (_, io) => dispatch(engineCommands, ["--version"], io, dowse);
    serveConnection(socket, { serves: (name) => name === "grep", run, stop() {} });
    const body = pathToBytes(payload);
    const bytes = Buffer.concat([headerOf(kind, Math.max(0, body.length + sizeError)), body]);
    for (let at = 0; at < bytes.length; at += pieceBytes) socket.push(bytes.subarray(at, at + pieceBytes));
    socket.push(null);
    await new Promise((resolve) => socket.on("close", resolve));
  },
};
