import { chmodSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { git, tempTree, writeFiles } from "../../support/files.ts";
import { bin, commandLine, manyLines } from "../../support/product.ts";

function checkout() {
  const dir = tempTree({ ".github/ci.yml": "oldName\n", "src/.hidden": "oldName\n", "src/a.txt": "oldName\n" });
  git(dir, "init", "-q");
  git(dir, "add", ".");
  const { home, run, shell } = commandLine();
  const sockets = () => readdirSync(join(home, "run")).filter((name) => name.endsWith(".socket"));
  return { dir, home, run, sockets, shell: (script) => shell(dir, script) };
}

describe.runIf(process.platform === "linux")("whoever starts the daemon", () => {
  test.each([
    ["has no git", "PATH=/nowhere"],
    ["has a git that fails", "mkdir .git/bin; ln -s /bin/false .git/bin/git; PATH=.git/bin:$PATH"],
    [
      "ignores more",
      "echo '*.txt' > .git/more; printf '[core]\\nexcludesFile=%s/.git/more' $PWD > .git/mine; export GIT_CONFIG_GLOBAL=.git/mine",
    ],
    ["has a broken configuration", "export GIT_CONFIG_COUNT=1"],
    ["may write little", "ulimit -f 20"],
    ["may open few files", "ulimit -n 48"],
    ["has little processor time", "ulimit -t 100"],
    ["is nice", "renice -n 5 $$"],
  ])("and %s has no effect on the next caller", (_, prepare) => {
    const { dir, run, shell, sockets } = checkout();
    expect(shell(`${prepare}; dowse search oldName`).status).toBeLessThan(2);
    const theirs = prepare.includes("ulimit -t") ? 0 : 1;
    writeFiles(dir, { "big.txt": `${manyLines(45_000)}oldName\n` });
    expect(run(dir, "files")).toEqual({
      status: 0,
      stdout: ".github/ci.yml\nbig.txt\nsrc/.hidden\nsrc/a.txt\n",
      stderr: "",
    });
    expect(sockets()).toHaveLength(theirs + 1);
  });

  test("hands down neither its umask, its directory nor the rest of its environment, and shares the daemon", () => {
    const { dir, home, run, shell, sockets } = checkout();
    const odd = "LANG=tr_TR TZ=Asia/Tokyo GIT_DIR=/nowhere NODE_OPTIONS=--no-warnings PATH=/nowhere:$PATH";
    shell(`mkdir gone; cd gone; umask 377; export ${odd}; dowse search oldName --dir ..; rmdir ../gone`);
    writeFiles(dir, { "src/a.txt": "newName\n", pre: "#!/bin/sh\numask\n" });
    chmodSync(join(dir, "pre"), 0o700);
    expect(run(dir, "index")).toMatchObject({ status: 0 });
    expect(sockets()).toHaveLength(1);
    const [index] = readdirSync(join(home, "indexes"));
    expect(statSync(join(home, "indexes", index)).mode & 0o777).toBe(0o700);
    expect(statSync(join(home, "indexes", index, "manifest")).mode & 0o777).toBe(0o600);
    expect(run(dir, "search", "oldName").stdout).toContain(".github/ci.yml");
    expect(shell("umask 027; dowse grep --pre ./pre . src/a.txt").stdout).toBe("0027\n");
  });

  test("a hook of git shares the daemon of the terminal", () => {
    const { dir, shell, sockets } = checkout();
    writeFiles(dir, { ".git/hooks/post-checkout": `#!/bin/sh\n${process.execPath} ${bin} files > .git/found\n` });
    const script = "dowse index > /dev/null; chmod +x .git/hooks/post-checkout; git checkout -q .; cat .git/found";
    expect(shell(script).stdout).toBe(".github/ci.yml\nsrc/.hidden\nsrc/a.txt\n");
    expect(sockets()).toHaveLength(1);
  });

  test("a fifth daemon takes the place of the one that was used longest ago, and clears up after the dead", async () => {
    const { home, shell, sockets } = checkout();
    const callAs = (...kinds) => shell(kinds.map((kind) => `LD_KIND=${kind} dowse files`).join(";"));
    callAs(1);
    const [first] = sockets();
    callAs(2);
    const second = sockets().find((name) => name !== first);
    callAs(3, 4, 1);
    writeFiles(home, { "run/dead.socket": "", "run/dead.socket.pid": "" });
    callAs(5);
    await expect.poll(sockets, { timeout: 30_000 }).toHaveLength(4);
    expect(sockets()).toContain(first);
    expect(sockets()).not.toContain(second);
    expect(readdirSync(join(home, "run")).filter((name) => name.startsWith("dead"))).toEqual([]);
  });

  test("a caller without git is told so in a subdirectory of a tree that was indexed with it", () => {
    const { shell } = checkout();
    shell("dowse index");
    const inSrc = (path) => shell(`cd src; DOWSE_DAEMON=0 PATH=${path} dowse files`);
    expect(inSrc("/nowhere")).toMatchObject({
      stdout: "a.txt\n",
      stderr: expect.stringContaining("git is not installed"),
    });
    expect(inSrc("$PATH")).toEqual({ status: 0, stdout: ".hidden\na.txt\n", stderr: "" });
  });

  test("a failure of git is told in every directory, and is not remembered", () => {
    const { dir, shell } = checkout();
    const bin = tempTree({ broken: "" });
    mkdirSync(join(bin, "real"));
    symlinkSync(shell("command -v git").stdout.trim(), join(bin, "real/git"));
    writeFiles(bin, {
      git: `#!/bin/sh\n[ -e ${bin}/broken ] && { echo busy >&2; exit 1; }\nexec ${bin}/real/git "$@"\n`,
    });
    chmodSync(join(bin, "git"), 0o700);
    const inSrc = (command) => shell(`PATH=${bin}:$PATH; cd ${dir}/src; dowse ${command}`);
    for (const command of ["search oldName", "files", "refs oldName", "rewrite --word oldName newName"])
      expect(inSrc(command).stderr, command).toContain("that git tracks are left out: busy");
    rmSync(join(bin, "broken"));
    expect(inSrc("files")).toEqual({ status: 0, stdout: ".hidden\na.txt\n", stderr: "" });
  });
});
