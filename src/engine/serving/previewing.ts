import type { Preview, PreviewQuestion } from "../../model/preview.ts";
import type { RewriteOptions, RewriteReport } from "../../rewrite/types.ts";

/** A page ends with the diff that takes it past this. */
const PAGE_BYTES = 256 << 10;

/** Some of the diff of a rewrite, as text to read. `rewrite` is given no option that writes. */
export async function previewOf(
  { lang, where, skip = 0 }: PreviewQuestion,
  rewrite: (options: RewriteOptions) => Promise<RewriteReport>,
): Promise<Preview> {
  const diffs: Preview["diffs"][number][] = [];
  const notices: string[] = [];
  let [passed, size] = [0, 0];
  const { files, edits, skipped, refused, omissions } = await rewrite({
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
  return { diffs, files: files.length, edits, nested: skipped.length, refused, omissions, notices };
}
