// The programs of --pre and --search-zip, whose output is searched in place of a file.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { extname } from "node:path";
import { DowseError, reasonOf } from "../../../../base/errors.ts";
import { programPath } from "../../../../base/platform.ts";
import { locate } from "../../../../ops/grep/files.ts";
import { compileGlob } from "../../../../sources/glob.ts";
import { nativePath } from "../../../../text/paths.ts";
import type { Io } from "../../command.ts";
import type { ParsedArgs } from "../args/parsed-args.ts";

const MAX_COMPLAINT_CHARS = 4096;

const DECOMPRESSORS: Record<string, string> = {
  ".gz": "gzip -d -c",
  ".tgz": "gzip -d -c",
  ".bz2": "bzip2 -d -c",
  ".tbz2": "bzip2 -d -c",
  ".xz": "xz -d -c",
  ".txz": "xz -d -c",
  ".lzma": "xz --format=lzma -d -c",
  ".lz4": "lz4 -d -c",
  ".br": "brotli -d -c",
  ".zst": "zstd -q -d -c",
  ".zstd": "zstd -q -d -c",
  ".Z": "uncompress -c",
};

/** The command line that converts a file, which it gets as its standard input. Undefined if the file is searched as it is. */
export type Converter = (path: string) => string[] | undefined;

export function converterOf(args: ParsedArgs): Converter | undefined {
  if (args.has("search-zip")) return (path) => DECOMPRESSORS[extname(path)]?.split(" ");
  const program = args.text("pre");
  if (!program) return undefined;
  const rules = args.texts("pre-glob").map((glob) => ({
    includes: !glob.startsWith("!"),
    matches: compileGlob(glob.replace(/^!/, "")),
  }));
  const otherwise = !rules.some((rule) => rule.includes);
  return (path) => {
    const rule = rules.findLast(({ matches }) => matches(path.replace(/^\.\//, "")));
    return (rule?.includes ?? otherwise) ? [program, path] : undefined;
  };
}

/** What a converter prints for a file. Throws if it cannot start or fails. */
export async function* convert([program, ...argv]: string[], path: string, io: Io): AsyncGenerator<Uint8Array> {
  const { cwd, env, signal } = io;
  const fd = openSync(nativePath(locate(cwd, path)), "r");
  const child = spawn(programPath(program, env), argv, {
    cwd,
    env,
    stdio: [fd, "pipe", "pipe"],
    signal,
    windowsHide: true,
  });
  closeSync(fd);
  let complaint = "";
  child.stderr?.on("data", (piece) => {
    complaint = (complaint + piece).slice(0, MAX_COMPLAINT_CHARS);
  });
  const failure = once(child, "close").then(
    ([status, signal]) => status !== 0 && `failed: ${complaint.trim() || (signal ?? `exit status ${status}`)}`,
    (error) => `could not start: ${reasonOf(error)}`,
  );
  try {
    yield* child.stdout ?? [];
    const reason = await failure;
    if (reason) throw new DowseError("bad-argument", `${program} ${reason}`);
  } finally {
    child.kill();
  }
}
