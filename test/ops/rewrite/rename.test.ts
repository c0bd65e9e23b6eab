import { expect, test } from "vitest";
import { isSameName, respell } from "../../../src/ops/rewrite/edits/respell.ts";
import { project } from "./support.ts";

test.each([
  [
    "parseConfig loadSettings",
    "parseConfig ParseConfig parse_config PARSE_CONFIG parse-config Parse-Config Parse_config",
  ],
  ["parseConfig loadSettings", "parseconfig PARSECONFIG Parseconfig _parseConfig __parse_config__ parse__config"],
  ["parse_config load_settings", "parseConfig PARSE-CONFIG"],
  ["PARSE_CONFIG LOAD_SETTINGS", "parseConfig ParseConfig parse_config"],
])("a rename keeps each style: %s: %s", (names, spellings) => {
  const swaps = {
    parse: "load",
    Parse: "Load",
    PARSE: "LOAD",
    config: "settings",
    Config: "Settings",
    CONFIG: "SETTINGS",
  };
  for (const spelling of spellings.split(" "))
    expect(respell(spelling, ...names.split(" "))).toBe(spelling.replace(/parse|config/gi, (part) => swaps[part]));
});

test.each([
  ["parseURL loadURI", "parseURL ParseURL parseUrl parse_url", "loadURI LoadURI loadUri load_uri"],
  ["parseUrl loadUrl", "parseURL parseUrl", "loadURL loadUrl"],
  ["parseUrl parseURL", "parseUrl ParseUrl parse_url", "parseURL ParseURL parse_url"],
  ["XMLParser HTMLReader", "XMLParser xmlParser XmlParser XML_PARSER", "HTMLReader htmlReader HtmlReader HTML_READER"],
  ["urlList getURLs", "urlList url_list", "getURLs get_urls"],
  ["utf8Decode base64Encode", "utf8_decode UTF8_DECODE Utf8Decode", "base64_encode BASE64_ENCODE Base64Encode"],
  ["config userSettings", "config Config CONFIG _config", "userSettings UserSettings USER_SETTINGS _userSettings"],
  ["Config UserSettings", "config Config CONFIG", "userSettings UserSettings USER_SETTINGS"],
  ["config user_settings", "config Config CONFIG", "user_settings UserSettings USER_SETTINGS"],
  ["URL WebAddress", "URL url", "WebAddress webAddress"],
  ["userName login", "userName UserName USER_NAME user-name", "login Login LOGIN login"],
  ["_cache store", "_cache __cache cache", "store _store store"],
  ["cJSON_Parse cJSON_Read", "cJSON_Parse cjson_parse CJSON_PARSE", "cJSON_Read cjson_read CJSON_READ"],
  ["m_count m_itemCount", "m_count", "m_itemCount"],
  ["GitHubClient GitHubApi", "GitHubClient github_client githubClient", "GitHubApi github_api githubApi"],
  ["größeWert neuerWert", "GRÖSSE_WERT größe_wert", "NEUER_WERT neuer_wert"],
])("a rename knows acronyms, digits, single parts and underscores: %s", (names, spellings, expected) => {
  expect(
    spellings
      .split(" ")
      .map((spelling) => respell(spelling, ...names.split(" ")))
      .join(" "),
  ).toBe(expected);
});

test("spellings with other parts are other names", () => {
  expect(["nowhere", "NOW_HERE", "no_where"].map((other) => isSameName(other, "nowHere"))).toEqual([true, true, false]);
});

test("--rename lists each spelling with its count, and changes whole names only", async () => {
  const kept = "parseConfigs reparse_config parse-config-file x-parse-config par_seconfig parseconfig";
  const { run, contents } = await project({
    "a.txt": `parseConfig(parseConfig-1) --parse-config PARSE_CONFIG\n${kept}\n`,
    "b.py": "parse_config(parseConfig, LOAD_SETTINGS)\n",
  });
  const { status, stderr } = await run(
    "--rename",
    "parseConfig",
    "loadSettings",
    "--except",
    "parseconfig",
    "--everywhere",
    "--write",
  );
  expect(contents()).toEqual({
    "a.txt": `loadSettings(loadSettings-1) --load-settings LOAD_SETTINGS\n${kept}\n`,
    "b.py": "load_settings(loadSettings, LOAD_SETTINGS)\n",
  });
  expect(stderr).toBe(`dowse: par_seconfig is left as it is, since its parts are not those of parseConfig
dowse: in use already: LOAD_SETTINGS; check that no two things come to share a name
parseConfig -> loadSettings    3 edits in 2 files
PARSE_CONFIG -> LOAD_SETTINGS  1 edit in 1 file
parse-config -> load-settings  1 edit in 1 file
parse_config -> load_settings  1 edit in 1 file
made 6 edits in 2 files; \`dowse rewrite --undo\` reverts that
`);
  expect(status).toBe(0);
  expect((await run("--rename", "absentName", "other")).status).toBe(1);
});

