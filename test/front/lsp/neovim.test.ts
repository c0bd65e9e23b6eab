import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { tempTree } from "../../support/files.ts";
import { bin } from "../../support/product.ts";

const script = fileURLToPath(new URL("neovim.lua", import.meta.url));

test("Neovim lands on the right bytes, in an unsaved buffer too", ({ skip }) => {
  skip(spawnSync("nvim", ["--version"]).status !== 0, "Neovim is not on PATH");
  const cwd = tempTree({ "main.js": "parseConfig();\n", "config.js": "/* 😀 */ function parseConfig() {}\n" });
  const env = { PATH: process.env.PATH, HOME: tempTree(), DOWSE_HOME: tempTree(), NODE: process.execPath, DOWSE: bin };
  const args = ["--headless", "--clean", "-n", "-c", `lua dofile(${JSON.stringify(script)})`, "-c", "qall!"];
  const { stdout, stderr } = spawnSync("nvim", args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
  expect(stdout, stderr).not.toBe("");
  expect(JSON.parse(stdout)).toEqual({
    definition: ["config.js:1:21"],
    references: ["main.js:1:32", "main.js:2:1"],
    outline: ["unsaved"],
    symbols: ["parseConfig"],
  });
});
