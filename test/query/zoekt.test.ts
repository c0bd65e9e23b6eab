import { expect, test } from "vitest";
import { show } from "../../src/query/query.ts";
import { translateGoRegex } from "../../src/query/zoekt/go-regex.ts";
import { parseZoektQuery } from "../../src/query/zoekt/parser.ts";
import { compileMatcher } from "../../src/regex/matcher.ts";

test.each([
  ["", "(and)"],
  ["needle", '"needle"'],
  ["Needle", '"Needle"!'],
  ["a b or c", '(or (and "a" "b") "c")'],
  ["a and b OR c", '(and "a" "and" "b" "OR"! "c")'],
  ['"or" x:y', '(and "or" "x:y")'],
  ["a (b or c) -(d e)", '(and "a" (or "b" "c") (not (and "d" "e")))'],
  ["(a|b)c", "/(?:a|b)c/"],
  ["(f:a)", "/(?:f:a)/"],
  ["--a - b", '(and (not (not "a")) (not "b"))'],
  ['"a b"c', '"a bc"'],
  ['"a.b" "a\\.b" "a\\\\.b"', '(and /a.b/ /a.b/ "a.b")'],
  ['"f:a" a\\ b \\(', '(and "f:a" "a b" "(")'],
  ["c:a content:b regex:c", '(and content:"a" content:"b" "c")'],
  ["f:\\.go$ file:README f:", "(and path:/\\.go$/ path:/README/!)"],
  ["case:no r:Api f:Read Text", '(and repo:/Api/! path:/Read/ "Text")'],
  ["a (b case:no) (c d) case:yes", '(and "a"! "b" "c"! "d"!)'],
  [
    "a\\w a\\W a\\d a[^A]",
    "(and /a[0-9A-Z_a-z]/! (or content:/a[[^0-9A-Z_a-z]]/ path:/a[[^0-9A-Z_a-z]]/) /a[0-9]/ (or content:/a[[^A]]/! path:/a[[^A]]/!))",
  ],
  ["sym:^Parse sym:run", '(and sym:/^Parse/! sym:"run")'],
  ["c:a\\nb", "content:/a\\x{a}b/"],
  ["lang:golang lang:emacs_lisp", "(and lang:Go lang:Emacs Lisp)"],
  ["lang:nosuch or meta.team:x", "(or)"],
  ["b:HEAD branch:v1.2", '(and branch:"HEAD" branch:/v1\\.2/!)'],
  ["archived:no fork:yes public:no", "(and (not is:archived) is:fork (not is:public))"],
  ["a or b type:file", '(file (or "a" "b"))'],
  ["(t:repo f:go.mod) a type:filematch", '(and (repo path:/go.mod/) "a")'],
])("%s", (source, expected) => {
  expect(show(parseZoektQuery(source).condition)).toBe(expected);
});

test.each([
  ["a or", "should have operand"],
  ["or a", "should have operand"],
  ["a -", "needs an argument"],
  ["(a b", "missing close paren"],
  ["a)", "closes nothing"],
  ['"a', "unterminated"],
  ["a\\", "lone \\"],
  ["sym:", "must have an argument"],
  ["case:maybe", "want {yes,no,auto}"],
  ["fork:only", "want {yes,no}"],
  ["type:diff", "unknown type"],
  ["-case:yes", "cannot be negated"],
  ["meta.team", "meta.KEY:REGEX"],
  ["foo(", "missing closing )"],
  ["c++", "nested repetition"],
  ["*a", "missing argument"],
  ["a{1001}", "repeat count"],
  ["[b-a]", "class range"],
  ["[a", "missing closing ]"],
  ["[[:nosuch:]]", "invalid character class"],
  ["(?=a)", "look-around"],
  ["(a)\\1", "escape sequence \\1"],
  ["\\u0041", "escape sequence \\u"],
  ["a ".repeat(129), "at most 128 terms"],
  [`${"-".repeat(4000)}a`, "at most 32 levels"],
])("%s is refused", (source, message) => {
  expect(() => parseZoektQuery(source)).toThrow(message);
});

test.each([
  ["\\Qa.b\\E+\\Q(", "axb( a.bb(", ["a.bb("]],
  ["\\101\\0\\x41\\x{e9}", "A\0Aé", ["A\0Aé"]],
  ["\\w+", "größe_1", ["gr", "e_1"]],
  ["\\d", "٣3", ["3"]],
  ["\\s", "\v\u00a0\f", ["\f"]],
  ["\\bb\\b", "ab éb", ["b"]],
  ["a\\B", "aé ab", ["a"]],
  ["a{,2}{}b{01}", "aa a{,2}{}b{01}", ["a{,2}{}b{01}"]],
  ["a{2,}?", "aaaaa", ["aa", "aa"]],
  ["\\<a\\>\\_", "a <a>_", ["<a>_"]],
  ["[][&&a-c-e~~]+", "d][&b-e~", ["][&b-e~"]],
  ["[^\\W\\d]+", "ab1 c", ["ab", "c"]],
  ["[[:^alpha:]x]+", "a1xb", ["1x"]],
  ["\\p{^Greek}\\P{^Greek}\\pN", "αα1 aα1", ["aα1"]],
  ["(?ii)a(?-i:b)(?P<n>c)(?<n2>d)", "ABCD AbCD", ["AbCD"]],
  ["(?U)a+", "aa", ["a", "a"]],
  ["^a\\s+b$", "a\n b\nc", ["a\n b"]],
  ["\\Aa|b\\z", "a\nab\nb", ["a", "b"]],
  ["(?s)a.b", "a\nb", ["a\nb"]],
  ["a.*$", "ab\r\n", ["ab"]],
  ["\\r$", "a\r\n", ["\r"]],
])("the Go regex %s", (go, text, expected) => {
  const { source, isMultiline } = translateGoRegex(go);
  const bytes = Buffer.from(text);
  const spans = compileMatcher({ sources: [source], multiline: isMultiline, crlf: true }).spans(bytes, 0, bytes.length);
  expect(spans.flatMap((at, i) => (i % 2 ? bytes.toString("utf8", spans[i - 1], at) : []))).toEqual(expected);
});
