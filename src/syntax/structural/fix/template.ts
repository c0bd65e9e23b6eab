// Fills in the template of a fix. The result is a list of pieces, in which captures and comments stay distinct from other text.

import type { Node } from "web-tree-sitter";
import { depthChangeOf } from "../../lexer.ts";

/** In UTF-16 units of the parsed text. */
export interface TextSpan {
  readonly from: number;
  readonly to: number;
}

/** Code that was one thing before the edit, and must be one after it. */
export interface Operand {
  readonly pieces: readonly Piece[];
  readonly origin: TextSpan;
  /** A run of nodes, or other code than the node at `origin`, such as a rewriter's fix. By default it is that node. */
  readonly holds?: "several" | "fix";
}

export type Piece = string | Operand | { readonly comment: string };

/** What a metavariable stands for. */
export interface Capture {
  /** As it is written into a string or a comment. */
  readonly text: string;
  /** Without the comments at its edges and a last comma. Its lines are moved to an indentation. */
  code(indent: string): Piece[];
  readonly isEmpty: boolean;
  readonly isList?: boolean;
  readonly endsInComma?: boolean;
  /** The comments that go with it, with the blanks between them and it. */
  readonly before?: string;
  readonly after?: string;
  readonly endsInLineComment?: boolean;
  /** The indentation of its first line, and of the line after its comments. */
  readonly indent?: string;
  readonly nextIndent?: string;
  /** Set for an indented block: by how much. */
  readonly blockIndent?: string;
}

interface TemplatePart {
  /** A "break" is a line feed within a string, which takes no indentation. */
  readonly kind: "code" | "comment" | "break" | "variable" | "quoted variable" | "commented variable";
  /** Of a variable, its name. */
  readonly text: string;
  /** That of a variable's line. */
  readonly indent?: string;
  /** It is one of two items in parentheses that are a tuple only by their comma. */
  readonly isInPair?: boolean;
}

export interface Template {
  readonly parts: readonly TemplatePart[];
  readonly endsInLineComment: boolean;
  /** Set if it is a call, whose variables are whole arguments but for a first one, the `receiver`. */
  readonly call?: { readonly receiver?: string };
}

/** Any other dollar is text: `$el`, `$1`, `${x}`, and PHP's `$_GET` and `$GLOBALS`. */
const VARIABLE = /(?!\$GLOBALS\b)\${1,3}([A-Z][A-Z_\d]*)/g;
const STRING_KIND = /string|heredoc|nowdoc|text_block|template_literal/;
const CODE_IN_STRING_KIND = /interpolation|substitution|concatenated_string/;

export const COMMENT_KINDS = ["comment", "line_comment", "block_comment", "multiline_comment"];
export const isLineComment = (text: string): boolean => !text.startsWith("/*");

export const variablesIn = (text: string): string[] => Array.from(text.matchAll(VARIABLE), ([, name]) => name);

export function isInString(root: Node, at: number): boolean {
  for (let node = root.descendantForIndex(at, at + 1); node; node = node.parent) {
    if (CODE_IN_STRING_KIND.test(node.type)) return false;
    if (STRING_KIND.test(node.type)) return true;
  }
  return false;
}

/** Where the bracket is that closes what `from` lies in. With a `step` of -1, the one that opens it. */
function bracketAround(code: string, from: number, step: 1 | -1): number {
  let at = from;
  for (let depth = 0; at >= 0 && at < code.length; at += step) {
    depth += step * depthChangeOf(code[at]);
    if (depth < 0) break;
  }
  return at;
}

function isInPair(code: string, at: number): boolean {
  const open = bracketAround(code, at, -1);
  if (code[open] !== "(" || /[\w)\]!>]/.test(code[open - 1] ?? "")) return false;
  let commas = 0;
  for (let i = open + 1; i < code.length && code[i] !== ")"; i++) {
    if (depthChangeOf(code[i]) > 0) i = bracketAround(code, i + 1, 1);
    else if (code[i] === ",") commas++;
  }
  return commas === 1;
}

const CALL = /^(?:\$([A-Z][A-Z_\d]*)(?=\.)|[a-z_]\w*|[A-Z]\w*)(?:(?:\.|::)\w+)*\(([^()]*)\)$/;
const PLAIN_ARGUMENT = /^ *(?:\${0,3}[\w.]*|"[\w ]*"|'[\w ]*') *$/;

function callIn(text: string): Template["call"] {
  const [, receiver, list] = CALL.exec(text) ?? [];
  const isPlain = (item: string): boolean => PLAIN_ARGUMENT.test(item) && !/\$.*\./.test(item);
  return list?.split(",").every(isPlain) ? { receiver } : undefined;
}

