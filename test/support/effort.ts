import { vi } from "vitest";

/** `npm run fuzz` and `npm run kills` make the long runs of tests that are otherwise quick. */
export const isLong = process.env.LONG === "1";

/** A long run tries new cases each time, unless SEED is set. */
export const seed = Number(process.env.SEED ?? (isLong ? Date.now() % 1e9 : 1));

if (isLong) {
  vi.setConfig({ testTimeout: 0 });
  console.log(`SEED=${seed}`);
}
