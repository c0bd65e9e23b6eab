import { spawnSync } from "node:child_process";
import { rgPath } from "@vscode/ripgrep";
import fc from "fast-check";
import { RRegex } from "rregex";
import { expect, test } from "vitest";
import { countLines } from "../../src/regex/lines.ts";
import { compileMatcher } from "../../src/regex/matcher.ts";
import { literalText, patterns, regexes, ripgrepArguments, runs, texts } from "../support/patterns.ts";

/** Each matching line as start, end and number, or "refused". */
function ripgrepLines(pattern, text) {
  const flags = ["--no-config", "--text", "--encoding=none", "--line-number", "--byte-offset"];
  const { stdout, status } = spawnSync(rgPath, [...flags, ...ripgrepArguments(pattern), "-"], { input: text });
  if (status === 2) return "refused";
  const terminator = pattern.nullData ? "\0" : "\n";
  const printed = stdout.toString("latin1").split(terminator).slice(0, -1);
  return printed.flatMap((line) => {
    const [number, start] = line.split(":", 2).map(Number);
    return [start, text.indexOf(terminator, start) + 1 || text.length, number - 1];
  });
}

function ownLines(pattern, text) {
  try {
    // What lies around the range must not count.
    const padded = Buffer.concat([Buffer.from("é_"), text, Buffer.from("a\n")]);
    const found = compileMatcher(pattern).matchingLines(padded, 3, 3 + text.length);
    return Array.from(found, (value, i) => (i % 3 === 2 ? value : value - 3));
  } catch (error) {
    if (error.code === "bad-regex") return "refused";
    throw error;
  }
}

function agreesOnLines(pattern, text) {
  expect(ownLines(pattern, text)).toEqual(ripgrepLines(pattern, text));
}

test("the matching lines are ripgrep's", () => {
  fc.assert(fc.property(patterns, texts(), agreesOnLines), runs(200));
});

test("so they are without Unicode", () => {
  const bytes = regexes(["\\xE9", "\\xFF", "[\\x80-\\xBF]", "[^\\xC3]"]);
  const pattern = fc
    .tuple(patterns, bytes)
    .map(([base, source]) => ({ ...base, sources: [source], crlf: false, noUnicode: true }));
  fc.assert(fc.property(pattern, texts(), agreesOnLines), runs(80));
});

test("so they are when lines end at NUL", () => {
  // With NUL, ripgrep lets `\A` and `\z` match at the ends of its read buffer.
  const pattern = patterns
    .filter(({ sources }) => !/\\[Az]/.test(sources[0]))
    .map((base) => ({ ...base, crlf: false, nullData: true }));
  const text = texts().map((bytes) => Buffer.from(bytes.map((byte, at) => (byte === 10 && at % 3 ? 0 : byte))));
  fc.assert(fc.property(pattern, text, agreesOnLines), runs(80));
});

test("so they are for long matches", () => {
  const shapes = fc.constantFrom(".{N}", "^.{N,}$", "[^;]{N}a", "foo.{N}");
  const pattern = fc
    .tuple(shapes, fc.integer({ min: 60, max: 130 }))
    .map(([shape, count]) => ({ sources: [shape.replace("N", count)] }));
  fc.assert(fc.property(pattern, texts({ invalid: false }), agreesOnLines), runs(30));
});

test("so they are for many regexes", () => {
  const source = fc.tuple(fc.constantFrom("foo", "bar", "x_y", "42"), fc.stringMatching(/^[abk7_S ]{1,2}$/), regexes());
  const sources = fc.array(
    source.map(([word, more, rest]) => `${word}${more}(?:${rest})`),
    { minLength: 30, maxLength: 40 },
  );
  fc.assert(fc.property(fc.record({ sources }), texts(), agreesOnLines), runs(15));
});

test("any jumble of syntax is read, or refused, as ripgrep does", () => {
  const parts = String.raw`a F é 1 , # - && ~~ ^ $ . * ? | ( ) [ [ ] ] [^ { } {2} [:alpha:] (?i) (?x) (?U) (?R) (?s: (?<n> \\ \] \w \D \n \pL \x{e9} \u0041`;
  const jumble = fc.array(fc.constantFrom(" ", ...parts.split(" ")), { maxLength: 6 }).map((chosen) => chosen.join(""));
  const source = fc.oneof(
    jumble,
    fc.tuple(jumble, jumble).map(([inner, rest]) => `[${inner}]${rest}`),
  );
  const pattern = fc.record({ sources: fc.tuple(source), case: fc.constant("smart"), noUnicode: fc.boolean() });
  const text = Buffer.from([..."aAfFéÉ1,#-&~^[]{}\\ :", "", "aa", "a]", "F a", "a#"].join("\n"));
  fc.assert(fc.property(pattern, fc.constant(text), agreesOnLines), runs(100));
});

