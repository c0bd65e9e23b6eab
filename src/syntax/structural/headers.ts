// A `.h` file may be C or C++.
import { languageOf } from "../../model/languages.ts";
import { c, SHOWS_CPP } from "../languages/c.ts";
import { lex } from "../lexer.ts";
import { Ranges } from "../ranges.ts";

export const isHeader = (path: string): boolean => path.endsWith(".h") || path.endsWith(".H");

const showsCpp = (text: Buffer): boolean => SHOWS_CPP.test(text.toString("latin1"));

/** The languages that a file may be in, the likelier first. */
export function languagesOf(path: string, text: Buffer): (string | null)[] {
  if (!isHeader(path)) return [languageOf(path)];
  // Few headers of C show it even in a comment, so few are lexed.
  return showsCpp(text) && c.lexis && showsCpp(lex(text, c.lexis, new Ranges())) ? ["C++", "C"] : ["C", "C++"];
}