export function templateOf(text: string, parse: (text: string) => Node, hasTuples: boolean): Template {
  const root = parse(text.replace(VARIABLE, (variable) => variable.replaceAll("$", "_")));
  const comments = root.descendantsOfType(COMMENT_KINDS);
  const parts: TemplatePart[] = [];
  const add = (from: number, to: number, kind: "code" | "comment"): void => {
    let done = from;
    for (const { 0: token, 1: name, index } of text.slice(from, to).matchAll(VARIABLE_OR_BREAK)) {
      const at = from + index;
      const isQuoted = kind === "code" && isInString(root, at);
      if (!name && !isQuoted) continue;
      const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", at) + 1))?.[0];
      const role = kind === "comment" ? "commented variable" : isQuoted ? "quoted variable" : "variable";
      parts.push(
        { kind, text: text.slice(done, at) },
        name ? { kind: role, text: name, indent, isInPair: hasTuples && isInPair(text, at) } : BREAK,
      );
      done = at + token.length;
    }
    parts.push({ kind, text: text.slice(done, to) });
  };
  let done = 0;
  for (const { startIndex, endIndex } of comments) {
    if (startIndex < done) continue;
    add(done, startIndex, "code");
    add(startIndex, endIndex, "comment");
    done = endIndex;
  }
  add(done, text.length, "code");
  const last = comments.at(-1);
  const endsInLineComment = last?.endIndex === text.length && isLineComment(last.text) && !text.endsWith("\n");
  return { parts, endsInLineComment, call: callIn(text) };
}

const VARIABLE_OR_BREAK = new RegExp(`${VARIABLE.source}|\\n`, "g");
const BREAK: TemplatePart = { kind: "break", text: "\n" };

/** Moves the lines of a text from one indentation to another, but for those after the line feeds that `stays` names. */
export function reindented(text: string, from: string, to: string, stays?: (at: number) => boolean): string {
  if (from === to) return text;
  return text.replace(/\n([ \t]*)(?![ \t\r\n])/g, (whole, blanks: string, at: number) =>
    !blanks.startsWith(from) || stays?.(at) ? whole : `\n${to}${blanks.slice(from.length)}`,
  );
}

export function textOf(pieces: readonly Piece[]): string {
  let text = "";
  for (const piece of pieces)
    text += typeof piece === "string" ? piece : "comment" in piece ? piece.comment : textOf(piece.pieces);
  return text;
}

/** The template's texts, less the separators that an empty variable would leave alone. A variable's is a stand-in. */
function separated({ parts }: Template, captureOf: (name: string) => Capture): string[] {
  const texts = parts.map(({ kind, text }) => (kind === "variable" && captureOf(text).isEmpty ? "" : text));
  for (const [i, { kind, isInPair }] of parts.entries()) {
    if (kind !== "variable" || texts[i] !== "") continue;
    const last = texts.findLastIndex((text, j) => j < i && text.trim() !== "" && parts[j].kind !== "comment");
    const [before, after] = [texts[last] ?? "", texts[i + 1]];
    if (/(?:^|[,([{<|])\s*$/.test(before) && /^\s*,/.test(after)) {
      texts[i + 1] = after.replace(/^\s*,\s*/, "");
      if (isInPair) endWithComma(texts, i + 1);
    } else if (/,\s*$/.test(before) && /^\s*(?:[)\]}>|;]|$)/.test(after) && (after !== "" || i + 2 === texts.length)) {
      // Before a closing bracket on its own line, Go needs the comma.
      texts[last] = before.replace(/,\s*$/, isInPair || /^\s*\n/.test(after) ? "," : "");
    } else if (/(?:^|\{)\s*$/.test(before)) texts[i + 1] = after.replace(/^;[ \t]*/, "");
  }
  return texts;
}

function endWithComma(texts: string[], first: number): void {
  let at = bracketAround(texts.slice(first).join(""), 0, 1);
  if (texts[first].startsWith(")")) return;
  let i = first;
  for (; at >= texts[i].length && i + 1 < texts.length; i++) at -= texts[i].length;
  texts[i] = `${texts[i].slice(0, at)},${texts[i].slice(at)}`;
}

/** Whether a variable may end in a comma: before another item or a list's end, but not in an index, where Python makes a tuple. */
function takesLastComma(texts: readonly string[], i: number): boolean {
  const isIndex = /[\w)\]]\[$/.test(texts.slice(0, i).join("")) && texts[i + 1].startsWith("]");
  return !isIndex && /^\s*(?:[)\]}\w"']|\.{3}|\*+\w|$)/.test(texts[i + 1]);
}

