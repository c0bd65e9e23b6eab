import { addressesIn, type Range } from "./addresses.ts";

export const EMAIL_MASK = "******@****.***";

/** Replaces each e-mail address. The highlights are in order, and one that touches an address covers its whole mask. */
export function maskEmails(
  text: string,
  highlights: readonly Range[] = [],
): { text: string; highlights: readonly Range[] } {
  const addresses = addressesIn(text);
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
