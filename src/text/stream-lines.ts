// `node:readline` would also end a line at a lone carriage return.
const LF = 0x0a;

/** The lines of a stream of UTF-8, without their line feeds. A piece need only be valid until the next. */
export async function* streamLines(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<string, undefined> {
  let begun: Uint8Array[] = [];
  for await (const piece of pieces) {
    const end = piece.lastIndexOf(LF);
    const lines =
      end < 0
        ? []
        : Buffer.concat([...begun, piece.subarray(0, end)])
            .toString()
            .split("\n");
    if (end >= 0) begun = [];
    begun.push(Buffer.from(piece.subarray(end + 1)));
    yield* lines;
  }
  const last = Buffer.concat(begun).toString();
  if (last !== "") yield last;
}