/** In a text, «old|new» changes by default, and ‹old|new› only with --everywhere. */
const sideOf = (text, side) =>
  text.replace(/«(.*?)\|(.*?)»/g, side > 0 ? "$2" : "$1").replace(/‹(.*?)\|(.*?)›/g, side > 1 ? "$2" : "$1");

test.each([
  [
    "a.js",
    "endStart span",
    'let «endStart|span» = end-start; // «endStart|span», ‹End-Start|Span›\nf("‹End-Start|Span›", `‹endStart|span› $\u007b«endStart|span»}`);',
  ],
  ["a.js", "g all", "const «g|all» = /‹g|all›/g;"],
  [
    "a.jsx",
    "label caption",
    'const «label|caption» = <‹label|caption› aria-label="x">{«label|caption»} ‹label|caption›</‹label|caption›>;',
  ],
  ["a.ts", "type kind", "type A = { «type|kind»: 1 };\n/** @type {A} */\nlet «type|kind» = a.«type|kind»;"],
  ["a.js", "config user-settings", "let «config|user_settings» = 1; // see https://example.com/‹config|user-settings›"],
  ["a.py", "n count", '«n|count» = 2; print("a\\n ‹n|count›", «n|count»)  # split at \\n'],
  ["a.py", "r row", '«r|row» = r"a"; print(f"{«r|row»!r}", "%r" % «r|row», "{!r}".format(«r|row»))'],
  ["a.py", "s text", "«s|text» = '%(a)s %-5s'  # it's «s|text»"],
  [
    "a.py",
    "get_user fetch_user",
    'def «get_user|fetch_user»():\n    """>>> «get_user|fetch_user»()"""\n    return "‹get_user|fetch_user›"',
  ],
  ["bin/run", "env world", '#!/usr/bin/env python3\n«env|world» = "‹env|world›"'],
  [
    "a.go",
    "Type Kind",
    'package a\n\n//go:embed ‹Type|Kind›.txt\ntype «Type|Kind» struct { A int `json:"‹type|kind›"` }',
  ],
  ["a.c", "config setup", "#include <‹config|setup›.h>\nint «config|setup» = CONFIG_X-«config|setup»;"],
  ["a.c", "error fault", "#error no\nint «error|fault»;"],
  ["a.c", "f g", "float «f|g» = 1.f;"],
  ["a.cs", "d day", 'class A { string S(int «d|day») => $"{«d|day»:d}"; }'],
  ["a.kt", "data rows", 'data class A(val «data|rows»: Int) { val s = "$«data|rows» ‹data|rows›" }'],
  [
    "a.rs",
    "id key",
    'fn a(«id|key»: u8) { println!("{«id|key»} {{‹id|key›}} {:«id|key»$}", 1); route("/{‹id|key›}"); assert_eq!(s, "{‹id|key›}"); }',
  ],
  ["a.rs", "b byte", 'fn a(«b|byte»: u8) { f(b"x", «b|byte») }'],
  ["a.rb", "name title", 'attr_reader :«name|title»\nputs "#{@«name|title»} ‹name|title›"'],
  ["a.php", "userId uid", "<p>‹userId|uid›</p><?php $«userId|uid» = \"$«userId|uid»\" . $a['‹userId|uid›'];"],
  [
    "a.sh",
    "parseConfig load",
    '«parse-config|load»() { ./‹parse_config|load›.py --‹parse-config|load› "$«PARSE_CONFIG|LOAD»"; }',
  ],
  ["a.sh", "line row", 'while read -r «line|row»; do echo ‹line|row› "$«line|row»"; done'],
  [
    "a.lua",
    "total sum",
    "-- don't \"«total|sum»\nlocal «total|sum» = f(\"‹total|sum›\", '‹total|sum›', [[\n‹total|sum›]]) + «total|sum»",
  ],
  ["a.ex", "total sum", '«total|sum» = "#{«total|sum»}\n‹total|sum›"'],
  ["a.clj", "config setup", "(def «config|setup» (read-config '«config|setup» 'a))"],
  [
    "a.vue",
    "userCard tile",
    '<template><«UserCard|Tile» :a="«userCard|tile»" class="‹user-card|tile›">{{ «userCard|tile» + "‹userCard|tile›" }} ‹userCard|tile›</«UserCard|Tile»></template>\n<script>import «UserCard|Tile» from "./‹UserCard|Tile›.vue";</script>',
  ],
  [
    "a.svelte",
    "count n",
    "<script>let «count|n» = 1;</script>\n{#if «count|n» > 0}‹count|n› {«count|n»}{/if}<style>a { ‹count|n›: 1 }</style>",
  ],
  ["a.html.erb", "copy text", '<b title="‹copy|text›">&copy; <%= «copy|text» %></b>'],
  ["a.scss", "fontSize textSize", "$«font-size|text-size»: 1px; a { ‹font-size|text-size›: $«font-size|text-size» }"],
  ["a.sh", "node item", '«node|item»=1; ‹node|item› a.js "$«node|item»"'],
  ["a.sh", "die fail", "«die|fail»() { exit 1; }; «die|fail»"],
  ["Makefile", "build make", "«BUILD|MAKE»         := out\n‹build|make›:\n\tgo ‹build|make› -o $(«BUILD|MAKE»)"],
  ["Makefile", "run_all go", '«run-all|go»: ‹run_all|go›.c\n\techo "‹run_all|go›"'],
  ["Dockerfile", "label tag", "ARG «LABEL|TAG»\n‹LABEL|TAG› a=$«LABEL|TAG»\nCOPY ‹label|tag›.py /"],
  ["CMakeLists.txt", "my_lib core", "add_library(«my_lib|core» src/‹my_lib|core›.c)"],
  ["a.go", "total sum", "package a\nfunc Example() {\n\t// «total|sum»\n\t// Output:\n\t// ‹total|sum›: 1\n}"],
  ["a.js", "total sum", '/** @type {import("./‹total|sum›").A} The "«total|sum»". */'],
  ["a.rs", "result outcome", "fn f(«result|outcome»: std::result::Result<A, B>) {}"],
  ["a.pl", "total sum", "my $«total|sum» = qw(‹total|sum›); $«total|sum» =~ /‹total|sum›/;"],
  ["a.blade.php", "total sum", "@if($«total|sum») ‹total|sum› @endif"],
  ["a.json", "userId uid", '{"‹userId|uid›": 1}'],
  ["a.sql", "userId uid", "create table a (‹user_id|uid› int);"],
  ["a.md", "type kind", "The ‹type|kind› is Content-Type."],
])("a rename knows what a word is in %s: %s", async (name, names, text) => {
  const { run, contents } = await project({ [name]: sideOf(text, 0) });
  const rename = ["--rename", ...names.split(" "), "--allow-merge", "--write", "--json"];
  const { left, refused } = JSON.parse((await run(...rename)).stdout);
  expect([contents()[name], refused]).toEqual([sideOf(text, 1), []]);
  const listed = left.filter(({ reason }) => reason !== "syntax").flatMap(({ lines }) => lines);
  expect(new Set(listed)).toEqual(new Set(text.split("\n").flatMap((line, i) => (line.includes("‹") ? i + 1 : []))));
  await run(...rename, "--everywhere");
  expect(contents()[name]).toBe(sideOf(text, 2));
});

