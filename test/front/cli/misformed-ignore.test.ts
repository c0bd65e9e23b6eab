import { expect, test } from "vitest";
import { git, tempTree, writeFiles } from "../../support/files.ts";
import { commandLine } from "../../support/product.ts";

const UTF16 = Buffer.from("\ufeff*.log\r\n", "utf16le");

test.each([
  [".gitignore", "1"],
  [".ignore", "0"],
  [".rgignore", "1"],
])("a %s in UTF-16 is named once by each command, until it is mended (daemon: %s)", (name, DOWSE_DAEMON) => {
  const dir = tempTree({ [`sub/${name}`]: UTF16, "sub/b.log": "x\n", "other/a.txt": "x\n" });
  git(dir, "init", "-q");
  const { run } = commandLine({ env: { DOWSE_DAEMON } });
  const dowse = (line) => run(dir, ...line.split(" "));
  const warning = `dowse: ${dir}/sub/${name}: it holds NUL bytes, as UTF-16 does; save it as UTF-8\n`;
  const found = { status: 0, stdout: "other/a.txt\nsub/b.log\n", stderr: warning };
  expect(dowse("grep -l x")).toEqual(found);
  expect(dowse("index").stderr).toContain(warning);
  for (const line of ["grep -l x", "grep -l x", "grep -l --hidden -g *.txt -g *.log x"])
    expect(dowse(line), line).toEqual(found);
  expect(dowse("grep absent")).toEqual({ status: 1, stdout: "", stderr: warning });
  expect(dowse("search x").stderr).toBe(warning);
  for (const line of ["grep --no-ignore-messages x", "grep --no-ignore x", "grep x other"])
    expect(dowse(line).stderr, line).toBe("");
  writeFiles(dir, { [`sub/${name}`]: "*.log\n" });
  expect(dowse("grep -l x")).toEqual({ status: 0, stdout: "other/a.txt\n", stderr: "" });
  writeFiles(dir, { [`sub/${name}`]: UTF16 });
  expect(dowse("grep -l x")).toEqual(found);
});
