import { DowseError } from "../base/errors.ts";

/** The first of these signals aborts, and a second ends the process as usual. */
export function catchInterrupts(names = ["SIGINT", "SIGTERM", "SIGHUP"]): { signal: AbortSignal; release(): void } {
  const controller = new AbortController();
  const release = (): void => {
    for (const name of names) process.off(name, interrupt);
  };
  const interrupt = (): void => {
    release();
    controller.abort(new DowseError("closed", "interrupted"));
  };
  for (const name of names) process.on(name, interrupt);
  return { signal: controller.signal, release };
}