test("a rename lists what stays, and the files that have the old name", async () => {
  const { run } = await project({
    "a.py": 'import parse_config\nf("parse_config")\n\ng("parseConfig")\n',
    "parse_config.py": "",
    "ParseConfig/a.txt": "",
    "ParseConfig/b.yml": "parse-config: 1\n",
    "README.md": "parseConfig\n",
  });
  expect(
    (await run("--rename", "parseConfig", "load")).stderr,
  ).toBe(`left 2 lines of 1 file in strings, which --everywhere changes:
  a.py:2,4
left 1 line of 1 file in data and markup, which --everywhere changes:
  ParseConfig/b.yml:1
left 1 line of 1 file in prose, which --everywhere changes:
  README.md:1
left 2 paths with the old name; move them if imports need that:
  ParseConfig/
  parse_config.py
parse_config -> load  1 edit in 1 file
would make 1 edit in 1 file; --write makes them
`);
});

test.each([
  ["z.py", "userId = 1\nuser_id = 2\n", ["uid"], /in z.py, userId and user_id would both become uid; .*--allow-merge/],
  ["z.py", "userId = 1\nuid = 2\n", ["uid"], /in z.py, userId would become uid, which it has already/],
  ["z.json", '{"userId": 1, "uid": 2}', ["uid", "--everywhere"], /in z.json, userId would become uid/],
  ["z.py", 'a = {"userId": 1, "user_id": 2}\n', ["uid", "--everywhere"], /would both become uid/],
  ["z.go", "package a\nvar userId int\n", ["range"], /in z.go, userId would become range, which Go reserves/],
])("a rename that %s cannot take is refused whole: %j", async (name, text, args, message) => {
  const files = { "a.js": "let userId;\n", [name]: text };
  const { run, contents } = await project(files);
  for (const flags of [[], ["--write"], ["--check"]])
    expect(await run("--rename", "userId", ...args, ...flags)).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  expect(contents()).toEqual(files);
  expect((await run("--rename", "userId", ...args, "--allow-merge")).status).toBe(name === "z.go" ? 2 : 0);
});

