import manifest from "../../../../package.json" with { type: "json" };
import { DowseError } from "../../../base/errors.ts";
import { branchesNeedAll } from "../../../corpus/branches.ts";
import type { Dowse } from "../../../engine/dowse.ts";
import { listTypes } from "../../../sources/rules/file-types.ts";
import type { Command, ExitStatus, Io } from "../command.ts";
import { helpOf } from "../flags/help.ts";
import { readCommandLine, readPatterns, rootsOf, STDIN } from "./args/parsed-args.ts";
import {
  grepTargetsOf,
  modeOf,
  printOptionsOf,
  refuseWhatNeedsFiles,
  scannerOptionsOf,
  typeChangesOf,
} from "./args/settings.ts";
import { flags } from "./args/table.ts";
import { listFiles, search } from "./run/search.ts";

export const grep: Command<Dowse> = {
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
  async run(argv, io, dowse) {
    const args = await readCommandLine(argv, io);
    const mode = modeOf(args);
    const question = args.last("help", "version", "pcre2-version")?.name;
    if (question === "help") return answer(io, helpOf(grep), 0);
    if (question === "version") return answer(io, `dowse ${manifest.version}, with the flags of ripgrep 15\n`, 0);
    if (question === "pcre2-version") return answer(io, "PCRE2 is not available in dowse.\n", 1);
    if (mode === "generate") {
      throw new DowseError("bad-argument", "--generate is not supported; use `dowse completions SHELL` or --help");
    }
    if (mode === "type-list") {
      const lines = listTypes(typeChangesOf(args)).map(({ name, globs }) => `${name}: ${globs.join(", ")}\n`);
      return answer(io, lines.join(""), lines.length > 0 ? 0 : 1);
    }
    if (args.has("all")) refuseWhatNeedsFiles(args);
    else if (args.has("branch")) throw branchesNeedAll();
    const isListing = mode === "files";
    const { sources, paths } = isListing ? { sources: [], paths: args.positionals } : await readPatterns(args, io);
    const roots = rootsOf(args, paths, !isListing && !args.texts("file").includes(STDIN), io);
    const targets = grepTargetsOf(args, roots, io, dowse);
    const print = printOptionsOf(args, isListing ? "files-with-matches" : mode, roots, io);
    const options = isListing ? undefined : scannerOptionsOf(args, sources, targets, print);
    const hasFound = isListing ? await listFiles(targets, print) : !!options && (await search(options));
    await targets.messages.flush();
    return targets.messages.status(hasFound);
  },
};

async function answer(io: Io, text: string, status: ExitStatus): Promise<ExitStatus> {
  await io.stdout.write(text);
  return status;
}
