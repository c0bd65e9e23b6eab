import { batchesOf } from "../../../../ops/grep/files.ts";
import { namedTargets } from "../named/search.ts";
import { ByteWriter } from "../print/byte-writer.ts";
import type { PrintOptions } from "../print/options.ts";
import { PathLabel } from "../print/path-label.ts";
import { type GrepTargets, type Visitor, visitRoots } from "./roots.ts";
import { walkedTargets } from "./targets.ts";

const NEWLINE = Buffer.from("\n");

/** Prints the files that would be searched, and tells whether there are any. */
export async function listFiles(survey: GrepTargets, options: PrintOptions): Promise<boolean> {
  const out = new ByteWriter();
  const label = new PathLabel(options, out);
  let hasFound = false;
  const visitor: Visitor = {
    isDone: () => hasFound && options.quiet,
    visitIndexed: async (root, directory) => walkedTargets(root, directory.everyPath()),
    async visit(targets) {
      for (const batch of batchesOf(targets)) {
        hasFound = true;
        if (options.quiet) return;
        for (const { path } of batch) {
          label.set(path);
          label.writeBefore(NEWLINE);
        }
        await survey.io.stdout.write(out.take());
      }
    },
  };
  await (survey.named ? visitor.visit(await namedTargets(survey, survey.named)) : visitRoots(survey, visitor));
  return hasFound;
}
