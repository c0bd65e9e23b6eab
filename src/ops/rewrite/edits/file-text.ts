// Reads a file for editing, and maps between its bytes and the UTF-8 text that editors see.
import { isUtf8 } from "node:buffer";
import { type BigIntStats, closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { markedEncoding } from "../../../text/decode.ts";
import { nativePath } from "../../../text/paths.ts";
import { FileRefusal, MAX_FILE_BYTES, type Splice } from "./edit.ts";

export interface DiskFile {
  readonly bytes: Buffer;
  /** In big integers, since inode numbers outgrow a double. */
  readonly stats: BigIntStats;
}

/** Reads a regular file, and nothing that a link leads to. `more` reads what else is wanted of it. */
export function readDiskFile<More extends object>(path: string, more?: (fd: number) => More): DiskFile & More {
  const fd = openSync(nativePath(path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(fd, { bigint: true });
    if (!stats.isFile()) throw new FileRefusal("it is no longer a regular file");
    if (stats.size > MAX_FILE_BYTES) throw new FileRefusal(`it is larger than ${MAX_FILE_BYTES >> 20} MiB`);
    return { bytes: readFileSync(fd), stats, ...(more?.(fd) as More) };
  } finally {
    closeSync(fd);
  }
}

/** A file's text as it is searched, without a byte order mark and never as UTF-16, and the way back to its own bytes. */
interface FileText {
  readonly text: Buffer;
  readonly isUtf16: boolean;
  /** Edits of the text, as edits of the file. */
  inFile(splices: readonly Splice[]): readonly Splice[];
}

export function fileTextOf(bytes: Buffer): FileText {
  const encoding = markedEncoding(bytes);
  if (encoding === undefined) return { text: bytes, isUtf16: false, inFile: (splices) => splices };
  if (encoding !== "utf-8") return utf16Text(bytes.subarray(2), encoding === "utf-16be");
  return {
    text: bytes.subarray(3),
    isUtf16: false,
    inFile: (splices) => splices.map(({ start, end, text }) => ({ start: start + 3, end: end + 3, text })),
  };
}

function utf16Text(body: Buffer, isBigEndian: boolean): FileText {
  const ordered = (units: Buffer): Buffer => (isBigEndian ? Buffer.from(units).swap16() : units);
  const decoded = body.length % 2 === 0 ? ordered(body).toString("utf16le") : undefined;
  if (!decoded?.isWellFormed()) throw new FileRefusal("it is marked as UTF-16, but is not valid as that");
  const text = Buffer.from(decoded);
  const encoded = (utf8: Buffer): Buffer => {
    if (!isUtf8(utf8)) throw new FileRefusal("it is UTF-16, and an edit would leave part of a character");
    return ordered(Buffer.from(utf8.toString(), "utf16le"));
  };
  function inFile(splices: readonly Splice[]): Splice[] {
    let [inText, offset] = [0, 2];
    const advance = (to: number): number => {
      offset += encoded(text.subarray(inText, to)).length;
      inText = to;
      return offset;
    };
    return splices.map((splice) => ({
      start: advance(splice.start),
      end: advance(splice.end),
      text: encoded(Buffer.from(splice.text, "latin1")).toString("latin1"),
    }));
  }
  return { text, isUtf16: true, inFile };
}
