import manifest from "../../../../package.json" with { type: "json" };
import { DowseError } from "../../../base/errors.ts";
import { newJobId } from "../../../base/pool/job.ts";
import { branchesNeedAll } from "../../../corpus/branches.ts";
import { Submatches } from "../../../ops/grep/submatches.ts";
import { FileSelector, listTypes } from "../../../sources/walk.ts";
import type { Command } from "../command.ts";
import { helpOf } from "../flags/help.ts";
import type { ExitStatus, Io } from "../io.ts";
import type { Given } from "./args/given.ts";
import { type Root, readCommandLine, readPatterns, rootsOf, STDIN } from "./args/inputs.ts";
import { printOptionsOf } from "./args/print-settings.ts";
import {
  binaryOptionsOf,
  modeOf,
  orderOf,
  patternOf,
  searchOptionsOf,
  typeChangesOf,
  walkOptionsOf,
} from "./args/settings.ts";
import { flags } from "./args/table.ts";
import { refuseWhatNeedsFiles } from "./named/refusals.ts";
import type { Format } from "./print/options.ts";
import { converterOf } from "./run/converters.ts";
import { Messages } from "./run/messages.ts";
import type { GrepEngine, GrepTargets } from "./run/roots.ts";
import { listFiles, search } from "./run/search.ts";

export const grep: Command<GrepEngine> = {
  name: "grep",
  summary: "Search for a regex, with ripgrep's flags and output",
  usage: "[FLAGS] PATTERN [PATH...]",
  details: "Uses an index where one covers the path, and reads the files elsewhere. It never creates an index.",
  examples: [
    ["dowse grep -n 'fn \\w+_test' src", "Print the matching lines below src, with their numbers."],
    ["dowse grep -i -t go -C 2 deadline", "Search Go files in any case, with two lines of context."],
    ["dowse grep -lF 'a[0]'", "List the files that hold this exact text."],
    ["dowse grep --all -w TODO acme/api", "Search a named repository, as it was last synced."],
    ["tail -f app.log | dowse grep ERROR", "Filter standard input."],
  ],
  flags,
  async run(args, io, engine) {
    const given = await readCommandLine(args, io);
    const mode = modeOf(given);
    const question = given.last("help", "version", "pcre2-version")?.name;
    if (question === "help") return answer(io, helpOf(grep), 0);
    if (question === "version") return answer(io, `dowse ${manifest.version}, with the flags of ripgrep 15\n`, 0);
    if (question === "pcre2-version") return answer(io, "PCRE2 is not available in dowse.\n", 1);
    if (mode === "generate") {
      throw new DowseError("bad-argument", "--generate is not supported; use `dowse completions SHELL` or --help");
    }
    if (mode === "type-list") {
      const lines = listTypes(typeChangesOf(given)).map(({ name, globs }) => `${name}: ${globs.join(", ")}\n`);
      return answer(io, lines.join(""), lines.length > 0 ? 0 : 1);
    }
    if (given.has("all")) refuseWhatNeedsFiles(given);
    else if (given.has("branch")) throw branchesNeedAll();
    const messages = new Messages(given, io.stderr);
    const targetsOf = (roots: Root[]): GrepTargets => {
      const walk = walkOptionsOf(given, io.cwd);
      const named = given.has("all") ? { ...walk, branches: given.texts("branch") } : undefined;
      return {
        roots,
        selector: new FileSelector(walk),
        named,
        server: given.text("server"),
        order: orderOf(given),
        messages,
        io,
        engine,
      };
    };
    const hasFound = await (mode === "files"
      ? runListing(given, io, targetsOf)
      : runSearch(given, mode, io, targetsOf));
    await messages.flush();
    return messages.status(hasFound);
  },
};

async function answer(io: Io, text: string, status: ExitStatus): Promise<ExitStatus> {
  await io.stdout.write(text);
  return status;
}

function runListing(given: Given, io: Io, targetsOf: (roots: Root[]) => GrepTargets): Promise<boolean> {
  const roots = rootsOf(given, given.positionals, false, io);
  return listFiles(targetsOf(roots), printOptionsOf(given, "files-with-matches", roots, io));
}

async function runSearch(
  given: Given,
  format: Format,
  io: Io,
  targetsOf: (roots: Root[]) => GrepTargets,
): Promise<boolean> {
  const { sources, paths } = await readPatterns(given, io);
  const roots = rootsOf(given, paths, !given.texts("file").includes(STDIN), io);
  const targets = targetsOf(roots);
  const print = printOptionsOf(given, format, roots, io);
  const options = searchOptionsOf(given, print.lineNumber && (format === "lines" || format === "json"));
  const pattern = patternOf(given, sources);
  const converter = converterOf(given);
  // Other programs must run with the caller's limits, umask and terminal.
  if (converter) io.leaveToCaller?.();
  if (options.maxCount === 0 || (sources.length === 0 && !options.invert)) return false;
  return search(targets, {
    scan: { id: newJobId(), pattern, search: options, print, outputFile: io.stdout.file },
    submatches: new Submatches(pattern),
    binary: binaryOptionsOf(given, roots),
    converter,
    messages: targets.messages,
    io,
    pool: targets.engine.pool,
  });
}
