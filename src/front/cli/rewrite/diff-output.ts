// Shows a rewrite's diffs: printed, as JSON, saved as patches, or edit by edit at a prompt.

import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { DowseError, reasonOf } from "../../../base/errors.ts";
import { jsonLine, printable } from "../../../base/printable.ts";
import type { ChangedFile, Proposal } from "../../../ops/rewrite/types.ts";
import { streamLines } from "../../../text/decode.ts";
import { pathFromBytes } from "../../../text/paths.ts";
import type { Io, Output } from "../command.ts";
import { type Style, styleFor } from "../format.ts";
import type { RewriteFlags } from "./flags.ts";

const WRITE_BYTES = 64 << 10;

/** A diff or hunk for a terminal: in colour, and with no control character. */
function shownDiff(diff: string, { paint }: Style): string {
  let isInHunk = false;
  const shown = (line: string): string => {
    const text = printable(line.replace(/\r$/, ""));
    isInHunk ||= line.startsWith("@@");
    if (!isInHunk) return paint("strong", text);
    const colour = ({ "-": "removed", "+": "added", "@": "label", "\\": "faint" } as const)[line[0]];
    return colour ? paint(colour, text) : text;
  };
  return diff.split("\n").map(shown).join("\n");
}

interface DiffOutput {
  take(diff: Buffer, file: ChangedFile): Promise<void>;
  finish(): Promise<void>;
}

/** Joins small writes, since each may be a message from the daemon. */
function buffered(output: Output, render: (diff: Buffer, file: ChangedFile) => Buffer | string): DiffOutput {
  let [pieces, size]: [Buffer[], number] = [[], 0];
  const finish = async (): Promise<void> => {
    const bytes = Buffer.concat(pieces);
    [pieces, size] = [[], 0];
    if (bytes.length > 0) await output.write(bytes);
  };
  return {
    finish,
    async take(diff, file) {
      const piece = render(diff, file);
      pieces.push(typeof piece === "string" ? Buffer.from(piece) : piece);
      size += piece.length;
      if (size >= WRITE_BYTES || output.isTerminal) await finish();
    },
  };
}

/** Prints to standard output. Each repository is named in a comment line, which `git apply` ignores. */
function printedDiffs({ stdout, env }: Io): DiffOutput {
  const style = styleFor(stdout, env);
  let last: string | undefined;
  return buffered(stdout, (diff, { repo }) => {
    const whole = repo === last ? diff : Buffer.concat([Buffer.from(`# repository: ${repo}\n`), diff]);
    last = repo;
    return stdout.isTerminal ? shownDiff(whole.toString(), style) : whole;
  });
}

export const JSON_START = '{"files":[';

/** Prints the start of a JSON object, up to the end of the last file. Without files it prints nothing. */
function jsonDiffs({ stdout }: Io): DiffOutput {
  let lead = JSON_START;
  return buffered(stdout, (diff, file) => {
    const text = lead + jsonLine({ ...file, diff: pathFromBytes(diff) }).trimEnd();
    lead = ",";
    return text;
  });
}

export const patchPathOf = (dir: string, repo: string): string => join(dir, `${repo}.patch`);

/** Saves a patch file for each repository. */
function savedDiffs(dir: string): DiffOutput {
  let last: string | undefined;
  return {
    async finish() {},
    async take(diff, { repo = "" }) {
      const path = patchPathOf(dir, repo);
      try {
        if (repo !== last) mkdirSync(dirname(path), { recursive: true });
        (repo === last ? appendFileSync : writeFileSync)(path, diff);
      } catch (cause) {
        throw new DowseError("storage", `cannot write ${path}: ${reasonOf(cause)}; name another directory`, { cause });
      }
      last = repo;
    },
  };
}

const QUESTION = "Make this edit? [y]es, [n]o, [a]ll that follow, [s]kip this file, [q]uit and write those chosen: ";

/** Shows each edit on standard error, and reads the answer from standard input. */
export function prompter(io: Io): (proposal: Proposal) => Promise<boolean | "stop"> {
  const answers = streamLines(io.stdin());
  const style = styleFor(io.stderr, io.env);
  let takesAll = false;
  let skippedPath: string | undefined;
  return async ({ path, hunk }) => {
    if (takesAll || path === skippedPath) return takesAll;
    await io.stderr.write(`\n${style.paint("path", printable(path))}\n${shownDiff(hunk, style)}`);
    for (;;) {
      await io.stderr.write(QUESTION);
      const { value } = await answers.next();
      if (value === undefined)
        throw new DowseError("bad-argument", "the input ended before all was answered, so no file was changed");
      const [answer] = /^(?:y(?:es)?|no?|a(?:ll)?|s(?:kip)?|q(?:uit)?)$/.exec(value.trim().toLowerCase())?.[0] ?? "";
      takesAll = answer === "a";
      if (answer === "s") skippedPath = path;
      if (answer) return answer === "q" ? "stop" : answer === "y" || takesAll;
    }
  };
}

/** Undefined if the files are to be changed instead. */
export function diffOutputFor({ write, interactive, patches, json }: RewriteFlags, io: Io): DiffOutput | undefined {
  if (write || interactive) return undefined;
  if (patches !== undefined) return savedDiffs(resolve(io.cwd, patches));
  return json ? jsonDiffs(io) : printedDiffs(io);
}
