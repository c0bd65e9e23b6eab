import { DowseError } from "../../../base/errors.ts";
import { printable } from "../../../base/printable.ts";
import type { Proposal } from "../../../ops/rewrite/types.ts";
import { streamLines } from "../../../text/decode.ts";
import type { Io } from "../command.ts";
import { styleFor } from "../format.ts";
import { shownDiff } from "./diff-output.ts";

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
