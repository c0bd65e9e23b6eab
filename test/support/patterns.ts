// Generators of regexes and of texts over one small vocabulary, so that the regexes often match.
import fc from "fast-check";

/** fast-check's settings. Set SEED for other cases, and SCALE for that many times as many. */
export const runs = (count) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns: count * Number(process.env.SCALE ?? 1),
});

const WORDS = ["a", "b", "ab", "foo", "Foo", "bar", "k", "S", "_", "x_y", "7", "42", "é", "É", "ж", "中", "𝐀"];
const MARKS = [" ", " ", "-", "(", ")", "{", "}", ";", ".", "->", "“"];
/** The Kelvin sign, the long s, a no-break space, a combining accent and an Arabic digit are among them. */
const ODDITIES = ["\u212a", "\u017f", "\u00a0", "\u0301", "\u0663", "😀", "\t", "\r", "FOO", "Ж"];
const INVALID = [[0xff], [0xe9], [0xe4, 0xb8], [0xff, 0x80], [0xc0, 0xaf], [0xed, 0xa0, 0x80]];

const CLASSES = String.raw`. \w \W \d \s \S [ab] [a-f] [A-Z] [^a] [^\s(] [({] [\w-] [éж] [a-z&&[^b]] [[:punct:]] \pL \p{Han} \x41 (?-u:\w)`;
const LOOKS = String.raw`^ $ \b \b \B \< \> \b{start-half} \b{end-half} (?-u:\b) \A \z`;
const COUNTS = ["?", "*", "+", "??", "*?", "+?", "{2}", "{0,2}", "{1,3}", "{2,}"];

const escapeRegex = (text) => text.replace(/[(){}.]/g, "\\$&");
const pieces = fc.constantFrom(...WORDS, ...MARKS);

export const literalText = fc.array(pieces, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));

/** Regexes in ripgrep's dialect. Each of `extras` is one more atom that may be used. */
export function regexes(extras = []) {
  const atom = fc.oneof(
    { arbitrary: pieces.map(escapeRegex), weight: 7 },
    { arbitrary: fc.constantFrom(...CLASSES.split(" "), ...extras), weight: 3 },
    fc.constantFrom(...LOOKS.split(" ")),
  );
  const counted = (operand) => fc.tuple(operand, fc.constantFrom(...COUNTS)).map((parts) => parts.join(""));
  const alternatives = (depth) => {
    const terms = [{ arbitrary: atom, weight: 6 }, counted(atom)];
    if (depth > 0) {
      const opening = fc.constantFrom("(", "(", "(?:", "(?i:", "(?-i:");
      const group = fc.tuple(opening, alternatives(depth - 1)).map(([open, inner]) => `${open}${inner})`);
      terms.push(group, counted(group));
    }
    const branch = fc.array(fc.oneof(...terms), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));
    return fc.oneof(
      branch,
      fc.array(branch, { minLength: 1, maxLength: 3 }).map((branches) => branches.join("|")),
    );
  };
  return fc.oneof(alternatives(0), alternatives(1), alternatives(2));
}

/** Values of `Pattern` that match within lines. */
export const patterns = fc
  .tuple(
    fc.oneof(
      { arbitrary: fc.record({ sources: fc.array(regexes(), { minLength: 1, maxLength: 1 }) }), weight: 5 },
      fc.record({ sources: fc.array(literalText, { minLength: 1, maxLength: 4 }), fixedStrings: fc.constant(true) }),
    ),
    fc.record({
      case: fc.constantFrom("sensitive", "sensitive", "insensitive", "smart"),
      boundary: fc.constantFrom(undefined, undefined, undefined, undefined, "word", "word", "line"),
      crlf: fc.constantFrom(false, false, false, true),
    }),
  )
  .map(([sources, options]) => ({ ...sources, ...options }))
  // With --crlf, ripgrep leaves a bare line feed on the line that `\A` and `\z` see.
  .filter(({ sources, crlf }) => !(crlf && /\\[Az]/.test(sources[0])));

/** Texts as Buffers, with both kinds of line end, now and then a long line, and perhaps no line end at the end. */
export function texts({ invalid = true, maxLines = 40 } = {}) {
  const ascii = fc.constantFrom(...[...WORDS, ...MARKS].filter((piece) => piece < "\x80"));
  const any = fc.oneof({ arbitrary: pieces, weight: 6 }, fc.constantFrom(...ODDITIES, ...(invalid ? INVALID : [])));
  const linesOf = (piece) => {
    const parts = fc.oneof(
      { arbitrary: fc.array(piece, { maxLength: 7 }), weight: 15 },
      fc.array(piece, { minLength: 30, maxLength: 90 }),
    );
    const line = fc.tuple(parts, fc.constantFrom("\n", "\n", "\n", "\r\n")).map(([body, end]) => [...body, end]);
    return fc.array(line, { maxLength: maxLines, size: "max" });
  };
  return fc.tuple(fc.oneof(linesOf(ascii), linesOf(any), linesOf(any)), fc.boolean()).map(([lines, ended]) => {
    const parts = lines.flat().slice(0, ended ? undefined : -1);
    return Buffer.concat(parts.map((part) => Buffer.from(part)));
  });
}

/** ripgrep's arguments for a `Pattern`. */
export function ripgrepArguments(pattern) {
  const flags = {
    "-F": pattern.fixedStrings,
    "-i": pattern.case === "insensitive",
    "-S": pattern.case === "smart",
    "-w": pattern.boundary === "word",
    "-x": pattern.boundary === "line",
    "-U": pattern.multiline,
    "--multiline-dotall": pattern.dotAll,
    "--crlf": pattern.crlf,
    "--null-data": pattern.nullData,
    "--no-unicode": pattern.noUnicode,
  };
  return [
    ...Object.keys(flags).filter((flag) => flags[flag]),
    ...pattern.sources.map((source) => `--regexp=${source}`),
  ];
}
