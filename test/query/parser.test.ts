import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseQuery, QUERY_LIMITS } from "../../src/query/parser.ts";
import { leavesOf, show } from "../../src/query/query.ts";

const table = (rows) => test.each(rows)("%s", (query, shown) => expect(show(parseQuery(query).condition)).toBe(shown));

describe("code is text", () => {
  table([
    ["std::vector", "<std::vector>"],
    ["path::PathBuf", "<path::PathBuf>"],
    ["foo(", "<foo(>"],
    ["foo(bar)", "<foo(bar)>"],
    ["foo(a, b)", "(and <foo(a,> <b)>)"],
    ['log(a, "b c")', '(and <log(a,> <"b> <c")>)'],
    ["(int)x", "<(int)x>"],
    ["(void *)p", "(and <(void> <*)p>)"],
    ["() => {}", "(and <()> <=>> <{}>)"],
    ["(a b", "(and <(a> <b>)"],
    ["a)", "<a)>"],
    ["1 << 7", "(and <1> <<<> <7>)"],
    ["key:value", "<key:value>"],
    ["user:", "<user:>"],
    ["type:module", "<type:module>"],
    ["/api/users/", "</api/users/>"],
    ["a / b / c", "(and <a> </> <b> </> <c>)"],
    ["/* note */", "(and </*> <note> <*/>)"],
    ["//", "<//>"],
    ['"', '<">'],
    ['""', '<"">'],
    ['"name":', '<"name":>'],
    ["--force ->next -1 -", "(and <--force> <->next> <-1> <->)"],
    ["-(a", "<-(a>"],
    ["NOT NULL", "(and <NOT> <NULL>)"],
    ["a or b", "(and <a> <or> <b>)"],
    ["OR a AND", "(and <OR> <a> <AND>)"],
    ["constructor:x", "<constructor:x>"],
  ]);
});

describe("phrases and regexes", () => {
  table([
    ['"rm -rf"', '"rm -rf"'],
    ['"say \\"hi\\""', '"say \\"hi\\""'],
    ['"a\\n" "b\\\\"', '(and "a\\\\n" "b\\\\")'],
    ['"file:x"', '"file:x"'],
    ['"OR"', '"OR"'],
    ["/run[(]/ file:.c", "(and /run[(]/ path:<.c>)"],
    ["/func \\w+/", "/func \\w+/"],
    ["/a\\/b/", "/a\\/b/"],
    ["regex:a.*b", "/a.*b/"],
    ['c:"a b" content:/x/ content:y', '(and content:"a b" content:/x/ content:<y>)'],
  ]);
});

describe("operators", () => {
  table([
    ["a b OR c AND d", "(or (and <a> <b>) (and <c> <d>))"],
    ["a (b OR c)", "(and <a> (or <b> <c>))"],
    ["((a b) c)", "(and <a> <b> <c>)"],
    ["( a OR b )", "(or <a> <b>)"],
    ['(f(x) OR "a b")', '(or <f(x)> "a b")'],
    ["(f( OR /g/)", "(or <f(> /g/)"],
    ["a NOT b", "(and <a> (not <b>))"],
    ["a AND NOT (b OR c)", "(and <a> (not (or <b> <c>)))"],
    ["a OR OR b", "(or <a> (and <OR> <b>))"],
    ['a -b -"c d" -/e/ -(f g) -é', '(and <a> (not <b>) (not "c d") (not /e/) (not (and <f> <g>)) (not <é>))'],
    ["", "(and)"],
  ]);
});

describe("filters", () => {
  table([
    ["r:a user:b f:c b:d symbol:e", "(and repo:<a> org:<b> path:<c> branch:<d> sym:<e>)"],
    ['path:*.go filename:"a b" file:/\\.c$/', '(and path:glob<*.go> filename:"a b" path:/\\.c$/)'],
    ['(lang:golang OR language:"Vim script") -is:test', "(and (or lang:Go lang:Vim script) (not is:test))"],
    ["is:red", "<is:red>"],
    ["a case:yes -type:file", "(and <a> (not <type:file>))"],
  ]);

  test("settings hold for the whole query", () => {
    expect(parseQuery("(a case:auto) type:file in:code").settings).toEqual({ case: "auto", type: "file", in: "code" });
  });

  test("an unknown language gets a hint", () => {
    expect(() => parseQuery("lang:pyhton")).toThrow("did you mean lang:python?");
    expect(() => parseQuery("lang:qqqqqqqq")).toThrow("in quotes");
  });
});

test.each([
  ["lang:c 1 <<  7 -foo", "1 <<  7"],
  ['if (x) return "a"', 'if (x) return "a"'],
  ["a file:b /c/ d", "a d"],
])("the text of %s", (query, text) => {
  expect(parseQuery(query).text).toBe(text);
});

test("a query past a limit is refused", () => {
  const nested = (depth) => `${"(".repeat(depth)}a${")".repeat(depth)}`;
  expect(show(parseQuery(nested(QUERY_LIMITS.nesting)).condition)).toBe("<a>");
  expect(() => parseQuery(nested(2000))).toThrow("levels of parentheses");
  expect(() => parseQuery("a ".repeat(QUERY_LIMITS.terms + 1))).toThrow("128 terms");
  expect(() => parseQuery("a".repeat(QUERY_LIMITS.characters + 1))).toThrow("4096 characters");
});

test("any mix of syntax parses, and loses no word", () => {
  const piece = fc.constantFrom("(", ")", '"', "/", "\\", "-", " ", " ", " OR ", " NOT ", " AND ", "f:", "w", "\n");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 16 }), (pieces) => {
      const { condition } = parseQuery(pieces.join(""));
      expect(show(condition).split("w").length).toBe(pieces.join("").split("w").length);
      for (const { leaf } of leavesOf(condition)) expect(leaf.text ?? leaf.value.text).not.toBe("");
    }),
    { seed: 1, numRuns: 5000 },
  );
});
