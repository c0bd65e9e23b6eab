import { printable } from "../../base/printable.ts";
import type { CallOptions, Progress } from "../../model/corpus.ts";
import type { Io } from "./command.ts";
import { grouped, sizeText } from "./format.ts";

const BAR_WIDTH = 24;
const PHASES = {
  fetching: "Fetching",
  text: "Indexing",
  definitions: "Finding definitions",
  storing: "Storing",
} as const;
const CLEAR_LINE = "\r\x1b[K";

function barOf({ phase, files, totalFiles, bytes, totalBytes }: Progress, columns: number): string {
  const share = Math.min(1, totalBytes > 0 ? bytes / totalBytes : files / totalFiles);
  const bar = "█".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  const counts = `${grouped(files)} of ${grouped(totalFiles)} ${phase === "fetching" ? "repositories" : `files, ${sizeText(bytes)}`}`;
  const amounts = totalFiles > 0 ? counts : sizeText(bytes);
  return `${PHASES[phase ?? "text"]} ${bar} ${Math.floor(100 * share)}%  ${amounts}`.slice(0, columns - 1);
}

/** Makes a call to the engine, with its notices on standard error, and there too a progress bar if that is a terminal. */
export async function withProgress<T>(io: Io, call: (options: CallOptions) => Promise<T>): Promise<T> {
  const { stderr, signal } = io;
  let isShown = false;
  let written: Promise<void> | undefined;
  const show = (text: string, isBar: boolean): void => {
    // A write fails only when the caller has gone, which the signal tells the call.
    written = stderr.write((isShown ? CLEAR_LINE : "") + text).catch(() => {});
    isShown = isBar;
  };
  const onNotice = (message: string): void => show(`dowse: ${printable(message)}\n`, false);
  const hasBar = stderr.isTerminal && io.env.TERM !== "dumb";
  try {
    return await call({
      signal,
      onNotice,
      onIgnoreFile: ({ path, reason }) => onNotice(`${path}: ${reason}`),
      onProgress: hasBar ? (progress) => show(barOf(progress, stderr.columns || 80), true) : undefined,
    });
  } finally {
    if (isShown) show("", false);
    await written;
  }
}

/** The same, for a call that must clean up after an interrupt: one that changes files, or runs git in a session of its own. */
export async function carefully<T>(io: Io, call: (options: CallOptions) => Promise<T>): Promise<T> {
  const interrupts = io.catchInterrupts?.();
  try {
    return await withProgress(io, (options) => call({ ...options, signal: interrupts?.signal ?? options.signal }));
  } finally {
    interrupts?.release();
  }
}
