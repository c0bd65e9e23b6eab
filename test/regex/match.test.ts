import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { describe, expect, test } from "vitest";
import { compileMatcher } from "../../src/regex/matcher.ts";

const re = String.raw;
const compile = (source, options = {}) => compileMatcher({ sources: [source].flat(), ...options });
const latin1 = (text) => Buffer.from(text, "latin1");

/** The text with each match in guillemets. Bytes that are not UTF-8 show as U+FFFD. */
function marked(matcher, text) {
  const bytes = Buffer.from(text);
  const cuts = [0, ...matcher.spans(bytes, 0, bytes.length), bytes.length];
  return cuts
    .slice(1)
    .map((end, i) => (i === 0 ? "" : i % 2 ? "«" : "»") + bytes.toString("utf8", cuts[i], end))
    .join("");
}

function lineNumbers(matcher, text) {
  const bytes = Buffer.from(text);
  return [...matcher.matchingLines(bytes, 0, bytes.length)].filter((_, i) => i % 3 === 2);
}

test.each([
  ["ab|abc", "abc", "«ab»c"],
  [["abc", "ab"], "abc ab", "«abc» «ab»"],
  ["aa", "aaaaa", "«aa»«aa»a"],
  [re`\w+_id`, "a größe_id", "a «größe_id»"],
  ["a.b", "a.b axb", "«a.b» axb", { fixedStrings: true }],
  ["ask", "ASK a\u017f\u212a", "«ASK» «a\u017f\u212a»", { case: "insensitive" }],
  ["ask", "ASK a\u017f\u212a", "«ASK» a\u017f\u212a", { case: "insensitive", noUnicode: true }],
  ["привет", "ПРИВЕТ", "«ПРИВЕТ»", { case: "insensitive" }],
  [re`foo\W`, "FOO!", "«FOO!»", { case: "smart" }],
  [re`(?<Name>f)\p{Lu}[[:upper:]]`, "FOO", "«FOO»", { case: "smart" }],
  [re`[F]oo`, "FOO", "FOO", { case: "smart" }],
  [re`\x46oo`, "FOO", "FOO", { case: "smart" }],
  [re`\p{Ll}`, "F", "F", { case: "smart" }],
  ["foo", "foo éfoo “foo” foo_", "«foo» éfoo “«foo»” foo_", { boundary: "word" }],
  ["foo", latin1("\xe9foo foo\xe9 \xabfoo"), "\ufffdfoo foo\ufffd \ufffd«foo»", { boundary: "word" }],
  [re`\bfoo\b`, latin1("\xe9foo\xe9"), "\ufffd«foo»\ufffd"],
  [re`,|\n`, "a,b", "a«,»b"],
  ["-x", "a-x -x", "a-x «-x»", { boundary: "word" }],
  ["foo", "éfoo", "é«foo»", { boundary: "word", noUnicode: true }],
  ["a|ab", "ab", "«ab»", { boundary: "line" }],
  ["a.b", "a\nb", "a\nb", { multiline: true }],
  ["a.b", "a\nb", "«a\nb»", { multiline: true, dotAll: true }],
  ["a$", "a\r\na\n", "«a»\r\n«a»\n", { multiline: true, crlf: true }],
  ["(?x) a \\  [b c] # [ not a class\n d", "a cd", "«a cd»"],
  ["[X-[]]", "[] a]", "«[]» a]"],
  ["[]a][^]]", "]] ]x", "]«] »«]x»"],
  [re`\w|\.|\x{F0001}`, "a.\u{F0000}\u{F0001}", "«a»«.»\u{F0000}«\u{F0001}»"],
  ["a.b", latin1("a\xe9b a-b"), "a\ufffdb «a-b»"],
  ["a(?-u:.)b", latin1("a\xe9b"), "«a\ufffdb»"],
  [re`\w(?-u:\xFF)`, Buffer.from([0xc3, 0xa9, 0xff]), "«é\ufffd»"],
  [re`[\xE9]`, latin1("\xc9 \xe9"), "\ufffd «\ufffd»", { case: "insensitive", noUnicode: true }],
  ["x*", "é", "«»\ufffd«»\ufffd«»"],
  [[], "a", "a"],
])("%s in %j", (source, text, expected, options = {}) => {
  expect(marked(compile(source, options), text)).toBe(expected);
});

test.each([
  ["", "a\n\nb", [0, 1, 2]],
  ["^$", "a\n\nb\n", [1]],
  [re`a\sb`, "a\nb\na b", [2]],
  [re`\Aa\z`, "b\na\nab\na", [1, 3]],
  ["a$", "a\r\na\n", [1]],
  ["a$", "a\r\na\n", [0, 1], { crlf: true }],
  [re`a\nb`, "x\0a\nb\0", [1], { nullData: true }],
])("lines of %j in %j", (source, text, expected, options = {}) => {
  expect(lineNumbers(compile(source, options), text)).toEqual(expected);
});

