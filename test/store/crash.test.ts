import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Pool } from "../../src/base/pool/pool.ts";
import { verifyIndex } from "../../src/store/commit/verify.ts";
import { tempTree, writeFiles } from "../support/files.ts";
import { FailingDirectory } from "./failing-directory.ts";
import { listingOf, openIndex, storedTexts } from "./support.ts";

const before = { kept: "kept\n", edited: "old text\n", deleted: "gone\n" };
const after = { kept: "kept\n", edited: "newer text\n", added: "added\n" };

async function checkedTexts(root, directory) {
  await verifyIndex(directory, "text", new Pool());
  const index = openIndex(root, directory);
  await index.load();
  return storedTexts(index.snapshot);
}

test.each([
  ["one write fails", false],
  ["the process dies", true],
])("whenever %s and the power is then cut, the old index or the new one is whole", async (_, isFatal) => {
  let steps = 0;
  for (let didFail = true; didFail; steps++) {
    const root = tempTree(before);
    const directory = new FailingDirectory();
    const index = openIndex(root, directory);
    await index.update(await listingOf(root));
    await index.commit();
    rmSync(join(root, "deleted"));
    writeFiles(root, after);
    await index.update(await listingOf(root));

    directory.failAtStep(steps, isFatal);
    const [outcome] = await Promise.allSettled([index.commit()]);
    didFail = directory.didFail;
    if (outcome.status === "rejected")
      expect(outcome.reason.message).toMatch(/no space left on device; free some space/);
    const legal = outcome.status === "rejected" ? [before, after] : [after];
    for (const survivor of directory.afterPowerLoss()) {
      expect(legal, `failure at step ${steps}`).toContainEqual(await checkedTexts(root, survivor));
    }
    expect(await storedTexts(index.snapshot)).toEqual(after);
    if (isFatal) continue;
    await index.commit();
    expect(await checkedTexts(root, directory)).toEqual(after);
    if (outcome.status === "rejected") expect(await directory.list()).toHaveLength(3);
  }
  expect(steps).toBeGreaterThan(10);
});
