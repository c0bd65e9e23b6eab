import { mkdtempSync, realpathSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, test } from "vitest";
import { git, writeFiles } from "../../../support/files.ts";
import { expectAsRipgrep, openEngine, unindexed } from "../../../support/grep.ts";

const latin1 = (text) => Buffer.from(text, "latin1");
const filler = (count) => "some filler text\n".repeat(count);

const FILES = {
  ".gitignore": "out/\n*.log\n",
  ".hidden/h.txt": "a hidden fox\n",
  "out/built.js": "fox()\n",
  "run.log": "fox ran\n",
  "a.txt": "the quick fox\n  jumps over\n\nthe lazy dog\none\ntwo\nthree\nfox and Fox, foxes\nlast fox",
  "crlf.txt": "fox one\r\n\ttwo fox\r\nthree\r\n",
  "empty.txt": "",
  "long.txt": `fox ${"é👩‍👩‍👧e\u0301".repeat(9)} fox fox\n${" ".repeat(30)}fox\n${"x".repeat(50)}\n`,
  "src/lib.rs": "fn fox(a: u8) {\n    dog(a);\n}\n",
  "src/deep/a b.py": "def fox():\n    pass\n",
  "enc/bom.txt": "\ufefffox first\nfox second",
  "enc/latin1.txt": latin1("d\xe9j\xe0 \x80 fox\n"),
  "enc/le.txt": Buffer.from("\ufeffwide fox é\r\nend", "utf16le"),
  "enc/plain16.txt": Buffer.from("unmarked fox\n", "utf16le"),
  "enc/sjis.txt": latin1("\x8c\xcf fox\n"),
  "bin/early.bin": "fox\n\0fox\nfox\0dog\0",
  "bin/late.bin": `fox\n${filler(3850)}fox near\n${filler(10)}fox far\n${filler(4000)}\0\nfox after\n`,
  "zip/a.gz": gzipSync("packed fox\n"),
  "zip/broken.gz": "no gzip fox\n",
  "conf/patterns": "lazy\r\nth.ee\n",
  "conf/blank": "lazy\n\n",
  "conf/ignore": "*.txt\n",
  "conf/rc": "# comment\n\n  --max-count=1\r\n--glob\n*.txt\n-i\n",
};

