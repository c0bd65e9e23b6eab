import { printable } from "./search/terminal.ts";

export const linesText = (lines: readonly string[]): string => lines.map((line) => `${printable(line)}\n`).join("");

/** A line for each row, with all cells but the last padded to their column's width. */
export function tableText(rows: readonly (readonly string[])[]): string {
  const widths = rows[0]?.slice(0, -1).map((_, i) => rows.reduce((most, cells) => Math.max(most, cells[i].length), 0));
  return linesText(rows.map((cells) => cells.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join("  ")));
}
