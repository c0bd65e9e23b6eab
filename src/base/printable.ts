// Text that is safe to print on a terminal or in a log, whatever a file or a request held.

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
