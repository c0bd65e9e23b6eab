import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { SyncQueue } from "../../src/corpus/sync/sync.ts";

test("jobs keep to their slots, and a host whose jobs all hang is limited without holding up another", async () => {
  const queue = new SyncQueue(2);
  let [hanging, running, most] = [0, 0, 0];
  for (let i = 0; i < 200; i++)
    void queue.run(`https://stuck.test/${i}`, (release) => {
      hanging++;
      release();
      return new Promise(() => {});
    });
  const work = async () => {
    most = Math.max(most, ++running);
    await setImmediate();
    running--;
  };
  await Promise.all(Array.from({ length: 10 }, (_, i) => queue.run(`git@other.test:acme/${i}`, work)));
  expect(most).toBe(2);
  expect(hanging).toBeGreaterThanOrEqual(128);
  expect(hanging).toBeLessThan(130);
});