test("groups keep their numbers and names", () => {
  const matcher = compile("(x){0}(?<first>a)|(é)");
  expect(matcher.groupNames).toEqual([undefined, undefined, "first", undefined]);
  expect(matcher.captures(Buffer.from("-aé"), 1, 4)).toEqual([
    [[1, 2], undefined, [1, 2], undefined],
    [[2, 4], undefined, undefined, [2, 4]],
  ]);
});

test("a pattern tells what it needs of the searcher", () => {
  const crosses = (source) => compile(source, { multiline: true }).canMatchLineEnd;
  expect([re`a\sb`, "^a", "a.b"].map(crosses)).toEqual([true, true, false]);
  expect(compile(re`^a\sb`).canMatchLineEnd).toBe(false);
  expect([re`a\x00`, re`[\x00]`, re`[\x00a]`, "."].map((source) => compile(source).needsNul)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test.each(
  [
    [["fine", re`\w+(`], "    \\w+(\n       ^\nerror: unclosed group\nTo match a special character"],
    ["[z-a]", "    [z-a]\n     ^^^\nerror: invalid character class range"],
    ["[a", "unclosed character class"],
    ["a\\", "incomplete escape"],
    ["a(?=b)", "look-around, including look-ahead and look-behind, is not supported\nMatch the surrounding"],
    [re`(a)\1`, "backreferences are not supported"],
    [re`x\p{Nope}`, "Unicode property not found"],
    [re`a\nb`, "use -U"],
    [re`a[\r\n]`, "use -U", { crlf: true }],
    ["a\nb", "use -U", { fixedStrings: true }],
    [re`\pL`, "Unicode not allowed", { noUnicode: true }],
    ["[é]", "Unicode not allowed", { noUnicode: true }],
    [re`\b(?-u:\xFF)`, "raw bytes and Unicode word boundaries"],
    ["((a{999}){999}){999}", "too large"],
    [`${"(".repeat(5000)}a${")".repeat(5000)}`, "nested"],
  ].map(([source, message, options]) => ({ source, message, options })),
)("refuses with $message", ({ source, message, options }) => {
  expect(() => compile(source, options)).toThrow(
    expect.objectContaining({ code: "bad-regex", message: expect.stringContaining(message) }),
  );
});

describe("size", () => {
  test("nested loops finish on a line that almost matches", () => {
    expect(lineNumbers(compile("(a+)+$"), `${"a".repeat(50_000)}!\naaa`)).toEqual([1]);
  });

  test("a line may be longer than a window, and hold more matches than one", () => {
    const text = Buffer.from(`x\n${"ab".repeat(200_000)}\nab`);
    expect([...compile("ba").matchingLines(text, 0, text.length)]).toEqual([2, 400_003, 1]);
    expect(compile("b").spans(text, 2, 400_002)).toHaveLength(400_000);
  });

  test("a literal may be longer than a needle", () => {
    const long = "abc".repeat(200);
    expect(lineNumbers(compile(`${long}x`), `${long}y\n${long}x`)).toEqual([1]);
  });

  test("a large count of a Unicode class compiles", () => {
    expect(lineNumbers(compile(re`\w{1500}`), `${"é".repeat(1499)}\n${"é中".repeat(750)}`)).toEqual([1]);
  });

  test("ten thousand literals are found in any case", () => {
    const words = Array.from({ length: 10_000 }, (_, i) => `${(i * 7919).toString(36)}_some_key`);
    const matcher = compile(words, { case: "insensitive", boundary: "word" });
    const text = `${words[9999].toUpperCase()}\n${words[5]}x\n“${words[7]}”`;
    expect(lineNumbers(matcher, text)).toEqual([0, 2]);
  });

  test("the library's memory stays bounded, and a matcher outlives its compiled form", () => {
    const memory = () => createRequire(import.meta.url)("rregex").__wasm.memory.buffer.byteLength;
    const first = compile("a+b+c");
    expect(marked(first, "aabc")).toBe("«aabc»");
    // Together these leave 90 MB behind.
    for (let i = 0; i < 150; i++) {
      compile(`(?:a|bc){5000}${i}`);
      expect(memory()).toBeLessThan(64 << 20);
    }
    expect(marked(first, "aabc")).toBe("«aabc»");
  });
});

test("literals do not load the regex library", () => {
  const script = re`
    import { createRequire } from "node:module";
    import { compileMatcher } from "./src/regex/matcher.ts";
    const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes("rregex"));
    const text = Buffer.from("“ask”a.b\n");
    const loadsAfter = (source) => {
      const matcher = compileMatcher({ sources: [source], case: "smart", boundary: "word" });
      return [matcher.matchingLines(text, 0, text.length).length / 3, matcher.spans(text, 0, 12).length / 2, isLoaded()];
    };
    console.log(JSON.stringify(["ask|a\\.b", "as+k"].map(loadsAfter)));`;
  const output = execFileSync(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], {
    encoding: "utf8",
  });
  expect(JSON.parse(output)).toEqual([
    [1, 2, false],
    [1, 1, true],
  ]);
});
