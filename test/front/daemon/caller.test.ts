import { describe, expect, test } from "vitest";
import { tempTree } from "../../support/files.ts";
import { commandLine } from "../../support/product.ts";

describe.runIf(process.platform === "linux").each(["0", "1"])("with DOWSE_DAEMON=%s", (DOWSE_DAEMON) => {
  function shellIn(files) {
    const { run, shell } = commandLine({ env: { DOWSE_DAEMON } });
    const dir = tempTree(files);
    run(dir, "index");
    return (script) => shell(dir, script);
  }

  test("a configuration may come from one of the caller's descriptors", () => {
    const shell = shellIn({ a: "needle\n" });
    expect(shell("RIPGREP_CONFIG_PATH=<(echo -i) dowse grep NEEDLE a").stdout).toBe("needle\n");
  });

  test("a command that waits for a named pipe holds up no other", () => {
    const shell = shellIn({ a: "needle\n" });
    // The pipe opens for writing once the first command reads it, and is written only after the second has answered.
    const script = "mkfifo p; dowse grep --file=p a & exec 3>p; dowse status 3>&-; echo needle >&3; exec 3>&-; wait";
    const watcher = DOWSE_DAEMON === "1" ? "watched for changes" : "1 file";
    expect(shell(script).stdout).toMatch(new RegExp(`${watcher}.*needle`, "s"));
  });

  test("arguments and the current directory need not be UTF-8, but a pattern must", () => {
    const shell = shellIn({ a: "other\n" });
    shell("mkdir $'d\\xe9'; echo needle > $'d\\xe9/f'");
    expect(shell("dowse grep needle $'d\\xe9/f'").stdout).toBe("needle\n");
    expect(shell("cd $'d\\xe9'; dowse grep needle").stdout).toBe("f:needle\n");
    expect(shell("dowse grep $'\\xe9'")).toMatchObject({ status: 2, stderr: expect.stringContaining("must be UTF-8") });
  });

  test("patterns on standard input may take many reads", () => {
    const shell = shellIn({ a: "first\nmiddle\nlast\n" });
    expect(shell("{ echo first; yes absent | head -50000; echo last; } | dowse grep -f - a").stdout).toBe(
      "first\nlast\n",
    );
  });
});
