import type { Io, Output } from "../io.ts";

/** What would move the cursor, change the terminal's state or reorder a line: C0 but for tab, DEL, C1, bidi controls. */
const UNSAFE = /(?!\t)\p{Cc}|[\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;
const CONTROL_PICTURES = 0x2400;

/** Text with a visible stand-in for each control character. It keeps its length, so highlights carry over. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (char) =>
    char < " " ? String.fromCharCode(CONTROL_PICTURES + char.charCodeAt(0)) : "\ufffd",
  );
}

/** One line of JSON that is safe to print: `JSON.stringify` escapes only C0. */
export function jsonLine(value: unknown): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value).replace(UNSAFE, escaped)}\n`;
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
