import { expect, test } from "vitest";
import { asksForHelp, helpOf } from "../../../src/front/cli/flags/help.ts";
import { collectFlags } from "../../../src/front/cli/flags/parse.ts";

const flags = {
  limit: { short: "l", value: "NUM", help: "Stop after NUM files" },
  json: { short: "j", negation: "no-json", help: "Print JSON" },
  color: { value: "WHEN", choices: ["never", "always"], alias: "colour", help: "When to use colour" },
  glob: { short: "g", value: "GLOB", repeats: true, help: "Search only these files" },
};
const command = { name: "demo", summary: "Show flags", usage: "TEXT", examples: [["dowse demo x", "Shows x"]], flags };

test.each([
  ["a --json b", { json: true }, ["a", "b"]],
  ["--json --no-json", { json: false }, []],
  ["-jl3", { json: true, limit: 3 }, []],
  ["-l=3 --limit 4", { limit: 4 }, []],
  ["--colour=never", { color: "never" }, []],
  ["-g --json -g -- --glob= --glob==", { glob: ["--json", "--", "", "="] }, []],
  ["- -- --json --", {}, ["-", "--json", "--"]],
])("%s is read", (line, values, positionals) => {
  expect(collectFlags(line.split(" "), { flags })).toEqual({ flags: values, positionals });
});

test("with long flags only, one dash starts text", () => {
  const parsed = collectFlags(["-j", "->next", "--json"], { flags, longOnly: true });
  expect(parsed).toEqual({ flags: { json: true }, positionals: ["-j", "->next"] });
});

test.each([
  ["--jsno", "did you mean --json?"],
  ["--lim", "did you mean --limit?"],
  ["--constructor", "put -- before text"],
  ["-jx", "unknown flag -x"],
  ["--limit", "--limit needs a value"],
  ["-l ten", '-l takes a whole number, not "ten"'],
  ["--json=1", "--json takes no value"],
  ["-j=1", "-j takes no value"],
  ["--color blue", "one of never, always"],
])("%s is refused", (line, message) => {
  expect(() => collectFlags(line.split(" "), { flags })).toThrow(message);
});

test("--help counts only where a flag may stand", () => {
  const answers = ["x --help", "-jh", "-g --help", "-- --help", "-gh"].map((line) =>
    asksForHelp(command, line.split(" ")),
  );
  expect(answers).toEqual([true, true, false, false, false]);
});

test("help shows usage, examples and every spelling", () => {
  const parts = [
    "dowse demo TEXT",
    "dowse demo x",
    "-l, --limit NUM",
    "--no-json",
    "never, always",
    "--colour",
    "--help",
  ];
  for (const part of parts) expect(helpOf(command)).toContain(part);
});
