// Evaluates a plan on text as src/model/plan.ts defines it, sharing no code with the planner or the index.
import { isUtf8 } from "node:buffer";
import { WORD_RANGES } from "../../src/text/unicode.generated.ts";

function within(set, char) {
  for (let i = 0; i < set.length && set[i] <= char; i += 2) if (char <= set[i + 1]) return true;
  return false;
}

/** The code points of some bytes, with U+FFFD for each byte that is not UTF-8. */
function charsOf(bytes) {
  const buffer = Buffer.from(bytes);
  if (isUtf8(buffer)) return [...buffer.toString()];
  const chars = [];
  for (let at = 0; at < buffer.length; ) {
    const length = [1, 2, 3, 4].find((count) => isUtf8(buffer.subarray(at, at + count)));
    chars.push(length ? buffer.toString("utf8", at, at + length) : "\ufffd");
    at += length ?? 1;
  }
  return chars;
}

/** Each longest run of word characters, and each longest chain of those that single hyphens join. */
function wordsOf(chars) {
  const shape = chars
    .map((char) => (within(WORD_RANGES, char.codePointAt(0)) ? "w" : char === "-" ? "-" : " "))
    .join("");
  return [...shape.matchAll(/w+/g), ...shape.matchAll(/w+(?:-w+)+/g)].map((match) =>
    chars.slice(match.index, match.index + match[0].length).map((char) => char.codePointAt(0)),
  );
}

function holdsFragment({ chars, startsWord, endsWord }, word) {
  return word.some(
    (_, at) =>
      (!startsWord || at === 0) &&
      (!endsWord || at + chars.length === word.length) &&
      chars.every((set, i) => within(set, word[at + i])),
  );
}

function evaluate(plan, lines) {
  switch (plan.kind) {
    case "all":
      return true;
    case "none":
      return false;
    case "and":
      return plan.of.every((part) => evaluate(part, lines));
    case "or":
      return plan.of.some((part) => evaluate(part, lines));
    case "fragment":
      return lines.some(({ words }) => words.some((word) => holdsFragment(plan, word)));
    case "punctuation":
      return lines.some(({ dense }) => dense.includes(plan.marks));
    case "nonAscii":
      return lines.some(({ bytes }) => bytes.some((byte) => byte >= 0x80));
    case "length":
      return lines.some(({ bytes }) => bytes.length >= plan.atLeast);
    default:
      throw new Error(`unknown plan ${plan.kind}`);
  }
}

/** Whether a line, with or without its line end, holds a plan. Given a whole file, each leaf may hold on any line. */
export function holds(plan, lineBytes) {
  const texts = Buffer.from(lineBytes).toString("latin1").split(/\r?\n/);
  const lines = texts.map((text) => {
    const bytes = Buffer.from(text, "latin1");
    const chars = charsOf(bytes);
    return { bytes, words: wordsOf(chars), dense: chars.join("").replace(/\p{White_Space}/gu, "") };
  });
  return evaluate(plan, lines);
}
