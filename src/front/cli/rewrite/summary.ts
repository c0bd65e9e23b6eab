// What a rewrite or an undo says on standard error.

import { type Omission, placeOf } from "../../../model/page.ts";
import type { LeftMatches, LeftReason } from "../../../model/preview.ts";
import type { RewriteReport, SkippedMatch, Tally, UndoReport } from "../../../ops/rewrite/types.ts";
import { counted } from "../format.ts";
import { omissionLines } from "../search/printer.ts";

const SKIPPED_NAMED = 5;
const LEFT_FILES_NAMED = 20;
const LEFT_LINES_NAMED = 8;
const UNPARSED_NAMED = 50;
const UNRESTORED_NAMED = 20;

const BY_NAME = "which change only if a path or a filter names them";
const EVERYWHERE = "which --everywhere changes";
const LEFT: Record<LeftReason, string> = {
  string: `in strings, ${EVERYWHERE}`,
  data: `in data and markup, ${EVERYWHERE}`,
  prose: `in prose, ${EVERYWHERE}`,
  syntax: "where it is a keyword, an escape or other syntax",
  filename: "with the old name; move them if imports need that",
  lock: `in lock files, ${BY_NAME}`,
  vendored: `in vendored files, ${BY_NAME}`,
  generated: `in generated files, ${BY_NAME}`,
};

/** Every one is named, as each needs its user's attention. */
const refusalLines = (verb: string, refused: readonly Omission[]): string[] =>
  refused.map((one) => `not ${verb}: ${placeOf(one)}: ${one.reason}`);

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

function placesOf({ path, lines }: LeftMatches): string {
  const rest = lines.length > LEFT_LINES_NAMED ? ` and ${lines.length - LEFT_LINES_NAMED} more` : "";
  return lines.length > 0 ? `${path}:${lines.slice(0, LEFT_LINES_NAMED).join(",")}${rest}` : path;
}

function leftLines(left: readonly LeftMatches[]): string[] {
  return Object.entries(LEFT).flatMap(([reason, why]) => {
    const files = left.filter((file) => file.reason === reason);
    if (files.length === 0) return [];
    const lines = files.reduce((sum, file) => sum + file.lines.length, 0);
    const amount =
      lines > 0 ? `${counted(lines, "line")} of ${counted(files.length, "file")}` : counted(files.length, "path");
    const others = files.length - LEFT_FILES_NAMED;
    return [
      `left ${amount} ${why}:`,
      ...files.slice(0, LEFT_FILES_NAMED).map((file) => `  ${placesOf(file)}`),
      ...(others > 0 ? [`  and ${counted(others, "more file")}, which --json lists`] : []),
    ];
  });
}

/** `advice` says how to go on from a preview or a write. */
export function rewriteSummary(report: RewriteReport, advice: string): string[] {
  const { written, files, edits, refused } = report;
  const amount = `${counted(edits, "edit")} in ${counted(files.length, "file")}`;
  let summary = `${written ? "made" : "would make"} ${amount}${advice}`;
  if (files.length === 0) summary = refused.length > 0 ? "no file can be changed" : "nothing to change";
  const unparsed = report.omissions.filter(({ line }) => line !== undefined).length;
  if (unparsed > 0) summary += `; check ${counted(unparsed, "line")} that could not be parsed`;
  return [
    ...omissionLines(report, UNPARSED_NAMED),
    ...leftLines(report.left),
    ...tallyLines(report.tallies),
    ...skippedLines(report.skipped),
    ...refusalLines("changed", refused),
    summary,
  ];
}

export function undoSummary({ description, files, refused }: UndoReport, forgets: boolean): string[] {
  const rewrite = description === undefined ? "the last rewrite" : `the rewrite ${description}`;
  if (forgets) return [`forgot ${rewrite}`];
  const onward = "so that the rewrite before comes next";
  if (files.length + refused.length === 0)
    return [`${rewrite} was stopped, and no file has its edits; --undo --forget drops it, ${onward}`];
  const others = refused.length - UNRESTORED_NAMED;
  const advice = `--undo tries those again, and --undo --forget gives them up, ${onward}`;
  return [
    ...refusalLines("restored", refused.slice(0, UNRESTORED_NAMED)),
    ...(others > 0 ? [`not restored: ${counted(others, "more file")}, which --json lists`] : []),
    `restored ${counted(files.length, "file")} of ${rewrite}`,
    ...(refused.length > 0 ? [`${counted(refused.length, "file")} left; ${advice}`] : []),
  ];
}
