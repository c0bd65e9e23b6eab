/** Turns the next piece of a file's bytes into text. */
export type Decoder = (piece: Buffer, isLast: boolean) => Buffer;

/** The encoding that a byte order mark at the start of these bytes names. */
export function markedEncoding(head: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" | undefined {
  if (head[0] === 0xef && head[1] === 0xbb && head[2] === 0xbf) return "utf-8";
  if (head[0] === 0xff && head[1] === 0xfe) return "utf-16le";
  if (head[0] === 0xfe && head[1] === 0xff) return "utf-16be";
  return undefined;
}

/**
 * Turns a file's bytes, piece by piece, into the text that ripgrep searches by default: a byte order mark is dropped, and
 * what it marks as UTF-16 becomes UTF-8. All else passes untouched. The first piece must hold three bytes, or the whole file.
 */
export function decoderFor(head: Uint8Array): Decoder {
  const encoding = markedEncoding(head);
  if (encoding === "utf-16le" || encoding === "utf-16be") return toUtf8(encoding);
  let skip = encoding ? 3 : 0;
  return (piece) => {
    const text = skip ? piece.subarray(skip) : piece;
    skip = 0;
    return text;
  };
}

/** As `decoderFor`, for a file that is said to have this encoding. A UTF-16 byte order mark overrules that. */
export function transcoder(encoding: string, head: Uint8Array): Decoder {
  const unmarked = decoderFor(head);
  if (markedEncoding(head)?.startsWith("utf-16")) return unmarked;
  const decode = toUtf8(encoding);
  return (piece, isLast) => decode(unmarked(piece, isLast), isLast);
}

function toUtf8(encoding: string): Decoder {
  const decoder = new TextDecoder(encoding);
  // Always as a stream: otherwise some versions of Node read windows-1252 as ISO 8859-1.
  return (piece, isLast) => Buffer.from(decoder.decode(piece, { stream: true }) + (isLast ? decoder.decode() : ""));
}

/** If a settings file was saved as UTF-16 or with lone CRs, says so and how to mend it. */
export function encodingProblemOf(text: string): string | undefined {
  if (/\0[^\0]/.test(text)) return "it holds NUL bytes, as UTF-16 does; save it as UTF-8";
  if (!text.includes("\n") && /\r./.test(text)) return "its lines end in a lone CR; save it with LF or CRLF";
  return undefined;
}

const LF = 0x0a;

/**
 * The lines of a stream of UTF-8, without their line feeds. A piece need only be valid until the next. `node:readline`
 * would also end a line at a lone carriage return.
 */
export async function* streamLines(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<string, undefined> {
  const begun: Uint8Array[] = [];
  for await (const piece of pieces) {
    const end = piece.lastIndexOf(LF);
    const ended = end < 0 ? undefined : Buffer.concat([...begun.splice(0), piece.subarray(0, end)]);
    begun.push(Buffer.from(piece.subarray(end + 1)));
    if (ended) yield* ended.toString().split("\n");
  }
  const last = Buffer.concat(begun).toString();
  if (last !== "") yield last;
}
