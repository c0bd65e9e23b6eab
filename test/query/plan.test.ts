import fc from "fast-check";
import { expect, test } from "vitest";
import { ALL, and, NONE, or, planOf, showPlan } from "../../src/query/planner.ts";
import { compileMatcher } from "../../src/regex/matcher.ts";
import { patterns, regexes, runs, texts } from "../support/patterns.ts";
import { holds } from "../support/plan-oracle.ts";

const re = String.raw;
const plan = (source, options = {}) => planOf(compileMatcher({ sources: [source].flat(), ...options }));

test.each([
  ["mutex_lock", "mutex_lock"],
  ["out of memory", "(and <memory <of> out>)"],
  [re`\bfoo\b`, "<foo>"],
  ["^foo$", "<foo>"],
  [re`\Bfoo\B`, "foo"],
  [re`(?-u:\b)foo`, "foo"],
  ["foo", "<foo>", { boundary: "word" }],
  ["foo", "foo", { boundary: "word", noUnicode: true }],
  ["ok", "[Oo][Kk\u212a]", { case: "insensitive" }],
  ["a.b(", '(and "(" "." <b> a>)', { fixedStrings: true }],
  [re`\w+_probe\(`, '(and "(" _probe>)'],
  [re`get\w\wName`, re`get\w\wName`],
  ["[A-Z]+_SUSPEND", "[A-Z]_SUSPEND"],
  ["-[0-9]{2}-", '(and "-" <[0-9][0-9]>)'],
  ["log.in", "(and in log)"],
  [re`if\s*\(`, '(and "(" if>)'],
  [re`if\s*x`, "(and if x)"],
  [re`int\s+main`, "(and <main int>)"],
  [re`\)\s*\{\s*\};`, '(and "){" "{}" "};")'],
  [re`\)\s*\{`, '(and ")" "{")', { multiline: true }],
  [re`\)\s*\{`, '(and ")" "{")', { nullData: true }],
  [re`a\nb`, "(and <b a>)", { multiline: true }],
  ["[<>]=", '(or "<=" ">=")'],
  ["load_(cached_)?file", "(or load_cached_file load_file)"],
  ["static (int|void) f", "(and (or <int> <void>) <f static>)"],
  ["foo|foo.*bar", "foo"],
  ["(tick){2,}", "ticktick"],
  ["foo|", "(all)"],
  [re`\w+\s\w+`, "(all)"],
  ["a[a&&b]", "(none)"],
  [[], "(none)"],
  ["“", "(nonAscii)"],
  [re`\p{Han}`, "(nonAscii)"],
  [re`\xE9t`, "(and (nonAscii) t)", { noUnicode: true }],
  ["^.{400,}$", "(length 399)"],
  [re`\S{64}`, "(length 64)"],
  ["(?s).{400}", "(all)", { multiline: true }],
])("%s asks for %s", (source, expected, options = {}) => {
  expect(showPlan(plan(source, options))).toBe(expected);
});

test("and and or simplify", () => {
  const [a, b, c] = ["a", "b", "c"].map((source) => plan(source));
  expect([and([]), or([]), and([a, NONE]), or([a, ALL]), and([a, ALL, a])]).toEqual([ALL, NONE, NONE, ALL, a]);
  expect(showPlan(and([c, and([b, a])]))).toBe("(and a b c)");
  expect(showPlan(or([and([a, b]), and([c, a])]))).toBe("(and (or b c) a)");
});

test("each of a thousand words keeps its boundaries", () => {
  const words = Array.from({ length: 1000 }, (_, i) => `w${i}`);
  expect(plan(words, { boundary: "word" }).of.map(showPlan)).toEqual(words.map((word) => `<${word}>`).sort());
});

test.each([
  ["choices in a row", "(ab|cd|ef)".repeat(300)],
  ["optional parts", "(ab)?c".repeat(300)],
  ["nested choices", `${"(x|y(a|b)".repeat(40)}z${")q".repeat(40)}`],
  ["nested counts", "((((ab|c){6}d){6}e){6}f){6}"],
  ["nested loops", `${"(".repeat(60)}ab${"c)+".repeat(60)}`],
])("the plan of %s grows no faster than the pattern", (_, source) => {
  expect(showPlan(plan(source)).length).toBeLessThan(8000 + 10 * source.length);
});

test("the oracle can say no", () => {
  const cases = [
    [re`\bfoo`, "a-foo", "éfoo"],
    [re`\)\s*\{`, ")\u00a0{", ") x {"],
    [re`\S{64}`, `${"x".repeat(64)}\n`, `${"x".repeat(63)}\r\n`],
    ["“", "é", "e"],
  ];
  for (const [source, yes, no] of cases) {
    expect([yes, no].map((line) => holds(plan(source), Buffer.from(line)))).toEqual([true, false]);
  }
});

test("every matching line holds the plan", () => {
  const property = fc.property(patterns, texts(), (pattern, text) => {
    const matcher = compileMatcher(pattern);
    const asked = planOf(matcher);
    const found = matcher.matchingLines(text, 0, text.length);
    for (let i = 0; asked.kind !== "all" && i < found.length; i += 3) {
      expect(holds(asked, text.subarray(found[i], found[i + 1])), showPlan(asked)).toBe(true);
    }
  });
  fc.assert(property, runs(500));
});

test("every text with a multiline match holds the plan", () => {
  const property = fc.property(regexes([re`\n`, re`\s*`]), texts({ maxLines: 4 }), (source, text) => {
    const matcher = compileMatcher({ sources: [source], multiline: true, dotAll: true });
    if (matcher.spans(text, 0, text.length).length > 0) expect(holds(planOf(matcher), text)).toBe(true);
  });
  fc.assert(property, runs(400));
});
