import { asInput, type GitOptions, streamGit, unreadable } from "./run.ts";

export interface GitBlob {
  readonly id: string;
  readonly size: number;
  /** The first 64 KiB or more, or all of a smaller blob, which then needs no further wait. */
  readonly head: Buffer;
  /** All of the blob, starting with `head`. Valid until the next blob is asked for, which skips what was not read. */
  readonly pieces: AsyncIterable<Buffer>;
}

const HEAD_BYTES = 65_536;
const LONGEST_LFS_POINTER = 1023;
/** Git then streams large blobs, and maps little of a pack at a time. */
const BOUNDED_MEMORY = [
  ["core.bigFileThreshold", "8m"],
  ["core.packedGitWindowSize", "32m"],
  ["core.packedGitLimit", "256m"],
] as const;

/** Whether a file stands for one that Git LFS keeps elsewhere. */
export function isLfsPointer({ size, head }: Pick<GitBlob, "size" | "head">): boolean {
  if (size > LONGEST_LFS_POINTER || head[0] !== "v".charCodeAt(0)) return false;
  const text = head.toString("latin1");
  return (
    /^version https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1\r?\n/.test(text) && /^oid sha256:\w{64}/m.test(text)
  );
}

/** The blobs with these ids, in this order, through one process that runs no further ahead than its pipe holds. */
export async function* readBlobs(
  gitDir: string,
  ids: readonly string[],
  options: GitOptions = {},
): AsyncGenerator<GitBlob, void> {
  const run = { ...options, input: asInput(ids), config: BOUNDED_MEMORY };
  const chunks = streamGit(gitDir, ["cat-file", "--batch", "--buffer"], run);
  let held: Buffer = Buffer.alloc(0);
  /** What is not yet taken of the current blob. */
  let left = 0;

  async function readMore(): Promise<void> {
    const { value } = await chunks.next();
    if (!value) throw unreadable(gitDir, "git's output ends early");
    held = held.length > 0 ? Buffer.concat([held, value]) : value;
  }

  function take(): Buffer {
    const piece = held.subarray(0, left);
    held = held.subarray(piece.length);
    left -= piece.length;
    return piece;
  }

  async function* piecesFrom(head: Buffer): AsyncGenerator<Buffer> {
    if (head.length > 0) yield head;
    while (left > 0) {
      await readMore();
      yield take();
    }
  }

  try {
    // Git prints "ID blob SIZE\n", the bytes, and a newline. Skipping one byte drops that newline, or a digit of the first id.
    for (const id of ids) {
      while (held.indexOf("\n", 1) < 0) await readMore();
      const end = held.indexOf("\n", 1);
      const [, type, digits] = held.toString("latin1", 1, end).split(" ");
      if (type !== "blob") throw unreadable(gitDir, `the blob ${id} is missing`);
      const size = Number(digits);
      held = held.subarray(end + 1);
      left = size;
      while (held.length < Math.min(size, HEAD_BYTES)) await readMore();
      const head = take();
      yield { id, size, head, pieces: piecesFrom(head) };
      for (; left > 0; take()) await readMore();
    }
  } finally {
    await chunks.return();
  }
}
