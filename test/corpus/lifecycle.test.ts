import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Tree } from "../../src/corpus/directories/tree.ts";
import { Home } from "../../src/corpus/home.ts";
import { Lifecycle } from "../../src/corpus/lifecycle/lifecycle.ts";
import { readListed, readManifest } from "../../src/store/commit/manifest.ts";
import { SegmentStore } from "../../src/store/commit/segment-store.ts";
import { Container, writeContainer } from "../../src/store/files/container.ts";
import { DiskDirectory } from "../../src/store/files/directory.ts";
import { damaged } from "../../src/store/files/stored-file.ts";
import { OutlineIndex } from "../../src/store/outlines/outline-index.ts";
import { git, tempTree } from "../support/files.ts";
import { indexFiles, openDowse, pathsOf } from "../support/product.ts";
import { bareEnv, makeRemote } from "../support/remotes.ts";

/** The least that a new kind of index must say: how its rows are written and read. */
class NoteIndex extends SegmentStore {
  constructor(path = tempTree()) {
    super(new DiskDirectory(path), "notes");
  }

  set(note) {
    const hashes = new Uint32Array();
    this.stage(this.name, { hashes, write: (sink) => writeContainer(sink, { note }, { hashes }) });
  }

  stored() {
    const noteOf = ({ rows }) => readListed(this.directory, rows, (file) => new Container(file).facts.note);
    return this.readLatest(({ repositories }) => repositories.map(noteOf)[0]);
  }

  get rowsFile() {
    return join(this.directory.path, readManifest(this.directory).repositories[0].rows);
  }
}

function opened(isLongLived, source = {}) {
  const lifecycle = new Lifecycle(new NoteIndex(), source, isLongLived);
  onTestFinished(() => lifecycle.close(false));
  return lifecycle;
}

async function write(lifecycle, note) {
  lifecycle.store.set(note);
  await lifecycle.commitEventually({});
}

test("a short-lived process commits at once", async () => {
  const lifecycle = opened(false);
  await write(lifecycle, "now");
  expect(lifecycle.store.stored()).toBe("now");
});

test("a long-lived one commits when it is quiet or closes, and so do the indexes derived from it", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const parent = opened(true);
  const derived = parent.derive(new NoteIndex(), {});
  const stored = () => [parent, derived].map(({ store }) => new NoteIndex(store.directory.path).stored());
  await write(derived, "later");
  expect(stored()).toEqual([undefined, undefined]);
  vi.runOnlyPendingTimers();
  vi.useRealTimers();
  await expect.poll(() => derived.store.isCommitted).toBe(true);
  expect(stored()).toEqual([undefined, "later"]);

  await derived.stopBackground();
  for (const lifecycle of [parent, derived]) lifecycle.store.set("last");
  await parent.close(true);
  expect(stored()).toEqual(["last", "last"]);
  await expect(derived.update({}, async () => {})).rejects.toMatchObject({ code: "closed" });
});

test("damage empties and restores only the index that has the file", async () => {
  const parent = opened(false, { restore: () => write(parent, "restored") });
  const derived = parent.derive(new NoteIndex(), {});
  for (const lifecycle of [parent, derived]) await write(lifecycle, "first");
  writeFileSync(parent.store.rowsFile, "");
  const notices = [];
  const options = { onNotice: (notice) => notices.push(notice) };
  const both = async () => [parent.store.stored(), derived.store.stored()];
  expect(await parent.update(options, () => derived.update(options, both))).toEqual(["restored", "first"]);
  expect(notices).toEqual([expect.stringMatching(/^rebuilding the index of notes, because .* is cut short$/)]);
});

test("an index stays if another writer has replaced the damaged file meanwhile", async () => {
  const lifecycle = opened(false);
  await write(lifecycle, "old");
  const fault = damaged(lifecycle.store.rowsFile, "fails its checksum");
  const other = new NoteIndex(lifecycle.store.directory.path);
  other.set("rebuilt");
  await other.commit();
  await lifecycle.store.discard(fault, {});
  expect(lifecycle.store.stored()).toBe("rebuilt");
});

test("text that turns out damaged while it is parsed is indexed again", async () => {
  const dir = tempTree({ "a.py": "def alpha(): pass\n" });
  const builder = await openDowse({ watch: false });
  await builder.index(dir, { definitions: false });
  await builder.close();
  const segment = indexFiles(builder.home).find((path) => path.endsWith(".segment"));
  const bytes = readFileSync(segment);
  writeFileSync(segment, bytes.with(14, bytes[14] ^ 1));
  const dowse = await openDowse({ home: builder.home, live: false });
  const notices = [];
  await dowse.cover(dir, { onNotice: (notice) => notices.push(notice) }, (corpus) =>
    corpus.outlines(Uint32Array.of(0)),
  );
  expect(notices).toEqual([expect.stringMatching(/^rebuilding the index of /)]);
  expect(pathsOf(await dowse.def("alpha", { dir }))).toEqual(["a.py"]);
});

test("a sparse checkout that has not changed keeps its rows and its omissions", async () => {
  const remote = makeRemote();
  remote.commit({ "near.txt": "needle\n", "far/away.txt": "needle\n" });
  const root = tempTree();
  git(root, "clone", "-q", "--sparse", remote.url, ".");
  const dowse = await openDowse();
  await dowse.addRepository(root, { env: bareEnv, name: "acme/part" });
  const rowsAfterSync = async () => {
    await dowse.syncRepositories({ env: bareEnv });
    return readManifest(new Home(dowse.home).namedIndex).repositories[0].rows;
  };
  // A file is read again until its stamp is old enough to be trusted.
  const twoSyncs = async () => new Set([await rowsAfterSync(), await rowsAfterSync()]).size;
  await expect.poll(twoSyncs, { timeout: 20_000 }).toBe(1);
  const { omissions } = await dowse.search("needle", { all: true });
  expect(omissions).toEqual([{ path: "acme/part/far", reason: "it is not checked out" }]);
});

test("outlines that arrive after their query has ended hold nothing open", async () => {
  const [dir, dowse] = [tempTree({ "a.go": "package p\nfunc A() {}\n" }), await openDowse({ watch: false })];
  const tree = new Tree(dir, new Home(dowse.home), "check", dowse.pool);
  onTestFinished(() => tree.close(false));
  await tree.index(true, {});
  const corpus = await tree.open("", {});
  await corpus.outlines();
  const late = vi.spyOn(OutlineIndex.prototype, "outlinesOf").mockImplementationOnce(function (...args) {
    corpus.release();
    return this.outlinesOf(...args);
  });
  onTestFinished(() => late.mockRestore());
  expect((await corpus.outlines()).snapshot.isHeld).toBe(false);
});
