export const EMAIL_MASK = "******@****.***";

type Range = readonly [number, number];

const LOCAL = String.raw`[\p{L}\p{M}\p{N}._%+-]`;
const LABEL = String.raw`[\p{L}\p{M}\p{N}-]{1,63}`;
// It starts at the @, which neither side may hold, so each character is looked at a bounded number of times. The last label
// is letters, which leaves `lodash@4.17.21` alone.
const ADDRESS = new RegExp(
  String.raw`@(?<=(${LOCAL}{1,256})@)(?:${LABEL}\.){1,127}(?:xn--${LABEL}|[\p{L}\p{M}]{2,63})`,
  "gu",
);

export function addressesIn(text: string): Range[] {
  const found: Range[] = [];
  for (const { index, 0: domain, 1: local } of text.matchAll(ADDRESS)) {
    found.push([Math.max(index - local.length, found.at(-1)?.[1] ?? 0), index + domain.length]);
  }
  return found;
}

/** Replaces each e-mail address. The highlights are in order, and one that touches an address covers its whole mask. */
export function maskEmails(
  text: string,
  highlights: readonly Range[] = [],
): { text: string; highlights: readonly Range[] } {
  const addresses = text.includes("@") ? addressesIn(text) : [];
  if (addresses.length === 0) return { text, highlights };
  const before = addresses.map(([start], i) => text.slice(addresses[i - 1]?.[1] ?? 0, start));
  const rest = text.slice(addresses[addresses.length - 1][1]);
  return { text: [...before, rest].join(EMAIL_MASK), highlights: moved(highlights, addresses) };
}

function moved(highlights: readonly Range[], addresses: readonly Range[]): Range[] {
  const [moveStart, moveEnd] = [mover(addresses, 0), mover(addresses, EMAIL_MASK.length)];
  const result: [number, number][] = [];
  for (const [from, to] of highlights) {
    const [start, end, last] = [moveStart(from), moveEnd(to), result.at(-1)];
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

/** Maps rising offsets of the text to the masked text. One inside an address goes to the offset `inside` of its mask. */
function mover(addresses: readonly Range[], inside: number): (offset: number) => number {
  let [next, shift] = [0, 0];
  return (offset) => {
    for (; next < addresses.length && addresses[next][1] <= offset; next++) {
      shift += EMAIL_MASK.length - (addresses[next][1] - addresses[next][0]);
    }
    const start = addresses[next]?.[0] ?? offset;
    return shift + (offset > start ? start + inside : offset);
  };
}
