import type { Preview, PreviewQuestion } from "../../model/preview.ts";
import type { Change, RewriteOptions, RewriteReport } from "./types.ts";

/** A page ends with the diff that takes it past this. */
const PAGE_BYTES = 256 << 10;

/** Some of the diff of a rewrite, as text to read. `rewrite` is given no option that writes. */
export async function previewOf(
  pattern: string,
  { mode, replacement, everywhere, allowMerge, lang, where, skip = 0 }: PreviewQuestion,
  rewrite: (change: Change, options: RewriteOptions) => Promise<RewriteReport>,
): Promise<Preview> {
  const diffs: Preview["diffs"][number][] = [];
  const notices: string[] = [];
  let [passed, size] = [0, 0];
  const change = { mode, pattern, replacement, everywhere, allowMerge };
  const { files, edits, skipped, refused, left, omissions } = await rewrite(change, {
    lang,
    where,
    readable: true,
    audience: "program",
    onNotice: (notice) => notices.push(notice),
    onDiff(diff, { repo, path }) {
      if (passed++ < skip || size > PAGE_BYTES) return;
      size += diff.length;
      diffs.push({ repo, path, diff: diff.toString() });
    },
  });
  return { diffs, files: files.length, edits, nested: skipped.length, refused, left, omissions, notices };
}
