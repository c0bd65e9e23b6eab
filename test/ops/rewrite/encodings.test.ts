import { expect, test } from "vitest";
import { project } from "./support.ts";

// One character for each byte. In Shift-JIS, 83 69 is ナ, 95 69 is 品, 95 5C is 表 and 81 42 is a full stop.
const JAPANESE = "/* \x83\x69\x83\x72 \x95\x69\x81\x42 */\n";
const LATIN = "# Betr\xe4ge f\xfcr caf\xe9 \n";

async function rewritten(name, text, args) {
  const { run, contents } = await project({ [name]: Buffer.from(text, "latin1") });
  const { status, stderr } = await run(...args, "--write");
  return { status, stderr, text: contents("latin1")[name] };
}

test.each([
  ["a.c", `${JAPANESE}int i;`, ["--word", "i", "idx"], `${JAPANESE}int idx;`],
  ["a.c", `${JAPANESE}int i;`, ["--rename", "i", "idx"], `${JAPANESE}int idx;`],
  ["a.c", `${JAPANESE}int x = f("\x95\x69");`, ["f($A)", "g($A)"], `${JAPANESE}int x = g("\x95\x69");`],
  ["a.py", `${LATIN}ge = "\xabge\xbb"`, ["--word", "ge", "x"], `${LATIN}x = "\xabx\xbb"`],
  ["a.py", `${LATIN}caf = 1`, ["--rename", "caf", "bar"], `${LATIN}bar = 1`],
  ["a.py", LATIN, ["--regex", "ge ", "gen "], LATIN.replace("ge ", "gen ")],
  ["a.py", LATIN, ["--regex", "# (.*)", "## $1"], `#${LATIN}`],
  ["a.py", LATIN, ["--regex", "(?-u:\\xE9)", "e"], LATIN.replace("\xe9", "e")],
  ["a.txt", "\xff \xc2\xabge\xc2\xbb", ["--word", "ge", "x"], "\xff \xc2\xabx\xc2\xbb"],
  ["a.py", "# coding: utf-8\na = 1", ["--word", "a", "ü"], "# coding: utf-8\n\xc3\xbc = 1"],
])("an edit that is right in every encoding that fits is made: %s %j %j", async (name, before, args, after) => {
  expect(await rewritten(name, before, args)).toMatchObject({ status: 0, text: after });
});

test.each([
  ["a.py", `${LATIN}a = "Kosten"`, ["--word", "Kosten", "Gebühr"], /not ASCII/],
  ["a.py", `${LATIN}f(1)`, ["f($A)", 'f($A, "é")'], /not ASCII/],
  ["a.py", '# -*- coding: latin-1 -*-\na = "Kosten"', ["--word", "Kosten", "Gebühr"], /not ASCII/],
  ["a.xml", '<?xml version="1.0" encoding="ISO-8859-1"?><a>x</a>', ["--word", "x", "é"], /not ASCII/],
  ["a.c", `${JAPANESE}int i;`, ["--regex", "i", "j"], /part of a character/],
  ["a.txt", "\x95\x69 i", ["--word", "i", "j"], /part of a character/],
  ["a.py", LATIN, ["--regex", "\\bcaf\\b", "bar"], /part of a character or a word/],
  ["a.c", `${JAPANESE}int x = f(1); char *s = "\x95\x5c";`, ["--rename", "x", "y"], /backslash/],
  ["a.py", LATIN, ["--word", "café", "bar"], /beyond ASCII/],
  ["a.py", "gr\xf6\xdfe = 1", ["--rename", "größe", "size"], /beyond ASCII/],
  ["a.py", LATIN, ["--regex", "#.*", ""], /beyond ASCII/],
  ["a.py", 'a = "caf\xe9"', ["--regex", '"(.*)"', "'$1'"], /beyond ASCII/],
  ["a.txt", "5 \x80", ["--regex", "€", "EUR"], /beyond ASCII/],
  ["a.txt", "\xec\xe8\xf0", ["--word", "мир", "world"], /beyond ASCII/],
  ["a.c", JAPANESE, ["--word", "品", "item"], /beyond ASCII/],
  ["a.txt", "\x1b$B%i$i\x1b(B i", ["--word", "i", "j"], /ISO 2022/],
  ["a.txt", "\x1b$)C\x0e0i\x0f", ["--regex", "i", "j"], /ISO 2022/],
])("any other refuses the file by name: %s %j %j", async (name, text, args, reason) => {
  const outcome = await rewritten(name, text, args);
  expect(outcome).toEqual({ status: 2, text, stderr: expect.stringMatching(reason) });
  expect(outcome.stderr).toContain(`not changed: ${name}: `);
});
