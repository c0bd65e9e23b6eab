// A template to the text of a fix.
import type { Node } from "web-tree-sitter";

/** Text with the positions of the line feeds that belong to a string, and so take no indentation. */
export interface Passage {
  readonly text: string;
  readonly stringBreaks: readonly number[];
}

/** A captured passage, and the indentation of the line that it starts on. */
export interface Capture extends Passage {
  readonly indent: string;
}

/** Any other dollar is text: `$el`, `$1`, `${x}`, and PHP's `$_GET` and `$GLOBALS`. */
const VARIABLE = /(?!\$GLOBALS\b)\${1,3}([A-Z][A-Z_\d]*)/g;
const STRING_KIND = /string|heredoc|nowdoc|text_block|template_literal/;
const CODE_IN_STRING_KIND = /interpolation|substitution|concatenated_string/;

export const variablesIn = (text: string): string[] => Array.from(text.matchAll(VARIABLE), ([, name]) => name);

export const indentAt = (text: string, at: number): string =>
  /^[ \t]*/.exec(text.slice(at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1, at))?.[0] ?? "";

function isInString(root: Node, at: number): boolean {
  for (let node = root.descendantForIndex(at, at + 1); node; node = node.parent) {
    if (CODE_IN_STRING_KIND.test(node.type)) return false;
    if (STRING_KIND.test(node.type)) return true;
  }
  return false;
}

/** Where in `text` a line feed belongs to a string. `parsed` is the same text as the parser read it, from `start`. */
export function passageOf(text: string, parsed: string, root: Node, start: number): Passage {
  const stringBreaks: number[] = [];
  for (let at = text.indexOf("\n"), twin = -1; at >= 0; at = text.indexOf("\n", at + 1)) {
    twin = parsed.indexOf("\n", twin + 1);
    if (isInString(root, start + twin)) stringBreaks.push(at);
  }
  return { text, stringBreaks };
}

function moved({ text, stringBreaks, indent }: Capture, to: string): string {
  if (indent === to) return text;
  const kept = new Set(stringBreaks);
  return text.replace(/\n([ \t]*)(?=[^ \t\r\n])/g, (whole, blanks: string, at: number) =>
    kept.has(at) || !blanks.startsWith(indent) ? whole : `\n${to}${blanks.slice(indent.length)}`,
  );
}

const VARIABLE_OR_BREAK = new RegExp(`${VARIABLE.source}|\\n`, "g");

/** The template's text for a match on a line with this indentation and ending. */
export function fill(
  { text, stringBreaks }: Passage,
  captureOf: (name: string) => Capture,
  indent: string,
  lineEnd: string,
): string {
  return text.replace(VARIABLE_OR_BREAK, (_, name: string | undefined, at: number) => {
    if (name) return moved(captureOf(name), indent + indentAt(text, at));
    return stringBreaks.includes(at) || text[at + 1] === "\n" ? lineEnd : lineEnd + indent;
  });
}

/** A message with its metavariables filled in. */
export const fillMessage = (message: string, captures: Readonly<Record<string, string>>): string =>
  message.replace(VARIABLE, (whole, name: string) => captures[name] ?? whole);
