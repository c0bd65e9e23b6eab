/** Node keeps a longer string outside V8's heap, where malloc holds on to its memory long after it is freed. */
const PIECE_BYTES = 1 << 19;

/** A string with a character for each byte, so that a regex can search the bytes. */
export function sourceOf(bytes: Buffer): string {
  const pieces: string[] = [];
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) pieces.push(bytes.toString("latin1", at, at + PIECE_BYTES));
  return pieces.join("");
}
