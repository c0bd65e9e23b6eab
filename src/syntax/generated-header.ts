// Whether a file says at its head that a program wrote it.

/** A licence may come first. */
const HEAD_BYTES = 8192;

/** What may stand before any code. A generator has the same words further down, in a string. */
const PREAMBLE =
  /\s+|\/\*[\s\S]*?(?:\*\/|$)|<!--[\s\S]*?(?:-->|$)|\(\*[\s\S]*?\*\)|\{-[\s\S]*?-\}|"""[\s\S]*?(?:"""|$)|(?:\/\/|#|--|;|%|!|' |\.\\"|dnl |<\?|<!doctype|["']use \w+["']|package |syntax ?=)[^\n]*/giy;

const HOW = /(?:(?:auto(?:matically)?|machine)[- ]?generated|generated)/.source;
const SELF = /(?:this|the following) (?:[\w-]+ ){0,2}?(?:file|code|class|module|header|document|script)s?/.source;

/** Each is held against a line of a comment, without its marks. A sentence that only speaks of generating is none of them. */
const MARKS = [
  /(?:^|\s)@generated\b|^<auto-?generated\b/,
  /^(?:Code generated|Generated (?:by|from|with|using|via|automatically|file|code)\b|GENERATED\b)/,
  /^(?:Auto|AUTO|Machine|MACHINE)(?:matically|MATICALLY)?[- ]?(?:[Gg]enerated|GENERATED)\b/,
  new RegExp(`\\b${SELF},? (?:(?:is|was|has been|are) )?(?:an? )?${HOW}\\b`, "i"),
  new RegExp(`\\b(?:this is (?:an? )?|^(?:file|code) (?:is |was )?)${HOW}\\b`, "i"),
  /generated.*\bdo not (?:edit|modify)|\bdo not (?:edit|modify).*generated/i,
  /^A (?:Bison parser, made|lexical scanner generated) by\b/,
];

export function hasGeneratedHeader(text: Buffer): boolean {
  const head = text.toString("latin1", 0, HEAD_BYTES);
  if (!/generate|Bison/i.test(head)) return false;
  const lines = (head.match(PREAMBLE) ?? []).join("").split("\n");
  return lines.some((line) => {
    const words = line.slice(0, 300).replace(/^[\s/*#;%!'"({-]*(?:<!--|<\?php)?[\s/*#-]*/, "");
    return MARKS.some((mark) => mark.test(words));
  });
}
