// Windows refuses to replace a file while another process has it open, as readers, editors and virus scanners briefly do.
// A file that is deleted while it is open stays listed there, and refuses everything until it is closed.
import { setTimeout as sleep } from "node:timers/promises";
import { errnoOf } from "../errors.ts";

const PAUSES_MS = [5, 10, 20, 40, 80, 160, 320, 640, 1280];

export const mayBeHeld = (error: unknown, platform = process.platform): boolean =>
  platform === "win32" && ["EPERM", "EACCES", "EBUSY"].includes(errnoOf(error) ?? "");

/** Repeats a rename until nobody holds its files, for up to 2.5 seconds. graceful-fs does so only by patching all of `fs`. */
export async function onceReleased(rename: () => unknown, platform = process.platform): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    try {
      await rename();
      return;
    } catch (error) {
      if (attempt === PAUSES_MS.length || !mayBeHeld(error, platform)) throw error;
    }
    await sleep(PAUSES_MS[attempt]);
  }
}
