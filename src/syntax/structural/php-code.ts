// The grammar that reads PHP's patterns knows only code, and would take a page's text and scripts for that.
import { anyOf } from "../languages/shared.ts";

const OPEN_TAG = /<\?(?!xml)/g;
/** A closing tag, and what can hold one without ending the code. A line comment cannot. */
const IN_CODE = anyOf(
  /\?>/,
  /\/\*[\s\S]*?(?:\*\/|$)/,
  /(?:\/\/|#(?!\[))(?:[^\r\n?]+|\?(?!>))*/,
  /'[^'\\]*(?:\\[\s\S][^'\\]*)*'/,
  /"[^"\\]*(?:\\[\s\S][^"\\]*)*"/,
  /<<<[ \t]*["']?(?<label>\w+)["']?(?=\r?\n)[\s\S]*?(?:\n[ \t]*\k<label>\b|$)/,
);
const TOKEN = new RegExp(IN_CODE.source, "g");

function endOfCode(text: string, from: number): number {
  TOKEN.lastIndex = from;
  for (let token = TOKEN.exec(text); token; token = TOKEN.exec(text)) if (token[0] === "?>") return TOKEN.lastIndex;
  return text.length;
}

/** A file with spaces for what lies outside its tags. The text has a character for each byte. */
export function phpCodeOf(text: string): Buffer {
  let code = "";
  while (code.length < text.length) {
    OPEN_TAG.lastIndex = code.length;
    const start = OPEN_TAG.exec(text)?.index ?? text.length;
    code += text.slice(code.length, start).replace(/[^\n]/g, " ") + text.slice(start, endOfCode(text, start));
  }
  return Buffer.from(code, "latin1");
}
