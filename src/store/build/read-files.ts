import { closeSync, constants, openSync, readSync } from "node:fs";
import { reasonOf } from "../../base/errors.ts";
import { nativePath } from "../../text/paths.ts";
import type { FileContents } from "../row-table.ts";
import { type Destination, Intake } from "./intake.ts";
import { hasTextName } from "./nul-bytes.ts";
import { PART_BYTES, type PartCutter, type Verdict } from "./part-cutter.ts";

// What was a file when it was listed may be a link or a pipe by now.
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
let buffer: Buffer | undefined;

function nextPiece(fd: number): Buffer {
  buffer ??= Buffer.allocUnsafeSlow(PART_BYTES);
  let length = 0;
  for (let count = 1; count > 0 && length < PART_BYTES; length += count) {
    count = readSync(fd, buffer, length, PART_BYTES - length, null);
  }
  return buffer.subarray(0, length);
}

/** A failure to read is the file's verdict. One to store its text is not, and is thrown. */
function readFile(path: string, cutter: PartCutter): Verdict {
  let fd: number | undefined;
  try {
    for (let piece: Buffer; ; ) {
      try {
        fd ??= openSync(nativePath(path), FLAGS);
        piece = nextPiece(fd);
      } catch (error) {
        return reasonOf(error);
      }
      const verdict = cutter.take(piece);
      if (verdict !== undefined) return verdict;
    }
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export function readFiles(root: string, paths: readonly string[], destination: Destination): FileContents {
  const intake = new Intake(destination);
  for (const path of paths) {
    const cutter = intake.begin(() => hasTextName(path));
    intake.end(path, readFile(`${root}/${path}`, cutter));
  }
  return intake.finish();
}
