// Where the diffs of a preview go.

import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DowseError, reasonOf } from "../../../base/errors.ts";
import { jsonLine, printable } from "../../../base/printable.ts";
import type { ChangedFile } from "../../../ops/rewrite/types.ts";
import { pathFromBytes } from "../../../text/paths.ts";
import type { Io, Output } from "../command.ts";
import { type Style, styleFor } from "../format.ts";

const WRITE_BYTES = 64 << 10;

/** A diff or hunk for a terminal: in colour, and with no control character. */
export function shownDiff(diff: string, { paint }: Style): string {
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

export interface DiffOutput {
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

/** On standard output. A line that `git apply` passes over names each repository. */
export function printedDiffs({ stdout, env }: Io): DiffOutput {
  const style = styleFor(stdout, env);
  let last: string | undefined;
  return buffered(stdout, (diff, { repo }) => {
    const whole = repo === last ? diff : Buffer.concat([Buffer.from(`# repository: ${repo}\n`), diff]);
    last = repo;
    return stdout.isTerminal ? shownDiff(whole.toString(), style) : whole;
  });
}

export const JSON_START = '{"files":[';

/** As the first part of a JSON object: nothing if there are no files, and else up to the end of the last. */
export function jsonDiffs({ stdout }: Io): DiffOutput {
  let lead = JSON_START;
  return buffered(stdout, (diff, file) => {
    const text = lead + jsonLine({ ...file, diff: pathFromBytes(diff) }).trimEnd();
    lead = ",";
    return text;
  });
}

export const patchPathOf = (dir: string, repo: string): string => join(dir, `${repo}.patch`);

/** In a file for each repository. */
export function savedDiffs(dir: string): DiffOutput {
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