export interface FixLayout {
  /** The indentation and the ending of the match's line. */
  readonly indent: string;
  readonly lineEnd: string;
  /** A list's last item needs a comma if its line ends before the bracket, as in Go. */
  readonly needsLastComma: boolean;
  readonly dotIsOperator: boolean;
}

export interface FilledTemplate {
  readonly pieces: Piece[];
  readonly endsInLineComment: boolean;
}

/** A comment that ends its line goes only between items or statements. Elsewhere it is left out, and the caller then refuses the fix. */
export function fill(template: Template, captureOf: (name: string) => Capture, layout: FixLayout): FilledTemplate {
  const { parts } = template;
  const { indent, lineEnd } = layout;
  const texts = separated(template, captureOf);
  const pieces: Piece[] = [];
  const written = new Set<string>();
  let { endsInLineComment } = template;

  function addVariable(i: number, capture: Capture): void {
    const isFirstUse = !written.has(parts[i].text);
    written.add(parts[i].text);
    const opensBlock = capture.blockIndent !== undefined && /:[ \t]*$/.test(texts[i - 1]);
    const lineIndent = indent + parts[i].indent + (opensBlock ? capture.blockIndent : "");
    if (opensBlock) pieces.push(textOf(pieces.splice(-1)).trimEnd() + lineEnd + lineIndent);
    const [before, after] = [capture.before, capture.after].map((text = "") =>
      isFirstUse ? reindented(text, capture.indent ?? "", lineIndent) : "",
    );
    const isAtStart = i === 1 && texts[0] === "";
    const startsItem = isAtStart || opensBlock || /[,;([{\n]\s*$/.test(texts[i - 1]);
    if (before && (startsItem || !before.includes("\n"))) pieces.push({ comment: before });
    const code = capture.code(lineIndent);
    // Joined to a name or a path, it is text and no operand.
    const isMember = /(?:::|\S->)$/.test(texts[i - 1]) || (!layout.dotIsOperator && /(?<!\.)\.$/.test(texts[i - 1]));
    const isJoined = isMember || /\w$/.test(texts[i - 1]) || /^\w/.test(texts[i + 1]);
    for (const piece of isJoined ? [textOf(code)] : code) pieces.push(piece);
    if (capture.isList && texts[i + 1][0] === ";" && textOf(code).endsWith(";")) texts[i + 1] = texts[i + 1].slice(1);
    const isAtEnd = i + 2 === texts.length && texts[i + 1] === "";
    const breaksLine = after !== "" && capture.endsInLineComment;
    const [separator = ""] = /^[ \t]*[,;]/.exec(texts[i + 1]) ?? [];
    const closes = /^\s*[)\]}]/.test(texts[i + 1]);
    const needsComma = breaksLine && closes && layout.needsLastComma && !capture.isList;
    if (needsComma || (capture.endsInComma && !isAtEnd && takesLastComma(texts, i))) pieces.push(",");
    if (!breaksLine) {
      if (after) pieces.push({ comment: after });
    } else if (/^\s*(?:\??\.|->)(?!\.)/.test(texts[i + 1])) {
      pieces.push({ comment: after + lineEnd + capture.nextIndent });
    } else if (isAtEnd || separator || closes || /^[ \t]*\n/.test(texts[i + 1])) {
      pieces.push(separator, { comment: after });
      const rest = texts[i + 1].slice(separator.length).replace(/^[ \t]+/, "");
      const isLast = rest === "" && i + 2 === texts.length;
      texts[i + 1] = isLast || rest.startsWith("\n") ? rest : `\n${parts[i].indent}${rest}`;
      endsInLineComment ||= isLast;
    }
  }

  for (const [i, { kind, text: name }] of parts.entries()) {
    if (kind === "break") pieces.push(lineEnd);
    else if (kind === "variable") addVariable(i, captureOf(name));
    else if (kind === "quoted variable") pieces.push(captureOf(name).text);
    else if (kind === "commented variable") pieces.push({ comment: captureOf(name).text });
    else if (texts[i] !== "") {
      const text = texts[i].replace(/\n/g, (_, at: number) => (texts[i][at + 1] === "\n" ? lineEnd : lineEnd + indent));
      pieces.push(kind === "comment" ? { comment: text } : text);
    }
  }
  return { pieces, endsInLineComment };
}

/** A message with its metavariables filled in. */
export const fillMessage = (message: string, captures: Readonly<Record<string, string>>): string =>
  message.replace(VARIABLE, (whole, name: string) => captures[name] ?? whole);
