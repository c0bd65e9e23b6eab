// The calling process: its arguments, its directory and its standard streams.
import { constants, fstatSync, readFileSync, readSync, realpathSync, writeSync } from "node:fs";
import { identityOf } from "../base/platform.ts";
import type { Output } from "../front/cli/command.ts";
import { pathFromBytes } from "../text/paths.ts";

/** Node puts U+FFFD for the bytes of an argument or a directory's name that are not UTF-8. The next two keep them. */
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

// This process's standard streams, reached by their descriptors: setting up `process.stdout` takes milliseconds.

const STDIN = 0;
export const [STDOUT, STDERR] = [1, 2];
const READ_BYTES = 256 << 10;

const streamOf = (fd: number): NodeJS.WriteStream => (fd === STDOUT ? process.stdout : process.stderr);

export function describe(fd: number): Omit<Output, "write"> {
  const stats = fstatSync(fd);
  const terminal = stats.isCharacterDevice() && streamOf(fd).isTTY ? streamOf(fd) : undefined;
  const file = stats.isFile() ? identityOf(fstatSync(fd, { bigint: true })) : undefined;
  return { isTerminal: terminal !== undefined, columns: terminal?.columns || undefined, file };
}

export function isStdinReadable(): boolean {
  const stats = fstatSync(STDIN);
  // On Windows `isFIFO` is always false, though a pipe's mode says what it is.
  return stats.isFile() || (stats.mode & constants.S_IFMT) === constants.S_IFIFO || stats.isSocket();
}

/** Standard input, as it arrives. It blocks, as this process has nothing else to do meanwhile. */
export async function* readStdin(): AsyncGenerator<Uint8Array> {
  const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
  try {
    for (let size = readSync(STDIN, buffer); size > 0; size = readSync(STDIN, buffer)) yield buffer.subarray(0, size);
  } catch (error) {
    // Whoever shares it has made it non-blocking.
    if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
    yield* process.stdin;
  }
}

/** Returns when all is written. If that cannot be, the process ends: quietly, as ripgrep does, if the reader has gone. */
export function writeAll(fd: number, bytes: Uint8Array): void {
  // Windows' console takes UTF-16, which only the stream converts to.
  if (process.platform === "win32" && streamOf(fd).isTTY) {
    streamOf(fd).write(bytes);
    return;
  }
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(fd, bytes, at);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === "EAGAIN") {
        // Whoever shares the pipe has made it non-blocking.
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
        continue;
      }
      if (fd === STDERR) return;
      if (code !== "EPIPE") writeAll(STDERR, Buffer.from(`dowse: cannot write the output: ${message}\n`));
      process.exit(code === "EPIPE" ? 0 : 2);
    }
  }
}
