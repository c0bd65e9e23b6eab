// Hides the bundles of dist/ from a unit test, as they may be stale. It gets the threads that threads.ts has just bundled.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { inject, vi } from "vitest";

vi.mock("../../src/base/assets.ts", async (original) => {
  const assets = await original();
  function assetPath(name) {
    if (name.endsWith(".wasm") || name.startsWith("ast-grep/")) return assets.assetPath(name);
    const thread = join(inject("threads"), basename(name));
    return existsSync(thread) ? thread : `/unit tests have no build/${name}`;
  }
  return { ...assets, assetPath };
});
