// How commands show amounts, tables and colours.
import { printable } from "../../base/printable.ts";
import type { Io, Output } from "./command.ts";

/** `toLocaleString` would load ICU's number formats, which takes longer than most commands. */
export const grouped = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

export function sizeText(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  const amount = bytes / 1000 ** power;
  return `${amount.toFixed(power > 0 && amount < 10 ? 1 : 0)} ${units[power]}`;
}

export function ageText(milliseconds: number): string {
  const units = [
    [86_400_000, "day"],
    [3_600_000, "hour"],
    [60_000, "minute"],
  ] as const;
  const unit = units.find(([length]) => milliseconds >= length);
  return unit ? `${counted(Math.floor(milliseconds / unit[0]), unit[1])} ago` : "just now";
}

export const linesText = (lines: readonly string[]): string => lines.map((line) => `${printable(line)}\n`).join("");

/** A line for each row, with all cells but the last padded to their column's width. */
export function tableText(rows: readonly (readonly string[])[]): string {
  const widths = rows[0]?.slice(0, -1).map((_, i) => rows.reduce((most, cells) => Math.max(most, cells[i].length), 0));
  return linesText(rows.map((cells) => cells.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join("  ")));
}

const COLOURS = {
  path: "1;35",
  line: "32",
  match: "1;31",
  label: "33",
  faint: "2",
  strong: "1",
  removed: "31",
  added: "32",
} as const;
export type Colour = keyof typeof COLOURS;

/** Colours and links for one stream, or neither. */
export interface Style {
  paint(colour: Colour, text: string): string;
  link(url: string | undefined, text: string): string;
}

export function styleFor(output: Output, env: Io["env"]): Style {
  if (!output.isTerminal || env.NO_COLOR || env.TERM === "dumb")
    return { paint: (_, text) => text, link: (_, text) => text };
  return {
    paint: (colour, text) => text && `\x1b[${COLOURS[colour]}m${text}\x1b[0m`,
    link: (url, text) => (url ? `\x1b]8;;${printable(url)}\x1b\\${text}\x1b]8;;\x1b\\` : text),
  };
}
