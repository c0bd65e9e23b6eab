// What a rewrite or an undo says on standard error.
import type { Omission } from "../../model/page.ts";
import type { RewriteReport, SkippedMatch, Tally, UndoReport } from "../../rewrite/types.ts";
import { counted } from "../amounts.ts";
import { omissionLines } from "../search/remarks.ts";

const SKIPPED_NAMED = 5;

/** Every one is named, as each needs its user's attention. */
const refusalLines = (verb: string, refused: readonly Omission[]): string[] =>
  refused.map(({ path, reason }) => `not ${verb}: ${path}: ${reason}`);

function tallyLines(tallies: readonly Tally[]): string[] {
  const labels = tallies.map(({ name, becomes }) => (becomes === undefined ? name : `${name} -> ${becomes}`));
  const width = labels.reduce((most, { length }) => Math.max(most, length), 0);
  return tallies.map(
    ({ edits, files }, i) => `${labels[i].padEnd(width)}  ${counted(edits, "edit")} in ${counted(files, "file")}`,
  );
}

function skippedLines(skipped: readonly SkippedMatch[]): string[] {
  if (skipped.length === 0) return [];
  const places = skipped.slice(0, SKIPPED_NAMED).map(({ path, line }) => `${path}:${line}`);
  const what = skipped.length === 1 ? "1 match that overlaps" : `${skipped.length} matches that overlap`;
  const rest = skipped.length > places.length ? " and more" : "";
  return [`skipped ${what} an edit, at ${places.join(", ")}${rest}; --until-stable reaches nested ones`];
}

/** `advice` says how to go on from a preview. */
export function rewriteRemarks(report: RewriteReport, advice: string): string[] {
  const { written, files, edits, refused } = report;
  const amount = `${counted(edits, "edit")} in ${counted(files.length, "file")}`;
  let summary = written ? `made ${amount}; \`dowse rewrite --undo\` reverts that` : `would make ${amount}${advice}`;
  if (files.length === 0) summary = refused.length > 0 ? "no file can be changed" : "nothing to change";
  return [
    ...omissionLines(report),
    ...tallyLines(report.tallies),
    ...skippedLines(report.skipped),
    ...refusalLines("changed", refused),
    summary,
  ];
}

export function undoRemarks({ description, files, refused }: UndoReport, forgets: boolean): string[] {
  if (description === undefined) return ["the last rewrite was stopped before it had changed any file"];
  if (forgets) return [`forgot the rewrite ${description}`];
  const advice = "--undo tries those again, and --undo --forget gives them up, so that the rewrite before comes next";
  return [
    ...refusalLines("restored", refused),
    `restored ${counted(files.length, "file")} of the rewrite ${description}`,
    ...(refused.length > 0 ? [`${counted(refused.length, "file")} left; ${advice}`] : []),
  ];
}
