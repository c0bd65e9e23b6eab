import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { completionScript } from "../../../src/front/cli/completions.ts";
import { grep } from "../../../src/front/cli/grep/command.ts";

const commands = [grep, { name: "status", summary: "Show what's indexed", usage: "", examples: [], flags: {} }];

test.each([
  ["st", "status"],
  ["status -", "-h --help"],
  ["grep x --no-hea", "--no-heading"],
  ["grep --color a", "auto always ansi"],
  ["grep --sort = m", "modified"],
  ["grep -e --he", ""],
  ["grep sr", ""],
])("bash completes dowse %s", (line, expected) => {
  const call = `COMP_WORDS=(dowse ${line}); COMP_CWORD=${line.split(" ").length}
    _dowse dowse "\${COMP_WORDS[COMP_CWORD]}" "\${COMP_WORDS[COMP_CWORD - 1]}"; echo "\${COMPREPLY[*]}"`;
  const input = completionScript("bash", commands) + call;
  expect(execFileSync("bash", { input, encoding: "utf8" }).trim()).toBe(expected);
});
