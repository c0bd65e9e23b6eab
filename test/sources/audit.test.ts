import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, linkSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { LiveListing } from "../../src/sources/live-listing.ts";
import { tempTree } from "../support/files.ts";

async function watched(count) {
  const others = Array.from({ length: count - 1 }, (_, i) => [`other/${i}`, ""]);
  const root = tempTree({
    ".ignore": "modules\n",
    "a.js": "before\n",
    "modules/b.js": "",
    ...Object.fromEntries(others),
  });
  // Recent stamps are not trusted, and would be looked at again anyway.
  await sleep(100);
  const live = new LiveListing(root, undefined, { watch: { barrierDir: tempTree() } });
  onTestFinished(() => {
    live.close();
    vi.useRealTimers();
  });
  await live.current();
  const file = join(root, "a.js");
  const isCurrent = async () => (await live.current()).stamps[1] === statSync(file).mtimeMs;
  return { root, file, live, isCurrent };
}

// Node cannot map a file.
const hasPython = spawnSync("python3", ["--version"]).status === 0;
const MAP = "import mmap, os, sys; mmap.mmap(os.open(sys.argv[1], os.O_RDWR), 0)[:1] = b'B'";
const writeThroughMap = (file) => execFileSync("python3", ["-c", MAP, file]);

describe.runIf(process.platform === "linux")("a change that no directory reports", () => {
  test("is seen at once if it goes through a new hard link", async () => {
    // No audit comes due.
    vi.useFakeTimers({ toFake: ["performance", "setTimeout", "clearTimeout"] });
    const { root, file, isCurrent } = await watched(300);
    linkSync(file, join(root, "modules/a.js"));
    appendFileSync(join(root, "modules/a.js"), "after\n");
    expect(await isCurrent()).toBe(true);
  });

  test.runIf(hasPython)(
    "is found in the background if it goes through mmap, which rests once nobody asks",
    async () => {
      vi.useFakeTimers({ toFake: ["performance", "setTimeout", "clearTimeout"] });
      const { file, live, isCurrent } = await watched(300);
      live.onChange = vi.fn();
      writeThroughMap(file);
      expect(await isCurrent()).toBe(false);
      await vi.advanceTimersByTimeAsync(3500);
      expect(live.onChange).toHaveBeenCalled();
      expect(await isCurrent()).toBe(true);

      await sleep(100);
      await live.current();
      vi.advanceTimersByTime(3_600_000);
      await sleep(100);
      vi.advanceTimersByTime(10_000);
      await sleep(100);
      expect(vi.getTimerCount()).toBe(0);
      writeThroughMap(file);
      expect(await isCurrent()).toBe(true);
    },
  );

  test.runIf(hasPython)("is found by the query itself in a small tree", async () => {
    const { file, isCurrent } = await watched(2);
    writeThroughMap(file);
    await sleep(5);
    expect(await isCurrent()).toBe(true);
  });
});
