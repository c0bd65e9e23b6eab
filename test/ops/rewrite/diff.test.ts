import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffOf } from "../../../src/ops/rewrite/diff.ts";
import { composed, spliced } from "../../../src/ops/rewrite/edits/edit.ts";
import { git, tempTree, writeFiles } from "../../support/files.ts";
import { contentsOf, gitApply, project, word } from "./support.ts";

const textOf = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((chosen) => chosen.join(""));
const PIECES = ["a", "b", "\n", "\n", "\n", "\r\n", "\r", " ", "-", "\\", "\xe9"];
const drafts = fc.array(fc.tuple(fc.nat(40), fc.nat(6), textOf(PIECES, 4)), { maxLength: 6 });

/** Edits that fit a text, each after a gap. */
function editsIn(length, gaps) {
  let end = 0;
  return gaps.map(([gap, size, text]) => {
    const start = Math.min(length, end + (gap % 3 === 0 ? 0 : gap));
    end = Math.min(length, start + size);
    return { start, end, text, causes: ["rule"] };
  });
}

const plainlyEdited = (text, edits) =>
  edits.reduceRight((rest, edit) => rest.slice(0, edit.start) + edit.text + rest.slice(edit.end), text);

test("git applies the diff of any edits, and gets the edited text", () => {
  const cases = fc
    .sample(fc.tuple(textOf(PIECES, 90), drafts), { seed: 1, numRuns: 600 })
    .map(([text, gaps], i) => ({ name: `f${i}`, text, edits: editsIn(text.length, gaps) }))
    .filter(({ text, edits }) => plainlyEdited(text, edits) !== text);
  const dir = tempTree(Object.fromEntries(cases.map(({ name, text }) => [name, Buffer.from(text, "latin1")])));
  const diffs = cases.map(({ name, text, edits }) => diffOf(name, Buffer.from(text, "latin1"), edits));
  gitApply(dir, Buffer.from(diffs.join(""), "latin1"));
  const expected = cases.map(({ name, text, edits }) => [name, plainlyEdited(text, edits)]);
  expect(contentsOf(dir, "latin1")).toEqual(Object.fromEntries(expected));
});

