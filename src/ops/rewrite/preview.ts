import type { CallOptions } from "../../model/corpus.ts";
import type { Preview, PreviewQuestion } from "../../model/preview.ts";
import type { Asked, Prepared } from "../operation.ts";
import { journaledTreeOf } from "./disk/history.ts";
import { executePlan } from "./execute.ts";
import { prepareRewrite } from "./plan/prepare.ts";
import type { RewriteOptions } from "./types.ts";

/** A page ends with the diff that takes it past this. */
const PAGE_BYTES = 256 << 10;

/** One page of a rewrite's diff, as text to read. It never writes. */
export function preparePreview(
  question: Asked<PreviewQuestion & CallOptions>,
): Prepared<Preview & { notices?: string[] }> {
  const { q: pattern, mode, replacement, everywhere, allowMerge, skip = 0 } = question;
  const { lang, where, signal, onNotice, audience } = question;
  const change = { mode, pattern, replacement, everywhere, allowMerge };
  const diffs: Preview["diffs"][number][] = [];
  let [passed, size] = [0, 0];
  const options: RewriteOptions = {
    lang,
    where,
    signal,
    onNotice,
    audience,
    readable: true,
    onDiff(diff, { repo, path }) {
      if (passed++ < skip || size > PAGE_BYTES) return;
      size += diff.length;
      diffs.push({ repo, path, diff: diff.toString() });
    },
  };
  const { filter, plan } = prepareRewrite(change, options);
  return {
    // It applies the filters itself, as only a file's text tells whether that is generated.
    where: "",
    filter,
    async run(corpus, { pool, home }) {
      const tree = journaledTreeOf(corpus, home);
      const planned = await plan(corpus, tree, pool);
      const { files, edits, skipped, refused, left, omissions } = await executePlan(planned, tree, options);
      // Clients of the API may count on this answer to have `notices` even when there are none.
      return { diffs, files: files.length, edits, nested: skipped.length, refused, left, omissions, notices: [] };
    },
  };
}
