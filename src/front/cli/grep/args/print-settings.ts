// What the flags, the terminal and the paths ask of the printer.
import { spawnSync } from "node:child_process";
import { hostname } from "node:os";
import { DowseError } from "../../../../base/errors.ts";
import { programPath } from "../../../../base/platform.ts";
import type { Io } from "../../io.ts";
import { NO_COLORS, paletteOf } from "../print/colors.ts";
import { type LinkFormat, linkFormatOf } from "../print/hyperlinks.ts";
import type { Format, PrintOptions } from "../print/options.ts";
import type { Given } from "./given.ts";
import { type Root, STDIN } from "./inputs.ts";
import { contextOf } from "./settings.ts";

const ESCAPES: Record<string, string> = { "0": "\0", "\\": "\\", n: "\n", r: "\r", t: "\t" };

export function printOptionsOf(given: Given, format: Format, roots: readonly Root[], io: Io): PrintOptions {
  const { isTerminal } = io.stdout;
  const perMatch = given.has("vimgrep");
  const column = given.choice("column") ?? perMatch;
  const heading = !perMatch && (given.choice("heading") ?? isTerminal);
  const isOneFile = !given.has("all") && roots.length === 1 && !roots[0].stats?.isDirectory();
  const numbering = given.last("line-number", "no-line-number");
  const naming = given.last("with-filename", "no-filename");
  const isNumberedAnyway =
    format === "json" || column || perMatch || (isTerminal && !(isOneFile && roots[0].path === STDIN));
  const groupSeparator =
    given.choice("context-separator") === false ? undefined : unescaped(given.text("context-separator") ?? "--");
  const { before, after } = contextOf(given);
  // Not spread: that gives each result a shape of its own, and the printer would be compiled anew for each query.
  const { palette, link } = decorationOf(given, io);
  return {
    palette,
    link,
    format,
    quiet: given.has("quiet"),
    keepsStats: format === "json" || given.has("stats"),
    includeZero: given.has("include-zero"),
    cwd: io.cwd,
    withPath: naming ? naming.name === "with-filename" : perMatch || !isOneFile,
    heading,
    lineNumber: numbering ? numbering.name === "line-number" : isNumberedAnyway,
    column,
    byteOffset: given.has("byte-offset"),
    onlyMatching: given.has("only-matching"),
    perMatch,
    replacement: given.text("replace"),
    trim: given.has("trim"),
    maxColumns: given.number("max-columns") || Number.POSITIVE_INFINITY,
    previewsLongLines: given.has("max-columns-preview"),
    isInverted: given.has("invert-match"),
    nullAfterPath: given.has("null"),
    pathSeparator: pathSeparatorOf(given.text("path-separator") ?? ""),
    matchSeparator: unescaped(given.text("field-match-separator") ?? ":"),
    contextSeparator: unescaped(given.text("field-context-separator") ?? "-"),
    groupSeparator,
    fileSeparator: heading ? unescaped("") : before + after > 0 ? groupSeparator : undefined,
  };
}

function decorationOf(given: Given, io: Io): Pick<PrintOptions, "palette" | "link"> {
  const when = given.text("color") ?? "auto";
  const { TERM, NO_COLOR } = io.env;
  const isCapable = TERM === undefined ? process.platform === "win32" : TERM !== "dumb";
  const canColor = io.stdout.isTerminal && isCapable && NO_COLOR === undefined;
  const isColored = when === "auto" ? canColor : when !== "never";
  const specs = given.texts("colors");
  // Both are read even where they do not show, so that a mistake is an error in a pipe too.
  const palette = isColored || specs.length > 0 ? paletteOf(specs) : NO_COLORS;
  const link = given.has("all") ? undefined : linkOf(given, io);
  return isColored ? { palette, link } : { palette: NO_COLORS, link: undefined };
}

function linkOf(given: Given, { cwd, env }: Io): LinkFormat | undefined {
  const program = given.text("hostname-bin");
  const ask = (name: string): string | undefined =>
    spawnSync(programPath(name, env), { cwd, env, encoding: "utf8", windowsHide: true }).stdout?.trim();
  return linkFormatOf(given.text("hyperlink-format") ?? "", {
    host: () => (program && ask(program)) || hostname(),
    wslprefix: () => (env.WSL_DISTRO_NAME ? `wsl$/${env.WSL_DISTRO_NAME}` : ""),
  });
}

function pathSeparatorOf(text: string): number | undefined {
  const bytes = unescaped(text);
  if (bytes.length > 1) throw new DowseError("bad-argument", `--path-separator takes one byte, not "${text}"`);
  return bytes.at(0);
}

/** The bytes of a separator, in which `\t`, `\n`, `\r`, `\0`, `\\` and `\xFF` are escapes. */
function unescaped(text: string): Uint8Array {
  const bytes = Buffer.from(text)
    .toString("latin1")
    .replace(/\\(?:x([\da-fA-F]{2})|([0\\nrt]))/g, (_, hex?: string, char = "") =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : ESCAPES[char],
    );
  // Not a slice of Node's shared pool, all of which would be copied to a worker.
  return new Uint8Array(Buffer.from(bytes, "latin1"));
}
