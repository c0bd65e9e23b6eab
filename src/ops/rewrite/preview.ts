import type { Preview, PreviewQuestion } from "../../model/preview.ts";
import type { Prepared } from "../operation.ts";
import { journaledTreeOf } from "./disk/history.ts";
import { executePlan } from "./execute.ts";
import { prepareRewrite } from "./plan/prepare.ts";
import type { RewriteOptions } from "./types.ts";

/** A page ends with the diff that takes it past this. */
const PAGE_BYTES = 256 << 10;

/** One page of a rewrite's diff, as text to read. It never writes. */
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
  const { filter } = prepareRewrite(change, options);
  return {
    // It applies the filters itself, as only a file's text tells whether that is generated.
    where: "",
    filter,
    async run(corpus, { pool, home, ...call }) {
      const tree = journaledTreeOf(corpus, home);
      const running = { ...options, ...call };
      const planned = await prepareRewrite(change, running).plan(corpus, tree, pool);
      const { files, edits, skipped, refused, left, omissions } = await executePlan(planned, tree, running);
      return { diffs, files: files.length, edits, nested: skipped.length, refused, left, omissions };
    },
  };
}
