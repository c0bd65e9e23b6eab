import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** Writes files, given by their paths below a directory. */
export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

/** A new directory with these files, removed when the test ends. */
export function tempTree(files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "dowse-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  writeFiles(dir, files);
  return dir;
}

export function git(dir, ...args) {
  const settings = ["user.name=test", "user.email=test@example.com", "init.defaultBranch=main", "commit.gpgsign=false"];
  return execFileSync("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], {
    cwd: dir,
    encoding: "utf8",
    stdio: "pipe",
  });
}