test("words of comments and strings, other files and vendored files merge nothing", async () => {
  const { run, contents } = await project({
    "a.py": 'userId = "uid"  # the uid, or user_id\n',
    "b.py": "uid = 1  # userId\n",
    "vendor/c.py": "userId = user_id\n",
  });
  expect((await run("--rename", "userId", "uid", "--write")).status).toBe(0);
  expect(contents()).toMatchObject({ "a.py": 'uid = "uid"  # the uid, or uid\n', "b.py": "uid = 1  # uid\n" });
});

test("another case of a plain word stays if it is a library's", async () => {
  const { run, contents } = await project({
    "a.py": "from pathlib import Path\nPATH = 1\npath = Path(settings.PATH)\n",
    "a.go": "package a\nfunc f(b *testing.B) { n := b.N }\n",
  });
  expect((await run("--rename", "path", "place", "--write")).stderr).toMatch(
    /Path is left as it is, since the code takes it/,
  );
  await run("--rename", "n", "count", "--write");
  expect(contents()).toEqual({
    "a.py": "from pathlib import Path\nPLACE = 1\nplace = Path(settings.PLACE)\n",
    "a.go": "package a\nfunc f(b *testing.B) { count := b.N }\n",
  });
});

test.each([
  ["a.js", "error failure", 'const «error|failure» = new Error("x");'],
  ["a.js", "dirName folder", "const «dirName|folder» = path.dirname(__dirname);"],
  ["a.py", "init setup", "class A:\n  def __init__(self): self.«init|setup»()"],
  ["a.c", "file handle", "int f(FILE *«file|handle») { return sizeof __FILE__; }"],
  ["a.rs", "option flag", "fn f(«option|flag»: Option<u8>) {}"],
  ["a.rs", "option flag", "struct «Option|Flag»; fn f(«option|flag»: «Option|Flag») {}"],
  ["A.java", "objectMapper json", "import a.ObjectMapper;\nclass A { ObjectMapper «objectMapper|json»; }"],
  ["a.go", "statusCode code", "package a\nfunc f() { «statusCode|code» := r.StatusCode }"],
  ["a.sh", "user name", '«user|name»="$USER"'],
])("a name of the language or of a library stays in %s: %s", async (name, names, text) => {
  const vendored = { "vendor/b.go": "package b\nfunc StatusCode() {}\n" };
  const { run, contents } = await project({ [name]: sideOf(text, 0), ...vendored });
  await run("--rename", ...names.split(" "), "--write");
  expect(contents()[name]).toBe(sideOf(text, 1));
});
