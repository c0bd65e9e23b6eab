// Builds dist/: the assets, the bundles, the web page and the licences.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { byteCodePathOf, loadBundle } from "../src/main/compiled.ts";
import type * as Local from "../src/main/local.ts";
import { prepareAssets } from "./assets.ts";
import { bundleAll } from "./bundles.ts";
import { writeNotices } from "./notices.ts";
import { BUILD_STAMP, hashOfSources } from "./outdated.js";
import { buildWeb } from "./web.ts";

/** V8 compiles a function when it is first called, so the byte code is taken after searches that find nothing. */
async function keepByteCode(): Promise<void> {
  const path = resolve("dist/lib/local.cjs");
  const scratch = mkdtempSync(join(tmpdir(), "dowse-build-"));
  const [cwd, home] = [join(scratch, "tree"), join(scratch, "home")];
  cpSync("LICENSE", join(cwd, "LICENSE"));
  // Another process indexes, or every command would load the indexer's byte code too.
  const env = { ...process.env, DOWSE_HOME: home, DOWSE_DAEMON: "0" };
  execFileSync(process.execPath, [resolve("dist/dowse.cjs"), "index"], { cwd, env, stdio: "pipe" });
  const { exports, script } = loadBundle<typeof Local>(path);
  const output = { isTerminal: false, columns: undefined };
  const caller = { cwd, env: {}, pid: 0, isStdinReadable: false, stdout: output, stderr: output };
  for (const pattern of ["ab[sz]ent\\d+", "absent0"]) {
    await exports.runLocally({ ...caller, args: ["grep", pattern, "LICENSE", "."] }, join(scratch, "no-home"), false);
    await exports.runLocally({ ...caller, args: ["grep", pattern] }, home, false);
  }
  await exports.runLocally({ ...caller, args: ["search", "qzxwvk"] }, home, false);
  writeFileSync(byteCodePathOf(path), script.createCachedData());
  rmSync(scratch, { recursive: true, force: true });
}

// Hashed first and stamped last, so that a build which fails, or whose sources change meanwhile, counts as outdated.
const hash = hashOfSources();
rmSync(BUILD_STAMP, { force: true });
await prepareAssets();
const [webPackages] = await Promise.all([buildWeb(), bundleAll()]);
writeNotices(webPackages);
await keepByteCode();
writeFileSync(BUILD_STAMP, hash);
