import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { connectIn } from "../../../src/front/daemon/socket.ts";
import { git, tempTree, writeFiles } from "../../support/files.ts";
import { bin, commandLine, manyLines, outcomeOf } from "../../support/product.ts";

/** The daemons that serve a home. */
function daemonsOf(home) {
  const isOurs = (pid) => {
    try {
      const environment = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
      return (
        readFileSync(`/proc/${pid}/comm`, "utf8") === "dowse-daemon\n" && environment.includes(`DOWSE_HOME=${home}`)
      );
    } catch {
      return false;
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && isOurs(name))
    .map(Number);
}

const socketsOf = (home) => readdirSync(join(home, "run")).filter((name) => name.endsWith(".socket"));
const eventually = (read) => expect.poll(read, { timeout: 60_000 });
const ok = (stdout) => ({ status: 0, stdout, stderr: "" });

function served(files, options) {
  const command = commandLine(options);
  const dir = tempTree(files);
  expect(command.run(dir, "index").status).toBe(0);
  return { ...command, dir, pid: daemonsOf(command.home)[0] };
}

describe.runIf(process.platform === "linux")("the daemon", () => {
  test("starts once an index is used, watches the tree, and ends on stop", () => {
    const { home, run } = commandLine();
    const dir = tempTree({ "a.txt": "needle\n" });
    expect(run(dir, "grep", "needle")).toEqual(ok("a.txt:needle\n"));
    expect(daemonsOf(home)).toEqual([]);
    expect(run(dir, "search", "needle")).toEqual(ok("a.txt:1:1:needle\n"));
    expect(daemonsOf(home)).toHaveLength(1);
    writeFiles(dir, { "a.txt": "a needle\n" });
    expect(run(dir, "search", "needle")).toEqual(ok("a.txt:1:3:a needle\n"));
    expect(JSON.parse(run(dir, "status", "--json").stdout).indexes[0].trees).toMatchObject([
      { root: dir, watcher: "watching" },
    ]);
    expect(run(dir, "stop").stderr).toBe("Stopped the daemon\n");
    expect(socketsOf(home)).toEqual([]);
    expect(run(dir, "stop").stderr).toBe("No daemon is running\n");
  });

  test("is one, and gives equal answers, when eight clients meet a dead one's socket under a long path", async () => {
    const { home, start, dir, pid } = served({ "a.txt": "needle\n" }, { home: join(tempTree(), "h".repeat(150)) });
    process.kill(pid, "SIGKILL");
    await eventually(() => daemonsOf(home)).toEqual([]);
    writeFiles(dir, { "big.txt": `${manyLines(60_000)}needle\n` });
    for (let round = 0; round < 2; round++) {
      const outcomes = await Promise.all(
        Array.from({ length: 8 }, () => outcomeOf(start(dir, "grep", "-c", "needle"))),
      );
      for (const outcome of outcomes) expect(outcome).toMatchObject({ status: 0, stdout: "a.txt:1\nbig.txt:1\n" });
      await eventually(() => daemonsOf(home)).toHaveLength(1);
    }
    expect(socketsOf(home).map((name) => statSync(join(home, "run", name)).mode & 0o777)).toEqual([0o600]);
    expect(statSync(home).mode & 0o777).toBe(0o700);
  });

  test("ends when it is idle, or its home is deleted", async () => {
    const idle = served({}, { env: { DOWSE_IDLE_SECONDS: "1" } });
    const homeless = served({});
    expect(homeless.pid).toBeDefined();
    homeless.run(homeless.dir, "files");
    rmSync(homeless.home, { recursive: true });
    await eventually(() => [...daemonsOf(idle.home), ...daemonsOf(homeless.home)]).toEqual([]);
    expect(existsSync(homeless.home)).toBe(false);
  });

  test("sees 20,000 files that were written while it was paused", () => {
    const { run, dir, pid } = served({ "a.txt": "needle\n" });
    run(dir, "grep", "needle");
    process.kill(pid, "SIGSTOP");
    writeFiles(dir, Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`f${n}`, "needle\n"])));
    process.kill(pid, "SIGCONT");
    const { stdout, stderr } = run(dir, "grep", "-l", "needle");
    expect([stdout.split("\n").length - 1, stderr]).toEqual([20_001, ""]);
  });

  test("follows checkouts that remove a directory and bring it back", () => {
    const { run, dir } = served({ "lib/a.ts": "needle one\n", top: "" });
    for (const args of ["init -q", "add .", "commit -qm a", "checkout -qb b", "rm -qr lib", "commit -qm b"])
      git(dir, ...args.split(" "));
    expect(run(dir, "grep", "needle")).toEqual({ status: 1, stdout: "", stderr: "" });
    git(dir, "checkout", "-q", "main");
    expect(run(dir, "grep", "needle")).toEqual(ok("lib/a.ts:needle one\n"));
    writeFiles(dir, { "lib/a.ts": "needle two\n" });
    expect(run(dir, "files")).toEqual(ok("lib/a.ts\ntop\n"));
    expect(run(dir, "grep", "needle")).toEqual(ok("lib/a.ts:needle two\n"));
  });

  test("is not needed: a stuck one, or one that cannot start, leaves the command to answer", () => {
    const { home, run, dir, pid } = served({ "a.txt": "needle\n" });
    process.kill(pid, "SIGSTOP");
    const outcome = run(dir, "grep", "needle");
    process.kill(pid, "SIGCONT");
    expect(outcome).toEqual(ok("a.txt:needle\n"));
    run(dir, "stop");
    chmodSync(join(home, "run"), 0o777);
    expect(run(dir, "grep", "needle")).toEqual(ok("a.txt:needle\n"));
    expect(socketsOf(home)).toEqual([]);
  });

  test("leaves to the caller what only the caller can read", () => {
    const { shell, dir } = served({ "a.txt": "needle\n" });
    execFileSync("mkfifo", [join(dir, "pipe")]);
    expect(shell(dir, "echo piped needle | dowse grep needle")).toEqual(ok("piped needle\n"));
    expect(shell(dir, "echo piped needle | dowse grep -I needle a.txt -")).toEqual(ok("needle\npiped needle\n"));
    expect(shell(dir, "dowse grep needle <(echo other needle)")).toEqual(ok("other needle\n"));
    expect(shell(dir, "dowse grep --file=<(echo needle)")).toEqual(ok("a.txt:needle\n"));
    expect(shell(dir, "echo named needle > pipe & dowse grep needle pipe")).toEqual(ok("named needle\n"));
  });

  test("prints paths as they were typed, and is quiet when its reader leaves", () => {
    const { shell, dir } = served({ "src/a.txt": manyLines(100_000) });
    mkdirSync(join(dir, "other"));
    symlinkSync("../src", join(dir, "other/link"));
    expect(shell(dir, "cd other; dowse grep -l filler link/ ../src")).toEqual(ok("link/a.txt\n../src/a.txt\n"));
    for (const daemon of ["0", "1"]) {
      expect(shell(dir, `set -o pipefail; DOWSE_DAEMON=${daemon} dowse grep -o filler | head -1`)).toEqual(
        ok("src/a.txt:filler\n"),
      );
    }
  });

  test("answers others while one client reads slowly and one runs a slow query, which ends with its client", async () => {
    const { run, start, dir, pid } = served({ "big.txt": manyLines(600_000), "a.txt": "needle\n" });
    const unread = start(dir, "grep", "filler");
    await once(unread.stdout, "readable");
    const slow = start(
      dir,
      "grep",
      "-U",
      "-c",
      String.raw`(?s)[a-m].{400}[\s\d].{400}\p{Greek}|\d.{999}[=(].{300}\w{40}`,
    );
    const ticks = () =>
      readFileSync(`/proc/${pid}/stat`, "utf8")
        .split(" ")
        .slice(13, 15)
        .reduce((a, b) => +a + +b);
    const before = ticks();
    await eventually(ticks).toBeGreaterThan(before + 50);
    expect(run(dir, "grep", "needle")).toEqual(ok("a.txt:needle\n"));
    expect([slow.exitCode, unread.exitCode]).toEqual([null, null]);
    slow.kill();
    unread.kill();
    let last = -1;
    const isIdle = () => {
      const [now, earlier] = [ticks(), last];
      last = now;
      return now === earlier;
    };
    await expect.poll(isIdle, { timeout: 20_000, interval: 300 }).toBe(true);
  });

  test("is stopped even if it does not answer", async () => {
    const { home, run, dir, pid } = served({ "a.txt": "needle\n" });
    process.kill(pid, "SIGSTOP");
    expect(run(dir, "stop")).toEqual({ status: 0, stdout: "", stderr: "Stopped the daemon\n" });
    expect(socketsOf(home)).toEqual([]);
    await eventually(() => daemonsOf(home)).toEqual([]);
    expect(run(dir, "search", "needle")).toEqual(ok("a.txt:1:1:needle\n"));
  });

  test("ends if it is stuck in a command whose client has gone", async () => {
    const { home, run, dir } = served({ "a.txt": "needle\n" });
    // Reading this pipe blocks the daemon's thread, as a costly query would.
    const [pipe, config] = ["pipe", "config"].map((name) => join(home, name));
    execFileSync("mkfifo", [pipe]);
    writeFiles(home, { config: `--ignore-file=${pipe}\n` });
    const stuck = spawn(process.execPath, [bin, "grep", "needle"], {
      cwd: dir,
      env: { PATH: process.env.PATH, HOME: process.env.HOME, DOWSE_HOME: home, RIPGREP_CONFIG_PATH: config },
      stdio: "ignore",
    });
    const writer = await open(pipe, "w");
    stuck.kill("SIGINT");
    await eventually(() => daemonsOf(home)).toEqual([]);
    await writer.close();
    expect(run(dir, "search", "needle")).toEqual(ok("a.txt:1:1:needle\n"));
  });

  test("survives what is not a request", async () => {
    const { home, run, dir, pid } = served({ "a.txt": "needle\n" });
    for (const bytes of ["GET / HTTP/1.1\r\n\r\n", "\x01\x02\0\0\0{]", "\x01\x02\0\0\0{}", "\x01\xff"]) {
      const socket = connectIn(join(home, "run"), socketsOf(home)[0]);
      socket
        .on("error", () => {})
        .end(Buffer.from(bytes, "latin1"))
        .resume();
      await once(socket, "close");
    }
    expect(run(dir, "grep", "needle")).toEqual(ok("a.txt:needle\n"));
    expect(daemonsOf(home)).toEqual([pid]);
  });
});
