import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as list from "../../src/corpus/repositories/list.ts";
import { FileDocuments } from "../../src/corpus/user-files/documents.ts";
import { tempTree } from "../support/files.ts";

const HEAD = "version: 1\nrepositories:\n";
const LIST = `# Ours
version:   1
repositories:   # by team
    # The platform
    -   git: 'https://git.example/acme/api.git'   # the big one
        branches:
          - 1.10
          - "*-stable"

    # Everything else
    -
      gitlab: acme/tools
      url: https://git.example/
      exclude: old-*
      forks: no
    - { folder: ~/src }
    - directory: ./notes
      name: me/notes
# The end
`;
const listPathOf = (home) => join(home, "repositories.yaml");
const readList = (home) => list.readList(new FileDocuments(home));
const addEntry = (home, entry) => list.addEntry(new FileDocuments(home), entry);
const removeEntry = (home, entry) => list.removeEntry(new FileDocuments(home), entry);
const homeWith = (text) => tempTree({ "repositories.yaml": text });
const textOf = (home) => readFileSync(listPathOf(home), "utf8");
const extra = { kind: "github", url: "https://github.com", owner: "123", branches: ["*"], archived: false };

test.each([
  ["plain", LIST],
  ["with a byte order mark and CRLF", `\ufeff${LIST.replaceAll("\n", "\r\n")}`],
  ["in UTF-16", Buffer.from(`\ufeff${LIST}`, "utf16le")],
])("reads a list: %s", async (_, text) => {
  const home = homeWith(text);
  expect(await readList(home)).toEqual([
    { kind: "git", url: "https://git.example/acme/api.git", branches: ["1.10", "*-stable"] },
    { kind: "gitlab", url: "https://git.example", owner: "acme/tools", exclude: ["old-*"], forks: false },
    { kind: "folder", path: join(homedir(), "src") },
    { kind: "directory", path: join(home, "notes"), name: "me/notes" },
  ]);
});

test.each(["\n", "\r\n"])("edits leave all other lines as they are (%j)", async (newline) => {
  const ends = (text) => text.replaceAll("\n", newline);
  const home = homeWith(ends(LIST));
  await addEntry(home, extra);
  const added = '    - github: "123"\n      branches: ["*"]\n      archived: false\n';
  expect(textOf(home)).toBe(ends(LIST.replace("# The end", `${added}$&`)));
  expect(await removeEntry(home, extra)).toBe(true);
  expect(await removeEntry(home, extra)).toBe(false);
  expect(textOf(home)).toBe(ends(LIST));
  for (const entry of await readList(home)) await removeEntry(home, entry);
  const comments = "    # The platform\n\n    # Everything else\n# The end\n";
  expect(textOf(home)).toBe(ends(`# Ours\nversion:   1\nrepositories: []   # by team\n${comments}`));
});

test.each([
  "repositories: [] # none\nversion: 1",
  "version: 1\nrepositories: []",
  "version: 1\nrepositories:\n- folder: /a",
  "repositories:\n- folder: /a\n  include: &some [x]\n- folder: /b\n  include: *some\nversion: 1\n",
  '{ "version": 1, "repositories": [{ "folder": "/a" }] }',
  "---\nversion: 1\nrepositories:\n  - folder: >-\n      /a\n...\n",
])("adds to and removes from %j", async (text) => {
  const home = homeWith(text);
  const before = await readList(home);
  await addEntry(home, extra);
  expect(await readList(home)).toEqual([...before, extra]);
  await removeEntry(home, extra);
  expect(await readList(home)).toEqual(before);
});

