// Tells text that holds NUL bytes from binary data. ripgrep calls both binary, but a log after a crash, a source file with
// a NUL in a string, and UTF-16 without a byte order mark are text that people search.
import { languageOf } from "../../model/languages.ts";

/** So much of a file's start is judged: for a binary format's signature, for its header, and in all. */
const [MAGIC_BYTES, HEADER_BYTES, SAMPLE_BYTES] = [8, 512, 64 << 10];
/** So many runs of NULs may stand in lines of text, however few those are. */
const STRAY_RUNS = 4;
/** Stored for each run of NULs. Like NUL, it is no part of a word and no space. */
const SUBSTITUTE = "\x1a";

/** Whether a file's name is that of a language or a log. */
export const hasTextName = (path: string): boolean => /\.log(\.\d+)?$/i.test(path) || languageOf(path) !== null;

/** Text may have tabs, line ends, page breaks and escapes, and at times a bell or a backspace. */
const isOddControl = (code: number): boolean =>
  code < 0x20 && code !== 0 && code !== 0x1b && (code < 0x07 || code > 0x0d);

/** Text may use one or two odd controls as separators. Data has many kinds of them, and often. */
function isData(text: string): boolean {
  let [count, kinds] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (!isOddControl(code)) continue;
    count++;
    kinds |= 1 << code;
  }
  return 50 * count > text.length && kinds.toString(2).replaceAll("0", "").length >= 4;
}

/** Stretches of UTF-16 or UTF-32 give their ASCII. */
const narrowed = (text: string): string =>
  text.replace(/(?:[\t\r -~]\0{1,3}(?!\0)){3,4096}/g, (wide) => wide.replaceAll("\0", ""));

/** Whether a file with a NUL near its start is text all the same. Its name may mislead: `.mo` and `.ts` are also binary formats. */
export function isTextWithNuls(head: Buffer, isNamedAsText: boolean): boolean {
  const beforeNul = head.subarray(0, head.indexOf(0));
  if (beforeNul.subarray(0, MAGIC_BYTES).some(isOddControl)) return false;
  // Source code with a table of control characters, or a script with an archive at its end.
  if (isNamedAsText && beforeNul.includes(0x0a, MAGIC_BYTES) && !isData(beforeNul.toString("latin1"))) return true;
  if (isData(head.toString("latin1", 0, HEADER_BYTES))) return false;
  const sample = head.toString("latin1", 0, SAMPLE_BYTES);
  const pieces = (isNamedAsText ? narrowed(sample) : sample).split(/\0+/);
  const [text, runs] = [pieces.join(""), pieces.length - 1];
  const strays = isNamedAsText || /[ -~]{4}\r?\n/.test(text) ? STRAY_RUNS : 0;
  return runs <= strays + text.length / (isNamedAsText ? 16 : 2048) && !isData(text);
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

/** The text among bytes that hold NULs, with every line in its place. */
export function textAmong(bytes: Buffer): Buffer {
  const cleaned = (line: string): string => (isData(line) ? stringsOf(line) : line.replace(/\0+/g, SUBSTITUTE));
  const text = narrowed(bytes.toString("latin1")).replace(/[^\n]+/g, cleaned);
  return Buffer.from(text, "latin1");
}
