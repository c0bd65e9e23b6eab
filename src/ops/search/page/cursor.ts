// A cursor is the count of hits before its page, and a checksum of that count and of the question asked.
import { crc32 } from "node:zlib";
import { DowseError } from "../../../base/errors.ts";

const BYTES = 8;

export function cursorFor(question: string, offset: number): string {
  const bytes = Buffer.alloc(BYTES);
  bytes.writeUInt32LE(crc32(`${offset} ${question}`), 0);
  bytes.writeUInt32LE(offset, 4);
  return bytes.toString("hex");
}

export function offsetOf(question: string, cursor: string): number {
  const bytes = Buffer.from(cursor, "hex");
  const offset = bytes.length === BYTES ? bytes.readUInt32LE(4) : 0;
  if (cursor === cursorFor(question, offset)) return offset;
  throw new DowseError("bad-argument", "the cursor is not one of this search; repeat the search without it");
}
