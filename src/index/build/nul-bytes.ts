// Tells text that holds NUL bytes from binary data. ripgrep calls both binary, but a log after a crash, a source file with
// a NUL in a string, and UTF-16 without a byte order mark are text that people search.
import { languageOf } from "../../model/languages.ts";

/** So much of a file's start is judged. */
const SAMPLE_BYTES = 64 << 10;
/** A file whose name says nothing is text if it has this much for each run of NULs. */
const TEXT_PER_NUL = 2048;
/** Stored for each run of NULs. Like NUL, it is no part of a word and no space. */
const SUBSTITUTE = "\x1a";

/** Whether a file's name is that of a language or a log. */
export const hasTextName = (path: string): boolean => /\.log(\.\d+)?$/i.test(path) || languageOf(path) !== null;

/** Text may have bells, backspaces, page breaks and escapes, and one separator of fields. Data has many kinds, and often. */
function isData(text: string): boolean {
  let [count, kinds] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 0x20 || code === 0 || code === 0x1b || (code >= 0x07 && code <= 0x0d)) continue;
    count++;
    kinds |= 1 << code;
  }
  return 50 * count > text.length && kinds.toString(2).replaceAll("0", "").length >= 4;
}

/** Whether a file with a NUL near its start is text all the same. */
export function isTextWithNuls(head: Buffer, isNamedAsText: boolean): boolean {
  const runs = head.toString("latin1", 0, SAMPLE_BYTES).split(/\0+/);
  const text = runs.join("");
  return (isNamedAsText || text.length >= TEXT_PER_NUL * (runs.length - 1)) && !isData(text);
}

/** The byte order of UTF-16 that has no mark. In the right one, much of it is ASCII or it has lines, and all is text. */
export function unmarkedUtf16(head: Buffer, isNamedAsText: boolean): "utf-16le" | "utf-16be" | undefined {
  if (head.length % 2 === 1 || head.length < (isNamedAsText ? 4 : 32)) return undefined;
  // UTF-16 was appended to plain text, as PowerShell does.
  if (/[ -~]{4}\r?\n/.test(head.toString("latin1", 0, head.indexOf(0)))) return undefined;
  return (["utf-16le", "utf-16be"] as const).find((encoding) => {
    const text = new TextDecoder(encoding).decode(head.subarray(0, 4096), { stream: true });
    if (/[^\P{Cc}\t\n\f\r]|\ufffd/u.test(text)) return false;
    return 2 * text.replace(/[^\t-~]+/g, "").length > text.length || text.split("\n", 4).length > 3;
  });
}

/** Of a line of binary data, only what `strings` would show, so that it adds no random words to the vocabulary. */
const stringsOf = (line: string): string => ["", ...(line.match(/[\t -~]{5,}/g) ?? []), ""].join(SUBSTITUTE);

/** The text among bytes that hold NULs, with every line in its place. Stretches of UTF-16 or UTF-32 give their ASCII. */
export function textAmong(bytes: Buffer): Buffer {
  const text = bytes
    .toString("latin1")
    .replace(/(?:[\t\r -~]\0{1,3}(?!\0)){3,4096}/g, (wide) => wide.replaceAll("\0", ""))
    .replace(/[^\n]+/g, (line) => (isData(line) ? stringsOf(line) : line.replace(/\0+/g, SUBSTITUTE)));
  return Buffer.from(text, "latin1");
}
