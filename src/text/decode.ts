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
export function decoderFor(head: Uint8Array): (piece: Buffer, isLast: boolean) => Buffer {
  const encoding = markedEncoding(head);
  if (encoding === "utf-16le" || encoding === "utf-16be") {
    const decoder = new TextDecoder(encoding);
    return (piece, isLast) => Buffer.from(decoder.decode(piece, { stream: !isLast }));
  }
  let skip = encoding ? 3 : 0;
  return (piece) => {
    const text = skip ? piece.subarray(skip) : piece;
    skip = 0;
    return text;
  };
}
