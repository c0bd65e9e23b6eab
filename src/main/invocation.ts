// Node puts U+FFFD for the bytes of an argument or a directory's name that are not UTF-8. Here they are kept.
import { readFileSync, realpathSync } from "node:fs";
import { pathFromBytes } from "../text/paths.ts";

const isLossy = (text: string): boolean => text.includes("\ufffd");

export function commandArguments(): string[] {
  const args = process.argv.slice(2);
  if (process.platform !== "linux" || !args.some(isLossy)) return args;
  return pathFromBytes(readFileSync("/proc/self/cmdline"))
    .split("\0")
    .slice(-args.length - 1, -1);
}

/** Undefined if it has been deleted. */
export function currentDirectory(): string | undefined {
  try {
    const cwd = process.cwd();
    return isLossy(cwd) ? pathFromBytes(realpathSync.native(".", "buffer")) : cwd;
  } catch {
    return undefined;
  }
}
