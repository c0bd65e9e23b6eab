import manifest from "../../../package.json" with { type: "json" };
import { DowseError, reasonOf } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import type { Dowse } from "../../engine/dowse.ts";
import { nearestName } from "../../text/edit-distance.ts";
import type { Command, ExitStatus, Io } from "./command.ts";
import { asksForHelp, helpOf } from "./flags/help.ts";

/** Commands by name. Each is loaded when it is run, since loading takes longer than most answers. */
export type Commands = Readonly<Record<string, () => Promise<Command<Dowse>>>>;

export const engineCommands: Commands = {
  search: async () => (await import("./search/commands.ts")).searchCommand,
  def: async () => (await import("./search/commands.ts")).defCommand,
  refs: async () => (await import("./search/commands.ts")).refsCommand,
  files: async () => (await import("./search/commands.ts")).filesCommand,
  outline: async () => (await import("./search/commands.ts")).outlineCommand,
  match: async () => (await import("./search/commands.ts")).matchCommand,
  grep: async () => (await import("./grep/command.ts")).grep,
  rewrite: async () => (await import("./rewrite/command.ts")).rewriteCommand,
  index: async () => (await import("./indexes.ts")).indexCommand,
  status: async () => (await import("./indexes.ts")).statusCommand,
  check: async () => (await import("./indexes.ts")).checkCommand,
};

export const loadAll = (commands: Commands): Promise<Command<Dowse>[]> =>
  Promise.all(Object.values(commands).map((load) => load()));

async function overview(commands: Commands): Promise<string> {
  const lines = (await loadAll(commands)).map(({ name, summary }) => `  ${name.padEnd(13)}${summary}`);
  return `${manifest.description}.

Usage: dowse COMMAND [FLAGS] [ARGUMENTS]

Commands:
${lines.join("\n")}

Examples:
  dowse search parse config
  dowse grep -n 'TODO|FIXME' src

\`dowse COMMAND --help\` explains a command, and \`dowse --version\` prints the version.
`;
}

function load(commands: Commands, name: string): Promise<Command<Dowse>> {
  if (Object.hasOwn(commands, name)) return commands[name]();
  const nearest = nearestName(name, Object.keys(commands));
  const remedy = nearest ? `did you mean \`dowse ${nearest}\`?` : "search with `dowse search`, or see `dowse --help`";
  throw new DowseError("bad-argument", `there is no command named ${name}; ${remedy}`);
}

async function run(commands: Commands, [name, ...args]: string[], io: Io, dowse: Dowse): Promise<ExitStatus> {
  if (name === undefined) {
    await io.stderr.write(await overview(commands));
    return 2;
  }
  let text: string;
  if (name === "--version" || name === "-V") {
    text = `dowse ${manifest.version}\n`;
  } else if (name === "help" || name === "--help" || name === "-h") {
    text = args.length > 0 ? helpOf(await load(commands, args[0])) : await overview(commands);
  } else {
    const command = await load(commands, name);
    if (!asksForHelp(command, args)) return command.run(args, io, dowse);
    text = helpOf(command);
  }
  await io.stdout.write(text);
  return 0;
}

/** Runs a command line, and tells the user of any failure in a line or a few. It never throws. */
export async function dispatch(commands: Commands, args: string[], io: Io, dowse: Dowse): Promise<ExitStatus> {
  try {
    return await run(commands, args, io, dowse);
  } catch (error) {
    // As for ripgrep, a reader that has seen enough is no failure.
    if (io.signal.aborted) return 0;
    const detail = io.env.DOWSE_DEBUG && error instanceof Error ? String(error.stack) : reasonOf(error);
    const hint = error instanceof DowseError || io.env.DOWSE_DEBUG ? "" : " (DOWSE_DEBUG=1 shows where)";
    await io.stderr.write(`dowse: ${detail.split("\n").map(printable).join("\n")}${hint}\n`).catch(() => {});
    return 2;
  }
}
