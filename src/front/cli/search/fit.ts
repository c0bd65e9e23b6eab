import { printable } from "../../../base/printable.ts";
import type { Snippet } from "../../../model/page.ts";
import type { Colour, Style } from "../format.ts";

type Highlights = Snippet["highlights"];

const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\u{20000}-\u{3fffd}]/u;
const INVISIBLE = /[\p{Mn}\p{Me}\p{Cf}]/u;

function cellsOf(char: string): number {
  if (char < "\u0300") return 1;
  return INVISIBLE.test(char) ? 0 : WIDE.test(char) ? 2 : 1;
}

/** How many UTF-16 units of these characters fit in so many cells. */
function unitsIn(chars: Iterable<string>, cells: number): number {
  let [units, used] = [0, 0];
  for (const char of chars) {
    used += cellsOf(char);
    if (used > cells) break;
    units += char.length;
  }
  return units;
}

/** A range of some text with its highlights painted, safe to print. */
export function highlighted(
  text: string,
  highlights: Highlights,
  style: Style,
  { from = 0, to = text.length, base }: { from?: number; to?: number; base?: Colour },
): string {
  const safe = printable(text).replaceAll("\t", " ");
  const plain = (start: number, end: number): string =>
    base ? style.paint(base, safe.slice(start, end)) : safe.slice(start, end);
  let [result, at] = ["", from];
  for (const [start, end] of highlights) {
    if (end <= from || start >= to) continue;
    const [first, last] = [Math.max(start, from), Math.min(end, to)];
    result += plain(at, first) + style.paint("match", safe.slice(first, last));
    at = last;
  }
  return result + plain(at, to);
}

/** A snippet without its indentation, cut to a width so that its first highlight shows. */
export function fitted({ text, highlights, column, truncated }: Snippet, width: number, style: Style): string {
  const safe = printable(text).trimEnd();
  const indent = safe.length - safe.trimStart().length;
  const [matchStart, matchEnd] = highlights[0] ?? [indent, indent];
  let from = Math.min(indent, matchStart);
  let isCutBefore = truncated && highlights.length > 0 && column - 1 > Buffer.byteLength(text.slice(0, matchStart));
  if (from + unitsIn(safe.slice(from), width - 2) < Math.min(matchEnd, safe.length)) {
    // The match goes a third of the way in, or further if the line ends soon after it.
    const lead = unitsIn([...safe.slice(from, matchStart)].reverse(), Math.floor(width / 3));
    const start = Math.min(matchStart - lead, safe.length - unitsIn([...safe].reverse(), width - 1));
    isCutBefore ||= start > from;
    from = Math.max(from, start);
  }
  const room = width - (isCutBefore ? 1 : 0);
  const isCutAfter = from + unitsIn(safe.slice(from), room) < safe.length;
  const to = isCutAfter ? from + unitsIn(safe.slice(from), room - 1) : safe.length;
  const ellipsis = style.paint("faint", "…");
  return (
    (isCutBefore ? ellipsis : "") + highlighted(text, highlights, style, { from, to }) + (isCutAfter ? ellipsis : "")
  );
}
