// The process in which subjects run, so that a hang or a blow-up ends it and not the test.
import { DowseError } from "../../src/base/errors.ts";
import { subjects } from "./subjects.ts";

/** What the engine of JavaScript says, and a user cannot act on. */
const INTERNAL =
  /Cannot (read|destructure|convert)|is not (a function|iterable)|call stack|Invalid (array|string) length|\[object |unreachable/;

async function outcomeOf(subject, input) {
  try {
    await subjects[subject](input);
    return {};
  } catch (error) {
    const isClear = error instanceof DowseError && !INTERNAL.test(error.message);
    return isClear ? { refusal: error.message } : { fault: String(error?.stack ?? error).slice(0, 3000) };
  }
}

process.on("message", async ({ subject, input }) => {
  const start = process.cpuUsage();
  const outcome = await outcomeOf(subject, input);
  const { user, system } = process.cpuUsage(start);
  process.send({ ...outcome, seconds: (user + system) / 1e6, megabytes: process.resourceUsage().maxRSS >> 10 });
});
process.on("disconnect", () => process.exit());
process.send("ready");
