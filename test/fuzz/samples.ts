// Good inputs, which use all of each syntax between them.
import { readdirSync, readFileSync } from "node:fs";

const SOURCES = new URL("../syntax/samples/", import.meta.url);

export const sources = Object.fromEntries(
  readdirSync(SOURCES).map((name) => [name, readFileSync(new URL(name, SOURCES), "utf8")]),
);

export const tree = {
  "src/config.js":
    'function parseConfig(path) {\n  // The größe of it.\n  return log(read(path, "utf8"), 1);\n}\nlog(2);\n',
  "src/main.go": 'package main\n\nfunc main() {\n\tfor {\n\t\tdefer f.Close()\n\t}\n\tlog("a\\n", parse_config)\n}\n',
  "test/a_test.py": "def test_it(a, b):\r\n    if a == a:\r\n        log(a, [1, 2])\r\n",
  "lib/x.c": "int f(struct s *p) {\n#if A\n\tp->next = NULL;\n#endif\n\treturn log(p);\n}",
  "notes.md": `# Notes 😀 é 中\n\n${"a long line ".repeat(30)}\nPARSE_CONFIG foo(bar) std::vector\n`,
};

export const queries = [
  "parseConfgi lang:js -is:test",
  '"a long" OR (log AND read) NOT path:*.md',
  "/pars\\w+/ case:yes in:code sym:parseConfig",
  "filename:/\\.go$/ type:file content:log -(a OR b)",
  'repo:"acme/api" org:acme branch:main regex:a|b foo(bar) ->next',
  "parse config in:comment path:src/**/{a,b}*.[jt]s",
];

export const zoektQueries = [
  "parseConfig lang:javascript -file:test",
  '"a long" or (log read) case:yes',
  "sym:parse.* type:repo (r:acme b:HEAD) archived:no",
  "(?i)[[:alpha:]\\d]{2,3}\\b\\Qa.b\\E f:\\.go$ meta.a:b",
  "c:(?s)log.*\\n\\z|\\x{1F600}\\pL\\P{^Greek}\\101 t:filename",
];

export const regexes = [
  "parse_?[Cc]onfig",
  "(?i)\\b(log|read)\\((?P<first>\\w+), .{1,9}\\)",
  "^\\s*[a-z&&[^b]]+\\p{Han}?[[:punct:]]$",
  "(?x) p \\-> next ",
  "(?-u:\\xFF|\\w)\\u{e9}|(a long line ){3,}",
  "\\<größe\\>|log\\b{end}",
];

export const globs = ["*.js", "src/**/*.{go,js}", "!/test/", "[a-z]?[!0-9]*", "**/lib/**", "\\#a\\ "];

export const replacements = ["print(1)", "$A", "f(\n  $$$ARGS,\n)", ""];

export const structuralPatterns = ["log($A)", "log($$$ARGS)", "$A == $A", "$P->$F = $_", "function $F($$$) { $$$B }"];

export const rules = [
  {
    id: "close-in-loop",
    language: "go",
    message: "$F stays open",
    severity: "warning",
    rule: { pattern: "defer $F.Close()", inside: { kind: "for_statement", stopBy: "end" } },
    fix: "$F.Close()",
    files: ["**/*.go"],
    ignores: [{ glob: "**/testdata/**", caseInsensitive: true }],
  },
  {
    language: "javascript",
    utils: { number: { kind: "number", nthChild: { position: "2n+1", reverse: true } } },
    rule: {
      any: [{ pattern: { context: "log($$$ARGS)", selector: "call_expression", strictness: "smart" } }],
      not: { has: { matches: "number", field: "function" } },
      all: [{ regex: "^log" }, { pattern: "$F($$$)" }],
    },
    constraints: { F: { regex: "l" } },
    transform: {
      UP: { convert: { source: "$F", toCase: "upperCase" } },
      CUT: { substring: { source: "$UP", startChar: 1, endChar: -1 } },
      NEW: "replace($F, replace='l', by='b')",
      ALL: { rewrite: { source: "$$$ARGS", rewriters: ["double"], joinBy: " + " } },
    },
    rewriters: [{ id: "double", rule: { kind: "number", pattern: "$N" }, fix: "2 * $N" }],
    fix: { template: "$NEW($ALL, $CUT)", expandEnd: { regex: ";" } },
  },
  {
    language: "python",
    rule: { kind: "call", range: { start: { line: 2, column: 8 }, end: { line: 2, column: 22 } } },
    fix: "pass",
  },
];

export const list = {
  version: 1,
  repositories: [
    { directory: "~/src/app", name: "acme/app" },
    { folder: "../work", exclude: ["old-*"] },
    { git: "git@git.example:acme/api.git", branches: ["release/*"], tags: "v*" },
    { github: "acme", forks: false, archived: "no", include: "a*" },
    { gitlab: "acme/tools", url: "https://git.example/lab" },
  ],
};

export const access = {
  version: 1,
  admins: { users: ["ada@acme.example"], groups: "ops" },
  public: ["acme/docs"],
  "public-hosts": ["https://git.example"],
  rules: [
    { groups: ["eng"], repositories: ["acme/*", "*"] },
    { users: ["*@acme.example", "sub:7"], directories: true },
  ],
};

export const addresses = [
  "https://user:p%40ss@git.example:8443/acme/api.git",
  "git@git.example:acme/api.git",
  "ssh://git@[::1]:22/~a/b",
  "file:///srv/git/a.git",
  "github:acme",
  "gitlab:https://git.example/groups/acme/tools/-/issues",
];