test("so they are in a text that is nearly all ASCII", () => {
  const filler = Buffer.from(`${"~".repeat(99)}\n`.repeat(300));
  const text = texts({ maxLines: 6 }).map((bytes) => Buffer.concat([filler, bytes]));
  fc.assert(fc.property(patterns, text, agreesOnLines), runs(100));
});

test("so they are when a pattern has more states than a table holds", () => {
  const random = fc.sample(fc.stringMatching(/^[ab]{20,40}$/, { size: "max" }), { seed: 1, numRuns: 3000 });
  agreesOnLines({ sources: ["[^b][^c]{14}$"] }, Buffer.from(random.join("\n")));
});

test("patterns that take turns keep their own states", () => {
  const text = Buffer.from("a1\n1a\naa\n");
  const matchers = ["^\\pL+\\d+$", "^\\d+\\pL+$"].map((source) => compileMatcher({ sources: [source] }));
  const lines = [...matchers, ...matchers].map((matcher) => [...matcher.matchingLines(text, 0, text.length)]);
  expect(lines).toEqual([
    [0, 3, 0],
    [3, 6, 1],
    [0, 3, 0],
    [3, 6, 1],
  ]);
});

test("lines are the same across windows", () => {
  const large = fc
    .array(texts({ maxLines: 10 }), { minLength: 3, maxLength: 3 })
    .map((parts) => Buffer.concat(parts.map((part) => Buffer.alloc(70_000, part.length > 0 ? part : "\n"))));
  const options = { ...runs(20), endOnFailure: true };
  fc.assert(
    fc.property(patterns, large, (pattern, text) => {
      const { stdout } = spawnSync(rgPath, ["-ac", "-Enone", "--no-config", ...ripgrepArguments(pattern)], {
        input: text,
      });
      const found = ownLines(pattern, text);
      expect(found.length / 3).toBe(Number(stdout));
      if (found.length > 0) expect(found.at(-1)).toBe(text.toString("latin1", 0, found.at(-3)).split("\n").length - 1);
    }),
    options,
  );
});

test("spans and groups in a whole text are those of the library, given the pattern as it was written", () => {
  const property = fc.property(
    regexes(["\\n"]),
    fc.boolean(),
    texts({ invalid: false, maxLines: 6 }),
    (source, fold, text) => {
      let count = 0;
      const named = source.replace(/(?<![\\[]|\[\^\\s)\((?!\?)/g, () => `(?<n${++count}>`);
      const matcher = compileMatcher({ sources: [named], multiline: true, case: fold ? "insensitive" : "sensitive" });
      const plain = new RRegex(`(?m${fold ? "i" : ""})${named}`);
      const expected = plain
        .capturesAll(text.toString())
        .map(({ get, name }) =>
          matcher.groupNames
            .map((group) => (group ? name[group] : get[0]))
            .map((match) => match && [match.start, match.end]),
        );
      plain.free();
      // Unlike ripgrep, the library skips empty matches inside a character.
      const startsChar = (at) => (text[at] & 0xc0) !== 0x80;
      const captures = matcher.captures(text, 0, text.length);
      expect(captures.filter(([[start]]) => startsChar(start))).toEqual(expected);
      expect(matcher.spans(text, 0, text.length)).toEqual(captures.flatMap(([whole]) => whole));
    },
  );
  fc.assert(property, runs(250));
});

test("lines and spans of many literals are ripgrep's", () => {
  const many = fc.array(
    literalText.filter((text) => text.length > 1),
    { minLength: 10, maxLength: 60, size: "max" },
  );
  const pattern = fc
    .tuple(patterns, many)
    .map(([base, sources]) => ({ ...base, sources, fixedStrings: true, crlf: false }));
  const property = fc.property(pattern, texts(), (literals, text) => {
    agreesOnLines(literals, text);
    const flags = ["--no-config", "--text", "--encoding=none", "--only-matching", "--byte-offset"];
    const { stdout } = spawnSync(rgPath, [...flags, ...ripgrepArguments(literals), "-"], { input: text });
    const expected = [...stdout.toString("latin1").matchAll(/(\d+):(.*)\n/g)].flatMap(([, at, match]) => [
      +at,
      +at + match.length,
    ]);
    const matcher = compileMatcher(literals);
    const lines = [...text.toString("latin1").matchAll(/[^\n]+/g)];
    expect(lines.flatMap(({ index, 0: line }) => matcher.spans(text, index, index + line.length))).toEqual(expected);
  });
  fc.assert(property, runs(60));
});

test("countLines counts the terminators in its range", () => {
  const property = fc.property(
    texts(),
    fc.nat(200_000),
    fc.nat(),
    fc.constantFrom(10, 32),
    (text, size, skip, byte) => {
      const bytes = Buffer.alloc(size, text.length > 0 ? text : "\n");
      const from = skip % (size + 1);
      expect(countLines(bytes, from, size, byte)).toBe(bytes.subarray(from).filter((other) => other === byte).length);
    },
  );
  fc.assert(property, runs(40));
});
