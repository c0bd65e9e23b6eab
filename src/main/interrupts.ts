import type { Io } from "../commands/io.ts";
import { DowseError } from "../model/errors.ts";

const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"];

export const catchInterrupts: Io["catchInterrupts"] = () => {
  const controller = new AbortController();
  const release = (): void => {
    for (const name of INTERRUPTS) process.off(name, interrupt);
  };
  const interrupt = (): void => {
    release();
    controller.abort(new DowseError("closed", "interrupted"));
  };
  for (const name of INTERRUPTS) process.on(name, interrupt);
  return { signal: controller.signal, release };
};
