import { existsSync } from "node:fs";
import { DowseError } from "../../model/errors.ts";
import type { BlameCommit, BlameRange } from "../../model/repositories.ts";
import { pathFrom } from "../../platform/slashes.ts";
import { checkoutAround } from "../../sources/git/checkout.ts";
import { gistOf, runGit } from "../../sources/git/run.ts";
import { type Address, type LocatedFile, locateFile } from "./addresses.ts";
import type { ServedView } from "./served.ts";

const MAX_LINES = 100_000;
// A conversion would be a program that the repository's settings name.
const BLAME = ["blame", "--incremental", "--no-textconv", "--encoding=UTF-8"];

/** Git's directory and arguments. None outside git. */
function commandFor({ repository: { place }, ref, path }: LocatedFile): [string, string[]] | undefined {
  if (place.kind === "clone") return ref && [place.path, [...BLAME, ref.commit, "--", path]];
  const checkout = checkoutAround(place.path);
  if (!checkout) return undefined;
  const { root, gitDir } = checkout;
  return [gitDir, ["-C", root, `--work-tree=${root}`, ...BLAME, "--", pathFrom(root, `${place.path}/${path}`)]];
}

/** An entry is "ID OLD-LINE LINE COUNT", facts on its commit if that is new, and last a line "filename PATH". */
function parseBlame(output: string): BlameRange[] {
  const commits = new Map<string, BlameCommit | null>();
  const entries = output.split(/\nfilename [^\n]*\n/).slice(0, -1);
  return entries.map((entry) => {
    const [head, ...facts] = entry.split("\n");
    const [id, , line, count] = head.split(" ");
    const fact = (name: string): string =>
      facts.find((one) => one.startsWith(`${name} `))?.slice(name.length + 1) ?? "";
    if (!commits.has(id)) {
      const date = new Date(Number(fact("author-time")) * 1000).toJSON();
      const email = fact("author-mail").slice(1, -1);
      commits.set(id, /^0+$/.test(id) ? null : { id, author: fact("author"), email, date, summary: fact("summary") });
    }
    return { from: Number(line), to: Number(line) + Number(count) - 1, commit: commits.get(id) ?? null };
  });
}

async function blamed(file: LocatedFile, signal: AbortSignal): Promise<BlameRange[]> {
  const command = commandFor(file);
  if (!command) return [];
  const absent =
    "this server has no clone with that commit, as another machine indexes it; see its blame on its code host";
  if (!existsSync(command[0])) throw new DowseError("not-found", absent);
  const explain = (said: string): DowseError =>
    /bad (object|revision)/.test(said)
      ? new DowseError("not-found", absent, { cause: said })
      : new DowseError(/no such (path|ref)/.test(said) ? "not-found" : "storage", `git blame failed: ${gistOf(said)}`);
  try {
    return parseBlame(Buffer.from(await runGit(...command, { signal, explain }), "latin1").toString());
  } catch (error) {
    // The file was never committed.
    if (error instanceof DowseError && error.code === "not-found" && !error.cause) return [];
    throw error;
  }
}

/** The commit that last changed each line of an indexed file. */
export async function blame(view: ServedView, address: Address, signal: AbortSignal) {
  const file = locateFile(view, address);
  const lineCount = view.snapshot.rows.lineCount(file.row);
  if (lineCount > MAX_LINES)
    throw new DowseError("too-large", `${file.path} has over ${MAX_LINES} lines; run git blame in a checkout`);
  // A checkout's file may have changed since it was indexed.
  const ranges = (await blamed(file, signal))
    .filter(({ from }) => from <= lineCount)
    .map((range) => ({ ...range, to: Math.min(range.to, lineCount) }))
    .sort((a, b) => a.from - b.from);
  const covered = ranges.at(-1)?.to ?? 0;
  return { ranges: covered < lineCount ? [...ranges, { from: covered + 1, to: lineCount, commit: null }] : ranges };
}
