import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { rgPath } from "@vscode/ripgrep";
import { afterAll, expect } from "vitest";
import { DowseError } from "../../src/base/errors.ts";
import { Pool } from "../../src/base/pool/pool.ts";
import { Dowse } from "../../src/engine/dowse.ts";
import { grep } from "../../src/front/cli/grep/command.ts";
import { testIo } from "./io.ts";

const pool = new Pool();
afterAll(() => pool.close());

/** An engine that knows no index. */
export const unindexed = { pool, coverPartially: (_dir, _options, use) => use(undefined) };

/** Opens an engine with a home of its own, which is removed after the file's tests. */
export async function openEngine(options = {}) {
  const home = mkdtempSync(join(tmpdir(), "dowse-home-"));
  const engine = await Dowse.open({ home, watch: false, ...options });
  const index = engine.index.bind(engine);
  // grep would read from disk the files whose stamps were too recent to be trusted, and not test the index.
  engine.index = (...args) => sleep(40).then(() => index(...args));
  afterAll(async () => {
    await engine.close();
    rmSync(home, { recursive: true });
  });
  return engine;
}

/** Times differ from run to run. In the totals of --json, ripgrep 15.0 leaves out the files without a match, and 15.2 does not. */
const comparable = (bytes) =>
  bytes
    .toString("latin1")
    .replace(/"elapsed(_total)?":\{[^}]*\}|[\d.]+ seconds/g, "")
    .replace(/^\{"data":.*"summary"\}$/m, (line) => line.replace(/"(searches|bytes_searched)":\d+/g, ""));

/** Runs `dowse grep` in this process. */
export async function runGrep(args, { engine = unindexed, ...options }) {
  const io = testIo(options);
  try {
    const status = await grep.run(args, io, engine);
    return { status, stdout: io.text(), stderr: io.errors(), bytes: io.bytes() };
  } catch (error) {
    if (!(error instanceof DowseError)) throw error;
    return { status: 2, stdout: io.text(), stderr: error.message, bytes: io.bytes() };
  }
}

export function runRipgrep(args, { cwd, stdin, env }) {
  const stdio = [stdin === undefined ? "ignore" : "pipe", "pipe", "pipe"];
  return spawnSync(rgPath, args, { cwd, input: stdin, stdio, env: env ?? {}, maxBuffer: 2 ** 30 });
}

/** Holds output and exit status against ripgrep's, with each of `engines`. */
export async function expectAsRipgrep(args, { engines = [unindexed], ...options }) {
  const sorted = ["--sort", "path", ...args];
  const expected = runRipgrep(sorted, options);
  for (const engine of engines) {
    const actual = await runGrep(sorted, { ...options, engine });
    expect(
      { status: actual.status, stdout: comparable(actual.bytes) },
      engine === unindexed ? "scan" : "index",
    ).toEqual({
      status: expected.status,
      stdout: comparable(expected.stdout),
    });
  }
}
