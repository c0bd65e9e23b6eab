import { DowseError } from "../../base/errors.ts";
import type { Command, Description } from "./command.ts";
import { collectFlags } from "./flags/collect.ts";
import { completionScript, SHELLS } from "./flags/completions.ts";

export function completionsCommand(allCommands: () => Promise<readonly Description[]>): Command<unknown> {
  return {
    name: "completions",
    summary: "Print a shell's completion script",
    usage: SHELLS.join("|"),
    examples: [
      ["source <(dowse completions bash)", "Complete in bash; put this in ~/.bashrc"],
      ["source <(dowse completions zsh)", "Complete in zsh; put this in ~/.zshrc, after compinit"],
      ["dowse completions fish > ~/.config/fish/completions/dowse.fish", "Complete in fish"],
    ],
    flags: {},
    async run(args, io) {
      const { positionals } = collectFlags(args, this);
      const shell = SHELLS.find((name) => name === positionals.join(" "));
      if (!shell) throw new DowseError("bad-argument", `completions takes one of ${SHELLS.join(", ")}`);
      await io.stdout.write(completionScript(shell, await allCommands()));
      return 0;
    },
  };
}
