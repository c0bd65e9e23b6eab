// `grep` while the first index is being built, or a large change is indexed.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { walkIn } from "../../../corpus/shown-paths.ts";
import type { Dowse } from "../../../engine/dowse.ts";
import type { NamedDirectory } from "../../../engine/sources.ts";
import type { Omission } from "../../../model/page.ts";
import { walkOptionsOf } from "../../../ops/grep/options.ts";
import { walkFrom } from "../../../ops/grep/selection.ts";
import type { AnswerOf, ArgumentsOf } from "../../../ops/table.ts";
import { LiveListing } from "../../../sources/live-listing.ts";
import { indexOfPath, isWithin } from "../../../text/paths.ts";

type GrepPage = AnswerOf<"grep">;

/** Why the index cannot answer at once. */
export type Delay = "still being built" | "being updated";

/** It counts the lines before its page. */
export const isScanCursor = (cursor: string): boolean => /^scan:\d+$/.test(cursor);

/** Only files that the index will hold count. ripgrep's walk can also reach ignored ones, and git's own. */
export async function scannedPage(
  dowse: Dowse,
  members: readonly NamedDirectory[],
  args: ArgumentsOf<"grep">,
  delay: Delay,
): Promise<GrepPage> {
  const {
    q: [pattern],
    globs,
    below = "",
    maxCount,
    limit,
    cursor = "scan:0",
    signal,
    onNotice,
    hidden,
    ...flags
  } = args;
  const start = Number(cursor.slice("scan:".length));
  const files: GrepPage["files"][number][] = [];
  const omissions: Omission[] = [];
  onNotice?.(`read from disk without hidden files and text after a NUL, since the index is ${delay}`);
  const pageTo = (next: string | null): GrepPage => ({ files, omissions, next });
  let passed = 0;
  for (const { name: repo, dir } of members) {
    const walk = walkIn(repo, walkOptionsOf({ globs, hidden: true }, "/"), (path) => existsSync(join(dir, path)));
    const admits = walkFrom(below.slice(repo.length + 1), walk);
    const listing = await new LiveListing(dir, undefined).current();
    const isListed = (path: string): boolean => indexOfPath(listing.paths, path) >= 0;
    omissions.push(...listing.omissions);
    const onOmission = (omission: Omission): unknown => isListed(omission.path) && omissions.push(omission);
    for await (const file of dowse.grep(pattern, { ...flags, dir, signal, onOmission })) {
      if (!isWithin(`${repo}/${file.path}`, below) || !admits(file.path) || !isListed(file.path)) continue;
      const all = file.lines.slice(0, maxCount);
      const lines = all.slice(Math.max(0, start - passed), start + limit - passed);
      if (lines.length > 0) files.push({ repo, path: file.path, lines });
      passed += all.length;
      if (passed > start + limit) return pageTo(`scan:${start + limit}`);
    }
  }
  return pageTo(null);
}
