import { type Correction, type Omission, type Page, placeOf } from "../../../model/page.ts";
import { counted, grouped } from "../amounts.ts";
import type { Io } from "../io.ts";
import { explanation } from "./printer.ts";
import { printable, type Style, styleFor } from "./terminal.ts";

const WORDS_NAMED = 3;
const OMISSIONS_NAMED = 5;
const LINES_NAMED = 10;

function correctionLines(corrections: readonly Correction[], { paint }: Style): string[] {
  return [...new Set(corrections.map(({ term }) => term))].map((term) => {
    const words = corrections.filter((correction) => correction.term === term);
    const named = words
      .slice(0, WORDS_NAMED)
      .map(({ word, files }) => `${paint("strong", printable(word))} (${counted(files, "file")})`);
    return `${paint("label", "corrected")} ${printable(term)} to ${named.join(", ")}${words.length > WORDS_NAMED ? " and others" : ""}`;
  });
}

/** Lines are counted apart from whole paths, so that neither hides the other. */
export function omissionLines({ omissions }: Pick<Page, "omissions">, linesNamed = LINES_NAMED): string[] {
  const named = (some: readonly Omission[], most: number, unit: string): string[] => [
    ...some.slice(0, most).map((one) => printable(`not searched: ${placeOf(one)}: ${one.reason}`)),
    ...(some.length > most ? [`not searched: ${counted(some.length - most, `more ${unit}`)}, which --json lists`] : []),
  ];
  const paths = omissions.filter(({ line }) => line === undefined);
  const lines = omissions.filter(({ line }) => line !== undefined);
  return [...named(paths, OMISSIONS_NAMED, "path"), ...named(lines, linesNamed, "line")];
}

function summaryOf({ total, hits, next }: Page): string {
  const typos = total.typo ?? 0;
  const all = total.direct + typos;
  if (all === 0) return "no matches";
  const found = hits[0]?.files ? `${grouped(all)} ${all === 1 ? "repository" : "repositories"}` : counted(all, "file");
  const shown = hits.length < all ? `${grouped(hits.length)} of ${found}` : found;
  const split = total.direct > 0 && typos > 0 ? ` (${grouped(total.direct)} direct, ${grouped(typos)} with typos)` : "";
  const more = total.typo === null && hits.length === all ? "for any with typos" : "for more";
  return `${shown}${split}${next ? `; ${more} add --cursor ${next}, or --limit 0 for all` : ""}`;
}

/** Tells, on standard error, what was corrected, what was left out, and how to get more. */
export async function printRemarks(page: Page, io: Io): Promise<void> {
  const style = styleFor(io.stderr, io.env);
  const isRead = io.stdout.isTerminal;
  // A pipe's lines have no room for signals.
  const explained = isRead ? [] : page.hits;
  const lines = [
    ...explained.flatMap(({ path, signals }) => (signals ? `${printable(path)}: ${explanation(signals)}` : [])),
    ...omissionLines(page),
    ...correctionLines(page.corrections, style),
    ...(isRead || page.next ? [style.paint("faint", summaryOf(page))] : []),
  ];
  if (lines.length > 0) await io.stderr.write(`${isRead && page.hits.length > 0 ? "\n" : ""}${lines.join("\n")}\n`);
}
