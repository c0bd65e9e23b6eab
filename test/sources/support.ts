import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import fc from "fast-check";
import { afterEach, beforeEach, vi } from "vitest";
import { FileSelector } from "../../src/sources/walk.ts";
import { pathFromBytes } from "../../src/text/paths.ts";
import { git, tempTree } from "../support/files.ts";

/** Gives each test an empty home directory, so that the user's git settings play no part. */
export function isolateHome() {
  beforeEach(() => {
    vi.stubEnv("HOME", tempTree());
    for (const name of ["XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "RIPGREP_CONFIG_PATH"]) vi.stubEnv(name, undefined);
  });
  afterEach(() => vi.unstubAllEnvs());
}

export const emptyFiles = (...paths) => Object.fromEntries(paths.map((path) => [path, ""]));

export function repository(files) {
  const root = tempTree(files);
  git(root, "init");
  git(root, "add", ".");
  git(root, "commit", "-m", "first");
  return root;
}

const TYPE_FLAGS = { select: "type", negate: "type-not", add: "type-add", clear: "type-clear" };

function flagsOf({ cwd: _, globs = [], types = [], ignoreFiles = [], ...plain }) {
  const kebab = (name) => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  return [
    ...Object.entries(plain)
      .filter(([, value]) => value !== false)
      .map(([name, value]) => `--${kebab(name)}${value === true ? "" : `=${value}`}`),
    ...globs.map(({ glob, ignoreCase }) => `--${ignoreCase ? "iglob" : "glob"}=${glob}`),
    ...types.map(({ kind, value }) => `--${TYPE_FLAGS[kind]}=${value}`),
    ...ignoreFiles.map((path) => `--ignore-file=${path}`),
  ];
}

/** What ripgrep lists below `path`, relative to it. */
export function ripgrepFiles(options, path = "") {
  const args = ["--files", "--null", "--sort=path", ...flagsOf(options), "--", ...(path ? [path] : [])];
  const { stdout } = spawnSync(rgPath, args, { cwd: options.cwd, stdio: ["ignore", "pipe", "ignore"] });
  const start = path.replace(/([^/])$/, "$1/").length;
  return pathFromBytes(stdout)
    .split("\0")
    .slice(0, -1)
    .map((file) => file.slice(start));
}

export const walked = (options, path = "", onProblem = () => {}) => [
  ...new FileSelector(options).walk(path, onProblem),
];

const pick = fc.constantFrom;
const few = (item, maxLength) => fc.array(item, { maxLength });
const directoryPath = few(pick("a", "b", "A", ".h", "a.c", "é"), 3);
const fileName = pick("x", "x.c", "X.C", "y.py", "ab", "a-b", ".x.c", ".y", "é.c", "[a", "a b", "!x", "#x");

const component = fc.oneof(
  pick("a", "b", ".h", "*", "**", "*.c", ".*", "x*", "?", "??", "é", "x"),
  fc
    .array(pick("a", "b", "x", ".c", "*", "**", "?", "[a-c]", "[!x]", "{a,x}", "{*.c,b/**,}", "\\[", "\\!", "-"), {
      minLength: 1,
      maxLength: 3,
    })
    .map((pieces) => pieces.join("")),
);
const glob = fc
  .tuple(
    pick("", "", "!"),
    pick("", "", "", "/"),
    component,
    fc.oneof(pick([]), few(component, 2)),
    pick("", "", "/", " "),
  )
  .map(([not, root, first, rest, end]) => not + root + [first, ...rest].join("/") + end);
export const ruleText = few(glob, 4).map((lines) => lines.join("\n"));
const ruleFile = pick(".gitignore", ".gitignore", ".ignore", ".rgignore", ".git/info/exclude", ".jj/x");

export const tree = fc.record({
  files: fc.array(fc.tuple(directoryPath, fileName), { minLength: 25, maxLength: 40 }),
  rules: fc.array(fc.tuple(few(pick("a", "b"), 2), ruleFile, ruleText), { minLength: 1, maxLength: 6 }),
  links: few(fc.tuple(directoryPath, pick("..", "../b", "x.c", "missing")), 2),
  isRepository: fc.boolean(),
  global: fc.oneof(pick(""), ruleText),
  named: ruleText,
});

/** Writes a generated tree, which always has the directories `a/b` and `b`. */
export function plant({ files, rules, links, isRepository, global, named }) {
  const root = tempTree({ "a/b/x": "", "b/x": "", named });
  const place = (path) => {
    mkdirSync(dirname(path), { recursive: true });
    return path;
  };
  if (isRepository) mkdirSync(join(root, ".git"));
  for (const [dir, name] of files) writeFileSync(place(join(root, ...dir, name)), name);
  for (const [dir, name, text] of rules) writeFileSync(place(join(root, ...dir, name)), text);
  // Links start below the top, so that none leads out of the tree.
  for (const [i, [dir, target]] of links.entries()) symlinkSync(target, place(join(root, "a", ...dir, `link${i}`)));
  writeFileSync(place(join(process.env.HOME, ".config/git/ignore")), global);
  return root;
}

const SWITCHES = [
  ...["hidden", "follow", "oneFileSystem", "noRequireGit", "ignoreFileCaseInsensitive"],
  ...["Dot", "Vcs", "Exclude", "Global", "Parent", "Files"].map((what) => `noIgnore${what}`),
];
const typeChange = fc.record({ kind: pick("select", "negate"), value: pick("c", "py") });

/** Up to three switches. `ignoreFiles` is for the caller to make absolute. */
export const switches = few(
  fc.oneof(
    pick(...SWITCHES).map((name) => ({ [name]: true })),
    pick(...SWITCHES).map((name) => ({ [name]: true })),
    pick({ maxDepth: 0 }, { maxDepth: 1 }, { maxDepth: 2 }, { maxFilesize: 2 }, { ignoreFiles: ["named"] }),
    few(fc.record({ glob, ignoreCase: fc.boolean() }), 2).map((globs) => ({
      globs: globs.toSorted((a, b) => a.ignoreCase - b.ignoreCase),
    })),
    few(typeChange, 2).map((types) => ({ types })),
  ),
  3,
).map((parts) => Object.assign({}, ...parts));

export function optionsIn(root, cwd, chosen) {
  return { ...chosen, cwd: join(root, cwd), ignoreFiles: chosen.ignoreFiles?.map((name) => join(root, name)) };
}