test.each([
  ["", /:1: there is no list here; restore/],
  ["# Ours\n", /:1: there is no list/],
  ["\0".repeat(40), /:1: there is no list/],
  ["version: 1\n", /"repositories" has no entries/],
  [HEAD, /:2: "repositories" has no entries/],
  ["repositories: []", /:1: the version is missing/],
  ["\nversion: 2\nsources: []", /:2: version 2 is of a later dowse; upgrade/],
  [`${HEAD}- git: /a/b\n  brnaches: x`, /:4: unknown key "brnaches"; did you mean branches\?/],
  [`${HEAD}- git: /a/b\n\tname: a/b`, /:4: .*check the indentation/],
  [`${HEAD}- git: /a/b\n  tags: *-rc`, /:4: .*in quotes/],
  [`${HEAD}- git: /a/b\n  tags: "{a"`, /:4: /],
  [`${HEAD}- git: /a/b\n  name: ../x`, /:4: "..\/x" is no valid name/],
  [`${HEAD}- git: /a/b\n  name: [a]`, /:4: name takes text/],
  [`${HEAD}- git: /a/b\n  forks: false`, /:4: a git entry takes no forks/],
  [`${HEAD}- git: /a/b\n  github: a`, /:3: the entry has both/],
  [`${HEAD}- git: /a/b\n- git: /a/b.git/`, /:4: this source is already listed on line 3/],
  [`${HEAD}- git: /a/b\n- directory: /c/A/b`, /:4: the name A\/b is taken by line 3/],
  [`${HEAD}- github: a\n  forks: maybe`, /:4: forks is neither true nor false/],
  [`${HEAD}- git:`, /:3: git has no value/],
  [`${HEAD}-`, /:3: an entry is keys/],
  [`${HEAD}- git: --upload-pack=x`, /:3: the URL starts with a dash/],
  [`${HEAD}- git: https://me:dummy@git.example/a`, /:3: the URL holds a password/],
  [`${HEAD}- gitea: a\n  url: https://me:dummy@git.example`, /:4: the URL holds a password/],
  [`${HEAD}- git: "https://me:dummy@git.example/a`, /:3: Missing closing/],
])("names the mistake in %j, and leaves the file alone", async (text, message) => {
  const home = homeWith(text);
  for (const call of [readList, addEntry, removeEntry]) {
    const error = await call(home, extra).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: "DowseError", message: expect.stringMatching(message) });
    expect(error.message).not.toContain("dummy");
  }
  expect(textOf(home)).toBe(text);
});

test("no beginning of a list reads as an empty one", async () => {
  const home = tempTree();
  for (let length = 0; length < LIST.length; length++) {
    writeFileSync(listPathOf(home), LIST.slice(0, length));
    const outcome = await readList(home).catch((error) => error);
    expect(outcome.length > 0 || outcome.name === "DowseError").toBe(true);
  }
});

test("refuses to add what it would not read", async () => {
  const home = homeWith(LIST);
  const git = (url, name) => addEntry(home, { kind: "git", url, name });
  await expect(git("https://git.example/acme/api")).rejects.toThrow(/^cannot add to .*already listed on line 5/);
  await expect(git("/a/b", "../x")).rejects.toThrow(/no valid name/);
  await expect(git("https://me:dummy@git.example/a")).rejects.toThrow(/holds a password/);
  expect(textOf(home)).toBe(LIST);
});

test("creates the list, and loses none of many additions at once", async () => {
  const home = join(tempTree(), "home");
  expect(await readList(home)).toBeUndefined();
  await Promise.all([..."abcdef"].map((name) => addEntry(home, { kind: "directory", path: `/x/${name}: #1` })));
  expect(await readList(home)).toHaveLength(6);
});

test("writes through a symbolic link, and takes a broken one for a mistake", async () => {
  const [home, kept] = [tempTree(), tempTree()];
  symlinkSync(listPathOf(kept), listPathOf(home));
  await expect(readList(home)).rejects.toThrow(/restore the file that it links to/);
  writeFileSync(listPathOf(kept), LIST);
  chmodSync(listPathOf(kept), 0o664);
  await addEntry(home, extra);
  expect(lstatSync(listPathOf(home)).isSymbolicLink()).toBe(true);
  expect(statSync(listPathOf(kept)).mode & 0o777).toBe(0o664);
  expect(readdirSync(kept)).toEqual(["repositories.yaml"]);
  expect(await readList(home)).toEqual(await readList(kept));
});

test("keeps a comment that is not UTF-8", async () => {
  const bytes = Buffer.from(`# Zoë's\n${LIST}`, "latin1");
  const home = homeWith(bytes);
  await addEntry(home, extra);
  await removeEntry(home, extra);
  expect(readFileSync(listPathOf(home))).toEqual(bytes);
});
