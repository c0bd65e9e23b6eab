// Some tests drive a real program. Each that is missing is installed if apt can do that unasked, and else its tests skip.
import { spawnSync } from "node:child_process";

const PROGRAMS = [
  { command: "nvim", debianPackage: "neovim", tests: "the editor's tests" },
  { command: "chromium", debianPackage: "chromium", tests: "the web application's tests" },
  { command: "python3", debianPackage: "python3", tests: "the tests of writes through mmap" },
];

const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
const succeeds = (command, ...args) => spawnSync(command, args, { env, stdio: "ignore" }).status === 0;
const missing = () => PROGRAMS.filter(({ command }) => !succeeds(command, "--version"));

const packages = missing().map(({ debianPackage }) => debianPackage);
if (packages.length > 0 && process.getuid?.() === 0 && succeeds("apt-get", "update")) {
  console.error(`Installing ${packages.join(" and ")} for the tests`);
  succeeds("apt-get", "install", "--yes", "--no-install-recommends", ...packages);
}
for (const { command, debianPackage, tests } of missing()) {
  const fails = process.env.CI === "true";
  console.error(
    `${fails ? "Cannot run" : "Skipping"} ${tests}: ${command} is not on PATH. Install ${debianPackage} to run them.`,
  );
  if (fails) process.exitCode = 1;
}
