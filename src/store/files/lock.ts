import { closeSync, fstatSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import locks from "fs-native-extensions";

const POLL_MS = 20;
const NOTICEABLE_POLLS = 50;

/** Takes the kernel's lock on a file, which ends with the process, and returns its release. Undefined if it is held. */
export function tryLock(path: string): (() => void) | undefined {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // Windows does not lock a file that is open only for appending.
  const fd = openSync(path, "a+", 0o600);
  // The last holder may have deleted the file, and a lock on a deleted file keeps nobody out.
  if (locks.tryLock(fd) && fstatSync(fd).ino === statSync(path, { throwIfNoEntry: false })?.ino) {
    return () => closeSync(fd);
  }
  closeSync(fd);
  return undefined;
}

/** Polls, because a blocking wait could not be aborted. */
export async function waitForLock(
  path: string,
  { signal, onWait }: { signal?: AbortSignal; onWait?: () => void },
): Promise<() => void> {
  for (let polls = 0; ; polls++) {
    signal?.throwIfAborted();
    const release = tryLock(path);
    if (release) return release;
    if (polls === NOTICEABLE_POLLS) onWait?.();
    await sleep(POLL_MS);
  }
}