/** Arguments are parted by spaces; `∅` stands for an empty one. */
const CASES = {
  patterns: `fox | -i FOX | -S fox | -S Fox | -i -s fox | -w fox | -x one | -w -x fox | -F fox( | -e fox -e dog | ∅ a.txt | absent
    | -f conf/patterns | -f conf/blank a.txt | -f empty.txt | -v -f empty.txt a.txt | -f missing | fox( | a\\nb | \\x00 | -a \\x00 bin
    | --no-unicode -o \\w+ enc | --engine auto fox | --crlf -o \\w+$ crlf.txt | --null-data fox bin/early.bin a.txt | -- -x
    | --null-data --crlf fox | -o $ a.txt | --column $ | --count-matches x* a.txt`,
  selection: `-v fox a.txt | -m1 fox | -m0 fox | -m2 -v fox a.txt | -C1 fox | -n -A2 -B1 the | -A1 -C3 dog | -m1 -A9 -n fox a.txt
    | --passthru fox a.txt crlf.txt | --passthru -m1 -n fox a.txt | --passthru -A1 fox | -A1 --passthru dog a.txt | -v -C1 -n e a.txt
    | --stop-on-nonmatch -n o a.txt | --stop-on-nonmatch -A1 fox | -B5000 -n far bin | -C1 --no-context-separator fox
    | -C1 --context-separator=\\t\\x41 fox | -n -C1 --field-match-separator=\\0 --field-context-separator ∅ fox`,
  multiline: `-U fox\\s+jumps | -Un one\\ntwo | -U --column o\\nt | -Uo -n -b x\\s+j | -U --vimgrep (?s)the.*?o | -Uc \\n | -U -v one\\ntwo a.txt
    | -U -C1 -n one\\ntwo | -U -r X \\n a.txt | -U --json e\\nt | -U --multiline-dotall lazy.*two | -U fox$ | -U -m1 e\\n a.txt
    | -U --color=always -n e\\nt | -U --passthru e\\nt a.txt | -Un fox\\s+after | -U fox | -U --stats o\\s+t | -U -m1 -A3 -n e$ a.txt
    | -U --crlf one\\r\\n`,
  summaries: `-c fox | -c -o fox | --count-matches fox | --count-matches -v fox | -c --include-zero fox | -cI fox | -c fox a.txt | -l fox
    | -l0 fox | -c0 fox | --files-without-match fox | -q fox | -q absent | -q fox missing a.txt | -l -c fox | --json --no-json fox
    | -q --files-without-match fox | --stats fox | --stats -l fox | --stats -m1 fox | --stats -q fox | --stats -C1 --heading fox`,
  layout: `-n fox | --column fox | -b fox | -ob fox | --vimgrep fox | --vimgrep --no-column fox a.txt | --heading fox | --heading -C1 -0 fox
    | -H fox a.txt | -I fox | -nN fox | -0 fox | --trim fox | --path-separator=\\ fox | --path-separator=ab fox | -M12 fox | -M13 -C1 fox
    | -M8 --column fox | -M8 --max-columns-preview fox | -M8 --max-columns-preview --column --trim fox | -M2 -o fox | -M0 fox`,
  replacement: `-r [$0] fox | -o -r $2$1 (f)(ox) | -r $$\${n}x$nx$ (?P<n>fox) | -r ∅ fox | --vimgrep -r longer fox | -v -C1 -r X fox a.txt
    | --crlf -r X fox$ | -M9 -r X fox | -r $1 (a)?fox`,
  json: `--json fox | --json -C1 fox | --json -v fox a.txt | --json -r X fox | --json -N dog | --json -q fox | --json -m1 fox
    | --json --binary fox bin | --json absent`,
  colour: `--color=always fox | -p fox | -p --color=never fox | --color=ansi --column -b -C1 fox | -p -o fox | -p --vimgrep fox | -p -c fox
    | -p -l fox | -p --files | -p -v -C1 fox a.txt | -p -M8 --max-columns-preview fox | -p -M8 fox | -p -r X fox | -p o? a.txt
    | -p --colors match:none fox | -p --colors match:bg:1,0x2,3 --colors match:style:intense --colors line:fg:200 fox
    | -p --colors highlight:bg:yellow --colors path:style:underline --colors match:style:nobold -C1 fox
    | --colors match:fg:pink fox | --colors all:none fox | --colors match:style fox`,
  links: `-p --hyperlink-format default fox | -p --hyperlink-format vscode fox | --color=always --hyperlink-format kitty -n fox
    | -p --hyperlink-format x://{{{path}}} -l fox | -p --hyperlink-format file --files | --hyperlink-format vscode fox
    | --hyperlink-format {path} fox | --hyperlink-format x://{path}{column} fox | --hyperlink-format x://{path fox | --hyperlink-format no fox`,
  binary: `fox bin | fox bin/early.bin | fox bin/late.bin | --no-mmap fox bin/late.bin | fox bin/early.bin src | --mmap fox bin | -a fox bin
    | --binary fox | -uuu fox | -c fox bin/early.bin | -c --binary fox bin | x bin | -l after | -c near | -a --no-text fox bin`,
  encodings: `-b fox enc | -E latin1 fox enc | -E utf-16le fox enc | -E sjis 狐 | -E none fox enc | -E utf-8 fox enc | -E klingon fox
    | -E latin1 --no-encoding fox enc`,
  files: `--files | --files -0 src | --files -q | --files --hidden -g !.git | --files -g absent | -g absent fox | -g absent fox . | fox missing
    | fox src/ ./a.txt src/deep/.. | fox ∅ | -. fox | -u fox | -uu -C1 fox | -uuuu fox | --no-ignore --ignore-vcs fox | -L fox | fox link
    | -g *.log -g *.rs fox | --iglob *.RS fox | -t py -t rust fox | -T txt fox | -t nope fox | --type-add w:*.bin -t w -l fox | -d1 fox
    | --max-filesize 1K -l fox | --max-filesize 1k fox | --ignore-file conf/ignore fox | --ignore-file missing dog | --sortr path fox
    | --sort modified -l fox a.txt src | --sortr modified --files src a.txt | --type-clear rust -t rust fox | -j4 --line-buffered dog`,
  converters: `-z fox zip/a.gz | -z fox zip | -z --no-search-zip fox zip | --pre cat fox src | --pre wc --pre-glob *.rs \\d src
    | --pre false fox a.txt | --pre absent-program fox a.txt | --pre false --pre ∅ fox a.txt`,
};

const argsOf = (line) => line.split(" ").map((arg) => arg.replace("∅", ""));
const cwd = realpathSync(mkdtempSync(join(tmpdir(), "dowse-")));
const env = { PATH: process.env.PATH };
const indexed = await openEngine();
const engines = [unindexed, indexed];

beforeAll(async () => {
  git(cwd, "init", "--template=");
  writeFiles(cwd, FILES);
  symlinkSync("src", join(cwd, "link"));
  for (const [age, path] of ["src/lib.rs", "a.txt", "src/deep/a b.py"].entries()) utimesSync(join(cwd, path), age, age);
  await indexed.index(cwd);
});
afterAll(() => rmSync(cwd, { recursive: true }));

describe.each(Object.entries(CASES))("%s", (_, cases) => {
  test.each(cases.split(/\s+\| /))("%s", (line) => expectAsRipgrep(argsOf(line), { cwd, env, engines }));
});

test.each([
  ["fox", "a fox\nno\nfox"],
  ["-Hn fox - a.txt", "a fox\n"],
  ["-c fox", ""],
  ["fox", "fox\n\0fox\n"],
  ["-U a\\nb", "a\nb\n"],
  ["fox", Buffer.from("\ufefffox\n", "utf16le")],
  ["-f -", "lazy\n"],
  ["-f - -", "lazy\n"],
  ["--files", "fox\n"],
])("%s with standard input %j", (line, stdin) => expectAsRipgrep(argsOf(line), { cwd, stdin, engines }));

test.each([
  ["FOX", "conf/rc"],
  ["-s -m2 fox", "conf/rc"],
  ["--no-config fox", "conf/rc"],
  ["dog", "missing"],
])("%s with the configuration file %s", (line, RIPGREP_CONFIG_PATH) =>
  expectAsRipgrep(argsOf(line), { cwd, env: { RIPGREP_CONFIG_PATH }, engines }),
);
