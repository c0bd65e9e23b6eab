import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const read = (path, encoding = "utf8") => readFileSync(new URL(`../../${path}`, import.meta.url), encoding);
const below = (folder) => readdirSync(new URL(`../../${folder}`, import.meta.url), { recursive: true });
const notices = read("dist/THIRD-PARTY-LICENSES.txt");

test("the web page and the package carry the licence of each package that the page bundles, and Linguist's", () => {
  const sources = below("web").filter((path) => /\.tsx?$/.test(path));
  const imported = sources.flatMap((path) => read(`web/${path}`).match(/(?<=from "|import\(")[a-z][^"/]*/g) ?? []);
  expect(imported).toEqual(expect.arrayContaining(["preact", "lucide-preact", "highlight.js"]));
  const files = [...new Set(imported)].map((name) => `${name}/LICENSE`);
  for (const file of [...files, "linguist-languages/ThirdPartyNoticeText.txt"]) {
    const licence = read(`node_modules/${file}`).trim();
    expect([notices.includes(licence), read("dist/web/licenses.txt").includes(licence)], file).toEqual([true, true]);
  }
});

test("the package names each module that others compiled, and each crate that shows in ast-grep's", () => {
  const modules = below("dist").filter((path) => /\/.*\.wasm$/.test(path));
  const crates = read("dist/ast-grep/matcher.wasm", "latin1").match(
    /(?<=(?:registry\/src\/[^/]+|rust\/deps)\/)[\w-]+?(?=-\d+\.)/g,
  );
  expect([modules, crates]).toEqual([expect.arrayContaining(["grammars/go.wasm"]), expect.arrayContaining(["regex"])]);
  expect([...modules, ...crates].filter((name) => !notices.includes(name))).toEqual([]);
  for (const file of below("scripts/licenses")) expect(notices).toContain(read(`scripts/licenses/${file}`).trim());
});
