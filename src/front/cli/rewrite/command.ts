import { join, resolve } from "node:path";
import { withSlashes } from "../../../base/platform.ts";
import { jsonLine, printable } from "../../../base/printable.ts";
import type { Dowse } from "../../../engine/dowse.ts";
import type { ChangedFile } from "../../../ops/rewrite/types.ts";
import { pathToBytes } from "../../../text/paths.ts";
import type { Command, ExitStatus, Io } from "../command.ts";
import { carefully, withProgress } from "../progress.ts";
import { diffOutputFor, JSON_START, patchPathOf, prompter } from "./diff-output.ts";
import { changeOf, type RewriteFlags, readArguments, rewriteFlags } from "./flags.ts";
import { rewriteSummary, undoSummary } from "./summary.ts";

async function printLines({ isTerminal, write }: Io["stdout"], lines: readonly string[]): Promise<void> {
  const text = lines.map((line) => `${isTerminal ? printable(line) : line}\n`).join("");
  if (text !== "") await write(pathToBytes(text));
}

const pathsOf = (files: readonly ChangedFile[], { dir = "" }: RewriteFlags): string[] =>
  files.map(({ path }) => withSlashes(join(dir, path)));

async function undo(flags: RewriteFlags, io: Io, dowse: Dowse): Promise<ExitStatus> {
  const { dir = ".", forget = false } = flags;
  const report = await carefully(io, (call) => dowse.undoRewrite({ ...call, dir: resolve(io.cwd, dir), forget }));
  await printLines(io.stderr, undoSummary(report, forget));
  await (flags.json ? io.stdout.write(jsonLine(report)) : printLines(io.stdout, pathsOf(report.files, flags)));
  return report.refused.length > 0 ? 2 : 0;
}

function adviceFor({ all, check, write, interactive, dir }: RewriteFlags): string {
  if (!write && !interactive) return all || check ? "" : "; --write makes them";
  // The directory may lie in another work tree, and an undo without it would revert an older rewrite of this one.
  return `; \`dowse rewrite --undo\` ${dir === undefined ? "" : "with the same --dir "}reverts that`;
}

async function rewrite(flags: RewriteFlags, positionals: string[], io: Io, dowse: Dowse): Promise<ExitStatus> {
  const { lang, where, all, json, check, interactive, patches } = flags;
  const [change, paths] = changeOf(flags, positionals, io.cwd);
  const output = diffOutputFor(flags, io);
  if (!output) io.readyCaller?.();
  const options = {
    dir: all && flags.dir === undefined ? undefined : resolve(io.cwd, flags.dir ?? "."),
    all,
    lang,
    where,
    paths,
    untilStable: flags["until-stable"],
    checkSyntax: !flags["no-syntax-check"],
    write: !output,
    handOver: output ? undefined : io.leaveToCaller,
    handedOver: io.handedOver,
    confirm: interactive ? prompter(io) : undefined,
    onDiff: output?.take,
    readable: io.stdout.isTerminal && !json && patches === undefined,
  };
  // At a prompt an interrupt must end the process at once.
  const run = output || interactive ? withProgress : carefully;
  const report = await run(io, (call) => dowse.rewrite(change, { ...call, ...options }));
  await output?.finish();

  // These come first, since the process ends if the reader of standard output has gone.
  await printLines(io.stderr, rewriteSummary(report, adviceFor(flags)));
  const { files, ...rest } = report;
  if (json && output && patches === undefined) {
    await io.stdout.write(`${files.length > 0 ? "" : JSON_START}],${jsonLine(rest).slice(1)}`);
  } else if (json) {
    await io.stdout.write(jsonLine(report));
  } else if (patches !== undefined) {
    await printLines(io.stdout, [...new Set(files.map(({ repo = "" }) => patchPathOf(patches, repo)))]);
  } else if (!output) {
    await printLines(io.stdout, pathsOf(files, flags));
  }
  // --check must not pass if some code that could match was not read.
  const isUnseen = report.omissions.some(({ line }) => line !== undefined || files.length === 0);
  if (report.refused.length > 0 || (check && isUnseen)) return 2;
  return files.length > 0 === Boolean(check) ? 1 : 0;
}

export const rewriteCommand: Command<Dowse> = {
  flags: rewriteFlags,
  longOnly: true,
  name: "rewrite",
  summary: "Replace code by its structure, a regex, a word or a name in every style",
  usage: "[FLAGS] PATTERN REPLACEMENT [PATH...]",
  details:
    "It prints a diff that `git apply` accepts, and changes nothing without --write. A file that would gain a syntax error, or that has changed since it was read, is left as it is. So are lock files, vendored and generated files, unless a path or a filter names them.",
  examples: [
    ["dowse rewrite 'f($A, nil)' 'g($A)'", "Show what would change in each such call"],
    ["dowse rewrite --rename parseConfig loadSettings --write", "Also change parse_config to load_settings, and so on"],
    ["dowse rewrite --regex 'v(\\d+)' 'version $1' --where path:docs/", "Replace by a regex, in some files"],
    ["dowse rewrite --rules fixes.yml --check", "Fail if a rule has something to fix"],
    ["dowse rewrite --undo", "Restore the files of the last rewrite"],
  ],
  run(args, io, dowse) {
    const { flags, positionals } = readArguments(args, io.cwd);
    // The daemon only plans. Files are written by the client, with its permissions and limits, and never by a process
    // that outlives the command.
    if (flags.interactive || flags.undo || flags.patches !== undefined) io.leaveToCaller?.();
    return flags.undo ? undo(flags, io, dowse) : rewrite(flags, positionals, io, dowse);
  },
};
