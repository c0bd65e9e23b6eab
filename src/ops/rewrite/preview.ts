import type { Preview, PreviewQuestion } from "../../model/preview.ts";
import type { Prepared } from "../operation.ts";
import { workPlaceOf } from "./disk/history.ts";
import { checkedRewrite } from "./plan/planned.ts";
import { carryOut } from "./rewrite.ts";
import type { RewriteOptions } from "./types.ts";

/** A page ends with the diff that takes it past this. */
const PAGE_BYTES = 256 << 10;

/** Some of the diff of a rewrite, as text to read.  It is given no option that writes. */
export function preparePreview(pattern: string, question: PreviewQuestion): Prepared<Preview> {
  const { mode, replacement, everywhere, allowMerge, lang, where, skip = 0 } = question;
  const change = { mode, pattern, replacement, everywhere, allowMerge };
  const diffs: Preview["diffs"][number][] = [];

  let [passed, size] = [0, 0];
  const options: RewriteOptions = {
    lang,
    where,
    readable: true,

    onDiff(diff, { repo, path }) {
      if (passed++ < skip || size > PAGE_BYTES) return;
      size += diff.length;
      diffs.push({ repo, path, diff: diff.toString() });
    },
  };
  const { filter } = checkedRewrite(change, options);
  return {
    // It applies the filters itself, as only a file's text tells whether that is generated.
    where: "",
    filter,
    async run(corpus, { pool, home, ...call }) {
      const place = workPlaceOf(corpus, home);
      const running = { ...options, ...call };
      const planned = await checkedRewrite(change, running).plan(corpus, place, pool);
      const { files, edits, skipped, refused, left, omissions } = await carryOut(planned, place, running);
      return { diffs, files: files.length, edits, nested: skipped.length, refused, left, omissions };
    },
  };
}
