// The licences of the code and data that dist/ holds of other projects. Packages that npm installs bring their own.
import { readFileSync, writeFileSync } from "node:fs";
import { GRAMMARS } from "./grammars.ts";

interface Notice {
  readonly project: string;
  /** What of it is shipped, and where. */
  readonly part: string;
  readonly files: readonly string[];
}

const inPackage = (name: string, ...files: string[]): string[] => files.map((file) => `node_modules/${name}/${file}`);
/** For a project whose package has no licence file, or that is no package. */
const kept = (name: string): string[] => [`scripts/licenses/${name}.txt`];
const MATCHER = "compiled into ast-grep/matcher.wasm";

const LINGUIST: Notice = {
  project: "GitHub Linguist, through linguist-languages",
  part: "the names, extensions and colours of languages",
  files: inPackage("linguist-languages", "ThirdPartyNoticeText.txt", "LICENSE"),
};
const ESBUILD: Notice = { project: "esbuild", part: "the bundles' helpers", files: inPackage("esbuild", "LICENSE.md") };

const OTHERS: readonly Notice[] = [
  { project: "ripgrep", part: "the table of file types", files: kept("ripgrep") },
  { project: "The Unicode Character Database", part: "tables of characters and their cases", files: kept("unicode") },
  {
    project: "AssemblyScript",
    part: "its standard library, in the kernels at the top of this folder",
    files: inPackage("assemblyscript", "NOTICE", "LICENSE"),
  },
  { project: "ast-grep", part: "ast-grep/matcher.wasm and ast-grep/bindings.cjs", files: kept("ast-grep") },
  { project: "aho-corasick, bstr, globset and memchr", part: MATCHER, files: kept("ripgrep") },
  { project: "serde-wasm-bindgen", part: MATCHER, files: kept("serde-wasm-bindgen") },
  { project: "unsafe-libyaml", part: MATCHER, files: kept("unsafe-libyaml") },
  {
    project: `Rust's standard library with dlmalloc and hashbrown, bit-set, bit-vec, indexmap, js-sys, once_cell, regex,
regex-automata, regex-syntax, serde, serde_core, serde_json, serde_yaml, thiserror and wasm-bindgen`,
    part: `${MATCHER}, each under the Apache licence, which it offers beside the MIT licence`,
    files: kept("apache-2.0"),
  },
  ...Object.entries(GRAMMARS).map(([name, { licence }]) => ({
    project: `The tree-sitter grammar for ${name}`,
    part: `grammars/${name}.wasm`,
    files: [licence],
  })),
];

function textOf(notices: readonly Notice[]): string {
  const sections = notices.map(({ project, part, files }) =>
    [`${project}:\n${part}`, ...files.map((file) => readFileSync(file, "utf8").trimEnd())].join("\n\n"),
  );
  return `${["dowse includes parts of these projects.", ...sections].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

/** The web page has a list of its own, since a server hands it to browsers without the rest. */
export function writeNotices(webPackages: readonly string[]): void {
  const bundled = webPackages.map((name) => ({ project: name, part: "in web/", files: inPackage(name, "LICENSE") }));
  const ofWeb = [LINGUIST, ESBUILD, ...bundled];
  writeFileSync("dist/web/licenses.txt", textOf(ofWeb));
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", textOf([...ofWeb, ...OTHERS]));
}
