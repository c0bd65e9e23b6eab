import { closeSync, constants, openSync, readSync } from "node:fs";
import { reasonOf } from "../../model/errors.ts";
import { FileKind } from "../../model/store.ts";
import { decoderFor } from "../../text/decode.ts";
import { nativePath } from "../../text/paths.ts";

/** A larger file is stored as several contents, so that memory and segments are bounded however large it is. */
const PART_BYTES = 4 << 20;
/** Indexing a line takes several times its size in memory. */
const MAX_LINE_BYTES = 256 << 20;
/** ripgrep reads this much at once, and searches none of it if it holds a NUL. */
const FIRST_READ_BYTES = 64 << 10;
/** Before that it reads this much, in search of a byte order mark, and does search any whole line in it. */
const MARK_BYTES = 3;
const LINE_END = 0x0a;

// What was a file when it was listed may be a link or a pipe by now.
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
let buffer: Buffer | undefined;

/** A file's text in pieces, each valid until the next. */
function* textOf(fd: number): Generator<[text: Buffer, isLast: boolean]> {
  buffer ??= Buffer.allocUnsafeSlow(PART_BYTES);
  let decode: ReturnType<typeof decoderFor> | undefined;
  for (let isLast = false; !isLast; ) {
    let length = 0;
    while (length < PART_BYTES && !isLast) {
      const count = readSync(fd, buffer, length, PART_BYTES - length, null);
      length += count;
      isLast = count === 0;
    }
    const piece = buffer.subarray(0, length);
    decode ??= decoderFor(piece);
    yield [decode(piece, isLast), isLast];
  }
}

function* partsOfOpenFile(fd: number): Generator<Buffer, FileKind> {
  let lineStart: Buffer[] = [];
  let lineStartBytes = 0;
  let isFirst = true;
  for (const [text, isLast] of textOf(fd)) {
    const nul = text.indexOf(0);
    const isEarly = isFirst && nul >= 0 && nul < FIRST_READ_BYTES;
    if (isEarly && !text.subarray(0, Math.min(nul, MARK_BYTES)).includes(LINE_END)) return FileKind.binary;
    isFirst = false;
    const end = nul < 0 && isLast ? text.length : text.lastIndexOf(LINE_END, nul) + 1;
    if (end > 0 || (nul < 0 && isLast)) {
      const part = lineStartBytes > 0 ? Buffer.concat([...lineStart, text.subarray(0, end)]) : text.subarray(0, end);
      if (part.length > 0) yield part;
      [lineStart, lineStartBytes] = [[], 0];
    }
    if (nul >= 0) return FileKind.partlyBinary;
    if (end < text.length) lineStart.push(Buffer.from(text.subarray(end)));
    lineStartBytes += text.length - end;
    if (lineStartBytes > MAX_LINE_BYTES) throw new Error(`it has a line of over ${MAX_LINE_BYTES >> 20} MiB`);
  }
  return FileKind.text;
}

/** A file's text as parts of whole lines, each valid until the next. Ends in the file's kind, or in why it cannot be read. */
export function* partsOf(path: string): Generator<Buffer, FileKind | string> {
  let fd: number | undefined;
  try {
    fd = openSync(nativePath(path), FLAGS);
    return yield* partsOfOpenFile(fd);
  } catch (error) {
    return reasonOf(error);
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
