import { DowseError } from "../../base/errors.ts";
import { type Flag, longNames } from "../../model/flags.ts";
import type { Command, Description } from "./command.ts";
import { flagsWithHelp } from "./flags/help.ts";
import { collectFlags } from "./flags/parse.ts";

export const SHELLS = ["bash", "zsh", "fish"] as const;
export type Shell = (typeof SHELLS)[number];

/** One way to type a flag. A negation takes no value. */
interface Spelling extends Flag {
  readonly typed: string;
}

/** A script that makes a shell complete these commands, their flags and their flags' values. */
export function completionScript(shell: Shell, commands: readonly Description[]): string {
  return `${{ bash, zsh, fish }[shell](commands).join("\n")}\n`;
}

function spellingsOf(command: Description): Spelling[] {
  return Object.entries(flagsWithHelp(command)).flatMap(([name, flag]) => [
    ...(flag.short ? [{ ...flag, typed: `-${flag.short}` }] : []),
    ...longNames(name, flag).map((long) =>
      long === flag.negation ? { typed: `--${long}`, help: `Undo --${name}` } : { ...flag, typed: `--${long}` },
    ),
  ]);
}

const takesPath = ({ value }: Flag): boolean => value === "FILE" || value === "DIR";
const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

function bash(commands: readonly Description[]): string[] {
  const offer = (words: readonly string[]): string => `COMPREPLY=($(compgen -W ${quoted(words.join(" "))} -- "$word"))`;
  const branch = (command: Description): string[] => {
    const spellings = spellingsOf(command);
    return [
      `    ${command.name})`,
      "      case $previous in",
      ...spellings
        .filter((each) => each.value)
        .map(({ typed, choices }) => `        ${typed}) ${choices ? offer(choices) : ":"} ;;`),
      `        *) [[ $word == -* ]] && ${offer(spellings.map(({ typed }) => typed))} ;;`,
      "      esac ;;",
    ];
  };
  return [
    "_dowse() {",
    "  local word=$2 previous=$3",
    "  COMPREPLY=()",
    "  # Bash splits --flag=value into three words.",
    `  [[ $previous == = ]] && previous=\${COMP_WORDS[COMP_CWORD - 2]}`,
    "  [[ $word == = ]] && word=",
    `  ((COMP_CWORD == 1)) && { ${offer(commands.map(({ name }) => name))}; return; }`,
    `  case \${COMP_WORDS[1]} in`,
    ...commands.flatMap(branch),
    "  esac",
    "}",
    "complete -o default -F _dowse dowse",
  ];
}

function zsh(commands: readonly Description[]): string[] {
  const specOf = (spelling: Spelling): string => {
    const { typed, value, choices, help } = spelling;
    const action = choices
      ? `(${choices.join(" ")})`
      : value === "DIR"
        ? "_files -/"
        : takesPath(spelling)
          ? "_files"
          : " ";
    const joint = value ? (typed.startsWith("--") ? "=" : "+") : "";
    return quoted(`*${typed}${joint}[${help.replace(/[[\]\\]/g, "\\$&")}]${value ? `:${value}:${action}` : ""}`);
  };
  return [
    "#compdef dowse",
    "_dowse() {",
    "  if ((CURRENT == 2)); then",
    `    local -a names=(${commands.map(({ name, summary }) => quoted(`${name}:${summary}`)).join(" ")})`,
    "    _describe command names",
    "    return",
    "  fi",
    "  shift words",
    "  ((CURRENT--))",
    "  case $words[1] in",
    ...commands.map(
      (command) =>
        `    ${command.name}) _arguments -s -S ${[...spellingsOf(command).map(specOf), "'*:path:_files'"].join(" \\\n      ")} ;;`,
    ),
    "  esac",
    "}",
    "# Autoloaded from fpath, this file is itself the function; sourced, it only defines it.",
    'if [[ $funcstack[1] == _dowse ]]; then _dowse "$@"; else compdef _dowse dowse; fi',
  ];
}

function fish(commands: readonly Description[]): string[] {
  const text = (words: string): string => `'${words.replace(/['\\]/g, "\\$&")}'`;
  const lineOf = (command: string, spelling: Spelling): string => {
    const { typed, value, choices, help } = spelling;
    const name = typed.replace(/^--?/, (dashes) => (dashes === "--" ? "-l " : "-s "));
    const argument = choices ? ` -x -a ${text(choices.join(" "))}` : takesPath(spelling) ? " -r" : value ? " -x" : "";
    return `complete -c dowse -n '__dowse_runs ${command}' ${name}${argument} -d ${text(help)}`;
  };
  return [
    "function __dowse_runs",
    "  set -l words (commandline -opc)",
    '  test "$words[2]" = "$argv[1]"',
    "end",
    ...commands.flatMap((command) => [
      `complete -c dowse -n __dowse_runs -f -a ${command.name} -d ${text(command.summary)}`,
      ...spellingsOf(command).map((spelling) => lineOf(command.name, spelling)),
    ]),
  ];
}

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
