import { expect, test, vi } from "vitest";
import { Thread } from "../../src/base/pool/pool.ts";
import { grep } from "../../src/front/cli/grep/command.ts";
import { grepBatch } from "../../src/front/cli/grep/run/batch.ts";
import { tempTree } from "../support/files.ts";
import { expectAsRipgrep, runGrep, unindexed } from "../support/grep.ts";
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

test("a large text is matched across lines on a worker, in its place among the others", async () => {
  const cwd = tempTree({ a: "one\ntwo\n", b: `${"filler\n".repeat(200_000)}one\ntwo\n`, c: "one\ntwo\n" });
  const run = vi.spyOn(Thread.prototype, "run");
  await expectAsRipgrep(["-Un", "one\\ntwo"], { cwd });
  expect(run.mock.calls.flatMap(([, batch]) => batch.paths)).toContain("b");
  run.mockRestore();
});

test("many jobs share a signal without a warning", async () => {
  const warn = vi.spyOn(process, "emitWarning");
  const options = { signal: new AbortController().signal, placeOf: () => "here" };
  const double = { name: "double", run: (n) => 2 * n };
  const numbers = Array.from({ length: 20 }, (_, n) => n);
  const outputs = await Promise.all(numbers.map((n) => unindexed.pool.collect(double, [n], options)));
  expect([outputs.flat(), warn.mock.calls]).toEqual([numbers.map(double.run), []]);
  warn.mockRestore();
});

test("a failure on a worker keeps its wording for programs", async () => {
  const job = { id: -1, pattern: { sources: ["one\\ntwo"] } };
  const failureAt = (place) =>
    unindexed.pool.collect(grepBatch, [{ job }], { placeOf: () => place }).catch((error) => error);
  const [here, away] = [await failureAt("here"), await failureAt("away")];
  expect(here.messageFor("program")).not.toBe(here.message);
  expect([away.code, away.message, away.messageFor("program")]).toEqual([
    here.code,
    here.message,
    here.messageFor("program"),
  ]);
});