test("composed edits do what two passes do, and keep their count", () => {
  const property = fc.property(textOf(PIECES, 60), drafts, drafts, (text, firstGaps, secondGaps) => {
    const first = editsIn(text.length, firstGaps);
    const second = editsIn(plainlyEdited(text, first).length, secondGaps);
    const result = Buffer.from(plainlyEdited(plainlyEdited(text, first), second), "latin1");
    const both = composed(first, second, result);
    expect(spliced(Buffer.from(text, "latin1"), both)).toEqual(result);
    expect(both.flatMap(({ causes }) => causes)).toHaveLength(first.length + second.length);
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
});

const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  (text) => Buffer.from(text.replaceAll("😀", "é"), "latin1"),
];
const NAMES = ["plain", "a b/c d", 'quote"d', "tab\t", "line\nend", "back\\slash", "目录/é", "trailing "];

test.each([
  [word("old", "fresh"), /\bold\b/g, "fresh"],
  [{ mode: "regex", pattern: "(o)ld ?", replacement: "$$$1" }, /(o)ld ?/g, "$$$1"],
  [{ mode: "regex", pattern: "old\\r?\\n", replacement: "", multiline: true }, /old\r?\n/g, ""],
  [{ mode: "regex", pattern: "d$", replacement: "d;" }, /d$/gm, "d;"],
])("the diff, --write and a plain replacement agree, and --undo restores all: %j", async (change, regex, by) => {
  const texts = fc.sample(textOf(["old", "old ", "x ", " 😀 ", "\n", "\n", "\r\n"], 30), { seed: 3, numRuns: 40 });
  const filesOf = (edit) =>
    Object.fromEntries(texts.map((text, i) => [`${i}${NAMES[i % 8]}`, ENCODINGS[i % 5](edit(text))]));
  const before = filesOf((text) => text);
  const [copy, expected] = [tempTree(before), contentsOf(tempTree(filesOf((text) => text.replace(regex, by))), "hex")];
  const { dir, dowse, contents } = await project(before);

  const { diff, edits } = await dowse.rewrite(change, { dir });
  expect(edits).toBe(texts.flatMap((text) => text.match(regex) ?? []).length);
  expect(contents("hex")).toEqual(contentsOf(copy, "hex"));
  await dowse.rewrite(change, { dir, write: true });
  expect(contents("hex")).toEqual(expected);
  await dowse.undoRewrite({ dir });
  expect(contents("hex")).toEqual(contentsOf(copy, "hex"));
  gitApply(copy, diff);
  expect(contentsOf(copy, "hex")).toEqual(expected);
});

test("the diff is git's own, with paths from the work tree's root", async () => {
  const lines = Array.from({ length: 30 }, (_, i) => ([0, 1, 8, 16, 29].includes(i) ? `old ${i}` : `line ${i}`));
  const { dir, run } = await project({ "sub/a b.txt": lines.join("\n"), "other.txt": "old\n" });
  git(dir, "init");
  git(dir, "add", ".");
  const cwd = join(dir, "sub");
  const { stdout } = await run("--word", "old", "fresh", { cwd });
  expect((await run("--word", "old", "fresh", "--write", { cwd })).stdout).toBe("a b.txt\n");
  expect(stdout).toBe(git(dir, "diff").replace(/^index .*\n|(?<= @@) .*/gm, ""));
});

test.runIf(process.platform === "linux")("a name that is not UTF-8 is patched, written and restored", async () => {
  const { dir, dowse } = await project({});
  const path = Buffer.from(`${dir}/caf\xe9.txt`, "latin1");
  writeFileSync(path, "old\n");
  gitApply(dir, (await dowse.rewrite(word("old", "mid"), { dir })).diff);
  await dowse.rewrite(word("mid", "last"), { dir, write: true });
  expect(readFileSync(path, "utf8")).toBe("last\n");
  await dowse.undoRewrite({ dir });
  expect(readFileSync(path, "utf8")).toBe("mid\n");
});

test("only a terminal gets colour, stand-ins for control characters, and UTF-16 as text", async () => {
  const { run } = await project({ "a.txt": "old \x1b[2J\r\n", "b.txt": Buffer.from("\ufeffold\n", "utf16le") });
  const { stdout } = await run("--word", "old", "fresh", { isTerminal: true });
  expect(stdout).toContain("\x1b[31m-old ␛[2J\x1b[0m\n\x1b[32m+fresh ␛[2J\x1b[0m\n");
  expect(stdout).toContain("\x1b[32m+fresh\x1b[0m\n");
  expect((await run("--word", "old", "fresh")).stdout).toContain("-old \x1b[2J\r\n+fresh \x1b[2J\r\n");
});

test("--all makes a patch per repository, and names the files whose bytes are not stored", async () => {
  const { dir, dowse, run } = await project({});
  const files = {
    "src/a.js": "f(1);\r\nf(2)",
    "marked.js": "\ufefff(3);\n",
    // As long in UTF-16 as its text is in UTF-8.
    "wide.js": Buffer.from("\ufefff(4);//漢漢漢漢漢漢漢漢漢", "utf16le"),
  };
  const checkouts = [tempTree(files), tempTree({ "b.js": "f(5);\n" })];
  for (const [i, checkout] of checkouts.entries()) {
    for (const step of ["init", "add .", "commit -m first"]) git(checkout, ...step.split(" "));
    await dowse.addRepository(i === 0 ? `file://${checkout}` : checkout, { name: `acme/r${i}` });
  }
  const { patches, refused } = await dowse.rewrite(word("f", "g"), { all: true });
  expect(refused.map(({ path }) => path)).toEqual(["acme/r0/marked.js", "acme/r0/wide.js"]);
  const printed = await run("--all", "f($A)", "g($A)");
  expect(printed.stdout).toBe(
    `# repository: acme/r0\n${patches["acme/r0"]}# repository: acme/r1\n${patches["acme/r1"]}`,
  );
  expect(printed.status).toBe(2);

  writeFiles(dir, { "out/acme/r1.patch": "stale" });
  const saved = await run("--all", "--word", "f", "g", "--patches", "out", "--where", "repo:r1");
  expect([saved.stdout, existsSync(join(dir, "out/acme/r0.patch"))]).toEqual(["out/acme/r1.patch\n", false]);
  expect((await run("--all", "--word", "f", "g", "--write")).stderr).toMatch(/only makes patches/);
  gitApply(checkouts[0], patches["acme/r0"]);
  gitApply(checkouts[1], readFileSync(join(dir, "out/acme/r1.patch")));
  expect([contentsOf(checkouts[0])["src/a.js"], contentsOf(checkouts[1])["b.js"]]).toEqual([
    "g(1);\r\ng(2)",
    "g(5);\n",
  ]);
});
