// What each subject is given.
import fc from "fast-check";
import { stringify } from "yaml";
import { flags as grepFlags } from "../../src/front/cli/grep/args/table.ts";
import { rewriteFlags } from "../../src/front/cli/rewrite/flags.ts";
import { damages, textsLike, valuesLike } from "./mutations.ts";
import * as samples from "./samples.ts";

const YAML_SYNTAX = [
  "- ",
  ": ",
  "&a ",
  "*a",
  "<<: ",
  "!!binary ",
  "!x ",
  "? ",
  "|\n",
  ">-\n",
  "---\n",
  "%YAML 1.1\n",
  "\n  ",
];
const REGEX_SYNTAX =
  String.raw`(?i) (?-u) (?R) (?s) (?: (?= {2} {0} {1000} {,} *? \A \z \B \n \x00 \pL \W [^ -- ~~ \1`.split(" ");

const yamlLike = (values) =>
  fc.oneof(
    textsLike(
      values.flatMap((value) => [stringify(value), stringify(value, { collectionStyle: "flow" })]),
      YAML_SYNTAX,
    ),
    valuesLike(values).map((value) => stringify(value)),
  );

const queries = textsLike(samples.queries, REGEX_SYNTAX);
const regexes = textsLike(samples.regexes, REGEX_SYNTAX);
const patterns = textsLike(samples.structuralPatterns, ["$$$", "$$A", "$_", "µA"]);

const VALUES =
  "log 0 1 go src path auto always utf-16 1K match:fg:red a:*.js vscode file://{host}{path}:{line} $1$a \\x7F";
const OTHER_FLAGS = ["--limit", "--cursor", "--exact", "--facets", "--explain", "--kind", "--sort", "--context"];

const argumentsFrom = (table, others = []) => {
  const spellings = Object.entries(table).flatMap(([name, { short, negation }]) => [
    `--${name}`,
    ...(short ? [`-${short}`] : []),
    ...(negation ? [`--${negation}`] : []),
  ]);
  const flag = fc.constantFrom(...spellings, ...others);
  const value = textsLike(VALUES.split(" "));
  const valued = Object.keys(table).filter((name) => table[name].value);
  const use = fc.oneof(
    { arbitrary: flag.map((one) => [one]), weight: 4 },
    { arbitrary: fc.tuple(fc.constantFrom(...valued.map((name) => `--${name}`), ...others), value), weight: 4 },
    fc.tuple(flag, fc.constantFrom("=", ""), value).map((parts) => [parts.join("")]),
  );
  return fc.array(use, { maxLength: 4 }).map((uses) => uses.flat());
};

/** No fuzzed command reaches a server, runs a program, or names a path outside its tree. */
const isHarmless = (text) => !/server|pre\b|hostname|patches|write|interactive|(^|[\s=]|-\w+)\/|\.\./.test(text);

const commandLines = fc
  .oneof(
    argumentsFrom(grepFlags).map((args) => ["grep", "log", ...args]),
    fc
      .tuple(
        fc.constantFrom("search", "def", "refs", "files", "match", "rewrite"),
        argumentsFrom(rewriteFlags, OTHER_FLAGS),
      )
      .map(([name, args]) => [name, "log", ...(name === "rewrite" ? ["print"] : []), ...args]),
  )
  // No system lets an argument hold a NUL.
  .filter((args) => args.slice(1).every((arg) => isHarmless(arg) && !arg.includes("\0")));

const request = { args: ["grep", "-f=a", "src"], cwd: "/", env: { A: "b" }, stdout: { isTerminal: false }, stderr: {} };
const frames = fc.record({
  kind: fc.oneof({ arbitrary: fc.constant(1), weight: 5 }, fc.nat(255)),
  payload: fc.oneof(textsLike([JSON.stringify(request)]), valuesLike([request]).map(JSON.stringify)),
  sizeError: fc.constantFrom(0, 0, 0, 0, -1, 1, 2 ** 31),
  pieceBytes: fc.integer({ min: 1, max: 200 }),
});

const known = { id: "ID", name: "acme/app", entry: "ID", kind: "directory", location: ".", syncedAt: 1 };
const ref = { name: "main", kind: "branch", commit: "0".repeat(40), isDefault: true };
const web = { webUrl: "https://git.example/acme/app", kind: "github" };
const catalog = { version: 1, repositories: [{ ...known, refs: [ref], web, problem: "none", isFork: false }] };

/** By subject: its inputs, and how many a quick run tries. */
export const inputs = {
  query: [queries, 100],
  "Zoekt query": [textsLike(samples.zoektQueries, REGEX_SYNTAX), 100],
  regex: [fc.tuple(regexes, fc.record({ ignoreCase: fc.boolean(), word: fc.boolean() })), 60],
  glob: [textsLike(samples.globs), 200],
  "ignore file": [textsLike([samples.globs.join("\n")]), 200],
  "command line": [commandLines, 100],
  "ripgrep's configuration": [
    textsLike(["# mine\n--smart-case\n-g\n!*.md\n--max-columns=80\n"]).filter(isHarmless),
    20,
  ],
  "pattern file": [textsLike([samples.regexes.slice(0, 3).join("\n")], REGEX_SYNTAX), 20],
  cursor: [textsLike(["CURSOR", "0123456789abcdef"]), 30],
  "structural pattern": [fc.tuple(patterns, textsLike(samples.replacements)), 20],
  "rule file": [yamlLike(samples.rules), 40],
  "source file": [
    fc.oneof(...Object.entries(samples.sources).map(([name, text]) => fc.tuple(fc.constant(name), textsLike([text])))),
    10,
  ],
  address: [textsLike(samples.addresses), 200],
  "repositories.yaml": [yamlLike([samples.list]), 40],
  "access.yaml": [yamlLike([samples.access]), 100],
  catalog: [fc.oneof(textsLike([JSON.stringify(catalog)]), valuesLike([catalog]).map(JSON.stringify)), 20],
  "index files": [damages, 10],
  journal: [damages, 20],
  "daemon's protocol": [frames, 100],
};
