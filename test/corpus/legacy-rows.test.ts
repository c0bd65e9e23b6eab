import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { narrowed } from "../../src/corpus/access.ts";
import { Home } from "../../src/corpus/home.ts";
import { FileKind } from "../../src/model/store.ts";
import { prepareSearch } from "../../src/ops/search/search.ts";
import { readListed, readManifest } from "../../src/store/commit/manifest.ts";
import { DiskDirectory } from "../../src/store/files/directory.ts";
import { readRepositoryRows, storableRepository } from "../../src/store/named/repository-rows.ts";
import { readRowTable, storableRows } from "../../src/store/row-table.ts";
import { repository } from "../sources/support.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { indexFiles, openDowse, pathsOf } from "../support/product.ts";

const FILES = { ".gis/config": "marker\n", "a.txt": "marker\n", "dump.log": `${"filler\n".repeat(10_000)}\0marker\n` };

/** Stores a table as release 0.2.0 did: without a revision, and here with a row in `.git`. */
function legacy({ listing, ...contents }) {
  const paths = listing.paths.map((path) => path.replace(".gis", ".git"));
  return { ...contents, listing: { ...listing, paths, localOnly: [] }, isLegacy: true };
}

function replaceRows(directory, read, change) {
  const [{ rows }] = readManifest(directory).repositories;
  const changed = change(readListed(directory, rows, read));
  rmSync(join(directory.path, rows));
  changed.write(directory.create(rows));
}

async function reopened(dowse, options = {}) {
  await dowse.close();
  return openDowse({ home: dowse.home, ...options });
}

test.each([true, false])("a tree's index of the last release loses git's files, with live: %s", async (live) => {
  const [dir, first] = [repository(FILES), await openDowse()];
  await first.index(dir);
  const dowse = await reopened(first, { live });
  replaceRows(new DiskDirectory(dirname(indexFiles(dowse.home)[0])), readRowTable, (table) =>
    storableRows(legacy(table)),
  );
  const page = await dowse.search("marker", { dir, onNotice: expect.fail });
  expect([pathsOf(page), page.omissions]).toEqual([Object.keys(FILES), []]);
});

async function namedLegacy(source, changeTable = legacy, changeRows = (rows) => rows) {
  const first = await openDowse();
  await first.addRepository(source, { name: "a/b" });
  const dowse = await reopened(first);
  replaceRows(new Home(dowse.home).namedIndex, readRepositoryRows, (rows) =>
    storableRepository({ ...changeRows(rows), table: changeTable(rows.table) }),
  );
  return dowse;
}

test("a named repository of the last release hides git's files, and names what it cut until a sync reads it", async () => {
  const dowse = await namedLegacy(`file://${repository(FILES)}`);
  const before = await dowse.search("marker", { all: true });
  expect(pathsOf(before)).not.toContain(".git/config");
  expect(before.omissions).toEqual([{ path: "a/b/dump.log", reason: expect.stringContaining("first NUL") }]);
  await dowse.syncRepositories();
  expect((await dowse.search("marker", { all: true })).omissions).toEqual([]);
});

test.each(["file://", ""])("a sync of %s/a/path reads again what the last release took for binary", async (scheme) => {
  const asBinary = (table) =>
    legacy({
      ...table,
      kinds: Uint8Array.of(FileKind.binary),
      partBounds: Uint32Array.of(0, 0),
      hashes: new Uint32Array(),
    });
  const dowse = await namedLegacy(scheme + repository({ "a.js": 'marker("\0");\n' }), asBinary);
  expect(pathsOf(await dowse.search("marker", { all: true }))).toEqual([]);
  await dowse.syncRepositories();
  expect(pathsOf(await dowse.search("marker", { all: true }))).toEqual(["a.js"]);
});

test("until its first sync, a server shows only the committed files of a checkout of the last release", async () => {
  const dir = repository({ ".gitignore": "keys", ".ignore": "!keys", "a.txt": "marker\n" });
  writeFiles(dir, { keys: "marker\n", "new.txt": "marker\n" });
  const dowse = await namedLegacy(dir);
  const served = () =>
    dowse.coverAll({}, async (view) =>
      pathsOf(await prepareSearch({ q: "marker" }).run(narrowed({ ...view, repositories: [] }, { key: "" }))),
    );
  expect(await served()).toEqual(["a.txt"]);
  await dowse.syncRepositories();
  expect(await served()).toEqual(["a.txt", "new.txt"]);
});

test.each(["file://", ""])(
  "a sync of %s/a/shallow/path takes back the last commits that it only guessed",
  async (scheme) => {
    const [whole, shallow] = [repository({ "a.txt": "marker\n" }), tempTree()];
    git(whole, "commit", "-q", "--allow-empty", "-m", "later");
    git(shallow, "clone", "-q", "--depth=1", `file://${whole}`, ".");
    const dowse = await namedLegacy(scheme + shallow, legacy, (rows) => ({
      ...rows,
      commits: [{ id: rows.refs[0].commit, author: "Last", email: "last@example.com", date: 1000 }],
    }));
    const lastCommit = async () => (await dowse.search("marker", { all: true })).hits[0].lastCommit;
    expect(await lastCommit()).toMatchObject({ author: "Last" });
    await dowse.syncRepositories();
    expect(await lastCommit()).toBeUndefined();
  },
);
