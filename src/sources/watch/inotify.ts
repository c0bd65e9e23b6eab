// All of a thread's `fs.watch` handles share one inotify queue. It is ordered, which makes a barrier possible, and
// bounded: when it overflows Node drops the kernel's notice, so the loss has to be inferred.
import { closeSync, mkdirSync, openSync, readFileSync, statfsSync, unlinkSync, watch } from "node:fs";
import { availableParallelism } from "node:os";
import { isMainThread } from "node:worker_threads";
import { errnoOf } from "../../base/errors.ts";
import { nativePath, pathFromBytes } from "../../text/paths.ts";

const BARRIER_TIMEOUT_MS = 2000;
/** Watches that a thread can do without are opened up to this many in all, and this share of what the user may have. */
const SPARE_WATCHES = { count: 16_384, share: 1 / 16 };

export interface WatchHandle {
  close(): void;
}

/** Where every write passes through this kernel, by the magic numbers of statfs(2). */
const LOCAL_FILE_SYSTEMS = new Set(
  Object.values({
    bcachefs: 0xca451a4e,
    btrfs: 0x9123683e,
    ecryptfs: 0xf15f,
    erofs: 0xe0f5e1e2,
    exfat: 0x2011bab0,
    ext: 0xef53,
    f2fs: 0xf2f52010,
    jfs: 0x3153464a,
    overlay: 0x794c7630,
    ramfs: 0x858458f6,
    squashfs: 0x73717368,
    tmpfs: 0x01021994,
    xfs: 0x58465342,
    zfs: 0x2fc12fc1,
  }),
);

export function reportsAllWrites(dir: string): boolean {
  return LOCAL_FILE_SYSTEMS.has(statfsSync(nativePath(dir)).type);
}

const settingOf = (name: string): number => Number(readFileSync(`/proc/sys/fs/inotify/${name}`, "utf8"));

let burstLimit: number | undefined;
let spareLimit: number | undefined;
let openWatches = 0;
let eventsThisTurn = 0;
const spareWatches = new Set<WatchHandle>();
const lossListeners = new Set<() => void>();

/** Calls back whenever events may have been lost, until the returned function is called. */
export function onLoss(listener: () => void): () => void {
  lossListeners.add(listener);
  return () => lossListeners.delete(listener);
}

/** Node empties the queue in one turn of the event loop, so an overflow shows as a burst. A limit of half the queue leaves room for events that are not seen here. */
function countEvent(limit: number): void {
  if (eventsThisTurn++ === 0) setImmediate(() => (eventsThisTurn = 0));
  if (eventsThisTurn % limit === 0) for (const listener of lossListeners) listener();
}

/** Each watch that is closed for good queues an event that is not seen here. So many at once may push out others. */
export function countClosedWatches(count: number): void {
  if (burstLimit && count >= burstLimit) for (const listener of lossListeners) listener();
}

/** Whether this many more watches leave enough to directories, and to the user's other programs. */
export function canSpareWatches(count: number): boolean {
  // A server has a thread for each core, with watches of its own.
  const threads = (): number => (isMainThread ? 1 : availableParallelism());
  spareLimit ??= Math.min(SPARE_WATCHES.count, (SPARE_WATCHES.share * settingOf("max_user_watches")) / threads());
  return openWatches + count <= spareLimit;
}

function openWatch(path: string, onEvent: (name: string) => void): WatchHandle {
  burstLimit ??= Math.ceil(settingOf("max_queued_events") / 2);
  const limit = burstLimit;
  const watcher = watch(nativePath(path), { persistent: false, encoding: "buffer" }, (_, name) => {
    countEvent(limit);
    onEvent(name ? pathFromBytes(name) : "");
  });
  openWatches++;
  const handle = {
    close() {
      openWatches--;
      spareWatches.delete(handle);
      watcher.close();
    },
  };
  return handle;
}

/** Once the user's watches are used up, the spare ones go back for good. Their events that were under way are lost. */
function giveBackSpareWatches(): void {
  spareLimit = 0;
  for (const handle of spareWatches) handle.close();
  for (const listener of lossListeners) listener();
}

/** Reports the name of each entry of a directory that changes, and the path's own name when it does. Keeps no process alive. */
export function watchPath(path: string, onEvent: (name: string) => void): WatchHandle {
  try {
    return openWatch(path, onEvent);
  } catch (error) {
    if (errnoOf(error) !== "ENOSPC" || spareWatches.size === 0) throw error;
    giveBackSpareWatches();
    return openWatch(path, onEvent);
  }
}

/** The same for a watch that the caller can do without. It may be refused, or end at any time. */
export function watchIfSpare(path: string, onEvent: () => void): WatchHandle | undefined {
  if (spareLimit === 0) return undefined;
  try {
    const handle = openWatch(path, onEvent);
    spareWatches.add(handle);
    return handle;
  } catch (error) {
    if (errnoOf(error) === "ENOSPC") giveBackSpareWatches();
    return undefined;
  }
}

/**
 * Writes a file in `dir` and waits for its event, which follows those of all earlier writes. Gives false if the event
 * is lost or late, and throws if the file cannot be written or watched.
 */
export async function passBarrier(dir: string): Promise<boolean> {
  // Other threads and processes use the same directory.
  const name = `barrier-${process.pid}-${Math.random().toString(36).slice(2)}`;
  let settle: (arrived: boolean) => void = () => {};
  // Going on inside the event's callback would starve the event loop, as Node reads the queue until it is empty.
  const outcome = new Promise<boolean>((resolve) => (settle = (arrived) => setImmediate(resolve, arrived)));
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const watcher = watchPath(dir, (changed) => changed === name && settle(true));
  const stopListening = onLoss(() => settle(false));
  // The timer keeps the process alive. After a long stall it fires before the queue is read, hence the further turn.
  const timer = setTimeout(() => setImmediate(settle, false), BARRIER_TIMEOUT_MS);
  try {
    closeSync(openSync(`${dir}/${name}`, "w"));
    unlinkSync(`${dir}/${name}`);
    return await outcome;
  } finally {
    clearTimeout(timer);
    stopListening();
    watcher.close();
  }
}
