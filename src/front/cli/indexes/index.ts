import { resolve } from "node:path";
import { DowseError } from "../../../base/errors.ts";
import type { Dowse } from "../../../engine/dowse.ts";
import type { FlagTable } from "../../../model/flags.ts";
import type { Command } from "../command.ts";
import { collectFlags } from "../flags/collect.ts";
import { withProgress } from "../progress.ts";
import { printable } from "../search/terminal.ts";
import { contentsText, omissionLines } from "./describe.ts";

const flags = {
  "no-definitions": { help: "Return as soon as text is searchable" },
  remove: { help: "Delete the index instead" },
} as const satisfies FlagTable;

export const indexCommand: Command<Dowse> = {
  name: "index",
  summary: "Build or update the index of a directory",
  usage: "[FLAGS] [DIR]",
  details: "In a git work tree, the whole work tree is indexed. Nothing is written into it.",
  examples: [
    ["dowse index ~/src/linux", "Index a tree, so that `dowse grep` answers from the index there"],
    ["dowse index --remove", "Delete the current tree's index"],
  ],
  flags,
  async run(args, io, dowse) {
    const { flags: given, positionals } = collectFlags(args, { flags });
    if (positionals.length > 1) throw new DowseError("bad-argument", "index takes one directory; run it once for each");
    const dir = resolve(io.cwd, positionals[0] ?? ".");
    if (given.remove) {
      const root = await withProgress(io, (call) => dowse.remove(dir, call));
      await io.stderr.write(`Removed the index of ${printable(root)}\n`);
      return 0;
    }
    const start = performance.now();
    const summary = await withProgress(io, async (call) => {
      await dowse.tidy(call);
      return dowse.index(dir, { ...call, definitions: !given["no-definitions"] });
    });
    const seconds = ((performance.now() - start) / 1000).toFixed(1);
    const lines = [`Indexed ${summary.root} in ${seconds} s: ${contentsText(summary)}`, ...omissionLines(summary)];
    await io.stderr.write(`${lines.map(printable).join("\n")}\n`);
    return 0;
  },
};
