// Edits of a text that is not UTF-8. Its encoding is not guessed: an edit is made only if it is right in each that fits the bytes.
import { isAscii, isUtf8 } from "node:buffer";
import type { Pattern } from "../../../model/pattern.ts";
import { pathFromBytes } from "../../../text/paths.ts";
import { isWordChar } from "../../../text/words.ts";
import { type Editor, type EditorResult, FileRefusal, type Splice, spliced } from "./edit.ts";
import type { EditSpec } from "./editor.ts";

/** As Python, Ruby, Emacs, XML, HTML and CSS have it at the head of a file. */
const DECLARATION =
  /^(?:.*\n)?[ \t]*(?:#|\/[/*]|;|--|%).*?coding[:=][ \t]*([\w.-]+)|^<\?xml[^>]*encoding=["']([\w.-]+)|<meta[^>]*charset=["']?([\w.-]+)|^@charset "([\w.-]+)/i;
const HEAD_BYTES = 1024;
/** ISO 2022 shifts to other characters with these, and then spells them in ASCII's bytes. */
const SHIFTS = ["\x1b$B", "\x1b$@", "\x1b$(", "\x1b$)"];
const BACKSLASH = 0x5c;
const REMEDY = "convert it to UTF-8, or edit it by hand";

/** A family of encodings that cut bytes into characters alike. */
interface Reading {
  readonly encoding: string;
  /** Whether a byte can be the first of two, of which the second may look like ASCII. */
  isLead(byte: number): boolean;
}

const SINGLE_BYTE: Reading = { encoding: "windows-1252", isLead: () => false };
const DOUBLE_BYTE: readonly Reading[] = [
  { encoding: "shift_jis", isLead: (byte) => (byte > 0x80 && byte < 0xa0) || (byte >= 0xe0 && byte <= 0xfc) },
  // It takes every pair of GBK, Big5 and Korean.
  { encoding: "gb18030", isLead: (byte) => byte > 0x80 && byte < 0xff },
];
/** Windows-1252 has no character for these, and most Japanese and Chinese text has one of them. */
const UNASSIGNED = [0x81, 0x8d, 0x8f, 0x90, 0x9d];

/** The encodings in which a pattern with non-ASCII characters is searched for. */
const COMMON_ENCODINGS =
  "windows-1250 windows-1251 windows-1252 windows-1253 windows-1254 windows-1255 windows-1256 windows-1257 windows-874 iso-8859-2 iso-8859-15 koi8-u ibm866 macintosh shift_jis euc-jp gb18030 big5 euc-kr".split(
    " ",
  );

/** Undefined if the bytes are not valid in the encoding. */
function toUtf8(encoding: string, text: Buffer): Buffer | undefined {
  try {
    // Unless it streams, Node reads Windows-1252 as Latin-1.
    const decoder = new TextDecoder(encoding, { fatal: true });
    return Buffer.from(decoder.decode(text, { stream: true }) + decoder.decode());
  } catch {
    return undefined;
  }
}

function readingsOf(text: Buffer): Reading[] {
  const double = DOUBLE_BYTE.filter(({ encoding }) => toUtf8(encoding, text));
  return double.length > 0 && UNASSIGNED.some((byte) => text.includes(byte)) ? double : [SINGLE_BYTE, ...double];
}

/** Whether an offset lies between the two bytes of a character. A byte that cannot lead always ends one. */
function splits({ isLead }: Reading, text: Buffer, offset: number): boolean {
  let start = offset;
  while (start > 0 && isLead(text[start - 1])) start--;
  return (offset - start) % 2 === 1;
}

const isInUtf8Sequence = (text: Buffer, at: number): boolean =>
  [0, 1, 2].some((back) =>
    [2, 3].some((size) => back < size && text[at - back] >= 0xc2 && isUtf8(text.subarray(at - back, at - back + size))),
  );

/** Whether the character that starts at an offset is a letter that a matcher of UTF-8 does not see. */
function isHiddenLetter({ encoding, isLead }: Reading, text: Buffer, start: number): boolean {
  if (!(text[start] >= 0x80)) return false;
  // Single-byte text hardly ever has such a sequence, so this is UTF-8 with some stray byte elsewhere.
  if (encoding === SINGLE_BYTE.encoding && isInUtf8Sequence(text, start)) return false;
  const char = new TextDecoder(encoding).decode(text.subarray(start, start + (isLead(text[start]) ? 2 : 1)), {
    stream: true,
  });
  return isWordChar(char.codePointAt(0) ?? 0);
}

function touchesLetter(reading: Reading, text: Buffer, { start, end }: Pick<Splice, "start" | "end">): boolean {
  const previous = start - (splits(reading, text, start - 1) ? 2 : 1);
  return isHiddenLetter(reading, text, previous) || isHiddenLetter(reading, text, end);
}

/** A second byte that looks like a backslash would escape the end of its string or comment for a parser. */
function misleadsParser(reading: Reading, text: Buffer): boolean {
  for (let at = text.indexOf(BACKSLASH); at >= 0; at = text.indexOf(BACKSLASH, at + 1))
    if (/["'\\\r\n]/.test(String.fromCharCode(text[at + 1])) && splits(reading, text, at)) return true;
  return false;
}

function declaresOtherEncoding(text: Buffer): boolean {
  const name = DECLARATION.exec(text.toString("latin1", 0, HEAD_BYTES))
    ?.slice(1)
    .find(Boolean);
  return name !== undefined && !/^utf[-_]?8/i.test(name);
}

/** The bytes beyond ASCII that an edit only moves are in the file's encoding. Others come from the replacement, in UTF-8. */
function addsUtf8(text: Buffer, { start, end, text: inserted }: Splice): boolean {
  const runs = inserted.match(/[\x80-\xff]+/g) ?? [];
  return runs.some((run) => !text.subarray(start, end).includes(run, 0, "latin1"));
}

function checkNewText(text: Buffer, edits: readonly Splice[]): void {
  if (edits.some((edit) => addsUtf8(text, edit)))
    throw new FileRefusal(`its encoding is not UTF-8, and the new text is not ASCII; ${REMEDY}`);
}

/** Refuses a text that, once converted to UTF-8, has a match beyond ASCII and gets other edits than its bytes do. */
async function checkHiddenMatches(
  edit: (text: Buffer) => Promise<EditorResult>,
  { sources, fixedStrings }: Pattern,
  text: Buffer,
  edits: readonly Splice[],
): Promise<void> {
  const isPlain = sources.every((source) => !/\P{ASCII}/u.test(source));
  // A regex without Unicode asks for the bytes as they are.
  if (fixedStrings ? isPlain : sources.some((source) => /\(\?[a-zA-Z]*-[a-zA-Z]*u/.test(source))) return;
  for (const encoding of isPlain ? readingsOf(text).map(({ encoding }) => encoding) : COMMON_ENCODINGS) {
    const converted = toUtf8(encoding, text);
    if (!converted) continue;
    const due = (await edit(converted)).edits;
    if (due.every(({ start, end }) => isAscii(converted.subarray(start, end)))) continue;
    if (!toUtf8(encoding, spliced(text, edits))?.equals(spliced(converted, due)))
      throw new FileRefusal(`it is not UTF-8, and a match may hold characters beyond ASCII; ${REMEDY}`);
  }
}

/** Runs an editor, and drops what is no match in the text's real encoding. Refuses a text whose edits may be wrong in it. */
export async function editInEncoding(
  editor: Editor,
  spec: EditSpec,
  text: Buffer,
  path: string,
): Promise<EditorResult> {
  if (isUtf8(text)) {
    const result = await editor(text, path);
    if (result.edits.length === 0 || !isAscii(text)) return result;
    if (SHIFTS.some((shift) => text.includes(shift))) throw new FileRefusal(`it is in ISO 2022; ${REMEDY}`);
    if (declaresOtherEncoding(text)) checkNewText(text, result.edits);
    return result;
  }
  const pattern = spec.kind === "structure" ? undefined : spec.pattern;
  // The matcher finds no word beside a byte that is not UTF-8, though that may well be a quotation mark.
  const searched = pattern?.boundary === "word" ? Buffer.from(pathFromBytes(text).replace(/\p{Cs}/gu, " ")) : text;
  const result = await editor(searched, path);
  const edits = result.edits.length > 0 ? editsThatFit(spec, text, result.edits) : [];
  if (pattern) await checkHiddenMatches(async (other) => editor(other, path), pattern, text, edits);
  return { ...result, edits };
}

/** Drops the words that are none in any encoding that fits a text, and refuses an edit that is wrong in some. */
function editsThatFit(spec: EditSpec, text: Buffer, edits: EditorResult["edits"]): EditorResult["edits"] {
  const pattern = spec.kind === "structure" ? undefined : spec.pattern;
  const isOfWords = pattern?.boundary === "word";
  checkNewText(text, edits);
  const readings = readingsOf(text);
  if (spec.kind !== "regex" && readings.some((reading) => misleadsParser(reading, text)))
    throw new FileRefusal(`it is not UTF-8, and a backslash in it may be half of a character; ${REMEDY}`);
  // A regex's `\b` and `\w` would have taken such a letter into account.
  const seesLetters = isOfWords || pattern?.sources.some((source) => /\\[bBwWpP<>]/.test(source));
  const isWrongIn = (reading: Reading, edit: Splice): boolean =>
    splits(reading, text, edit.start) ||
    splits(reading, text, edit.end) ||
    Boolean(seesLetters && touchesLetter(reading, text, edit));
  return edits.filter((edit) => {
    const wrong = readings.filter((reading) => isWrongIn(reading, edit)).length;
    if (wrong === 0 || (wrong === readings.length && isOfWords)) return wrong === 0;
    throw new FileRefusal(`it is not UTF-8, and a match may be a part of a character or a word; ${REMEDY}`);
  });
}
