import { expect, test } from "vitest";
import { grep } from "../../src/commands/grep/command.ts";
import { tempTree } from "../support/files.ts";
import { runGrep, unindexed } from "../support/grep.ts";
import { testIo } from "../support/io.ts";

test("readers that never read leave a thread for the next search", async () => {
  const cwd = tempTree({ a: `${"a".repeat(120)}\n` });
  const args = ["-c", "a{110}", "a"];
  for (let readers = 0; readers < 4 * unindexed.pool.size; readers++) {
    const io = testIo({ cwd });
    await new Promise((isWaiting) => {
      io.stdout.write = () => new Promise(isWaiting);
      void grep.run(args, io, unindexed);
    });
  }
  expect((await runGrep(args, { cwd })).stdout).toBe("1\n");
});
