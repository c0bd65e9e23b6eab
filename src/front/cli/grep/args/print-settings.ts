// What the flags, the terminal and the paths ask of the printer.
import { spawnSync } from "node:child_process";
import { hostname } from "node:os";
import { DowseError } from "../../../../base/errors.ts";
import { programPath } from "../../../../base/platform.ts";
import type { Io } from "../../command.ts";
import { type LinkFormat, linkFormatOf } from "../print/hyperlinks.ts";
import type { OutputFormat, PrintOptions } from "../print/options.ts";
import { NO_COLORS, paletteOf } from "../print/options.ts";
import { type PathArgument, STDIN } from "./inputs.ts";
import type { ParsedArgs } from "./parsed-args.ts";
import { contextOf } from "./settings.ts";

const ESCAPES: Record<string, string> = { "0": "\0", "\\": "\\", n: "\n", r: "\r", t: "\t" };

export function printOptionsOf(
  args: ParsedArgs,
  format: OutputFormat,
  roots: readonly PathArgument[],
  io: Io,
): PrintOptions {
  const { isTerminal } = io.stdout;
  const perMatch = args.has("vimgrep");
  const column = args.choice("column") ?? perMatch;
  const heading = !perMatch && (args.choice("heading") ?? isTerminal);
  const isOneFile = !args.has("all") && roots.length === 1 && !roots[0].stats?.isDirectory();
  const numbering = args.last("line-number", "no-line-number");
  const naming = args.last("with-filename", "no-filename");
  const isNumberedAnyway =
    format === "json" || column || perMatch || (isTerminal && !(isOneFile && roots[0].path === STDIN));
  const groupSeparator =
    args.choice("context-separator") === false ? undefined : unescaped(args.text("context-separator") ?? "--");
  const { before, after } = contextOf(args);
  // Not spread: that gives each result a shape of its own, and the printer would be compiled anew for each query.
  const { palette, link } = decorationOf(args, io);
  return {
    palette,
    link,
    format,
    quiet: args.has("quiet"),
    keepsStats: format === "json" || args.has("stats"),
    includeZero: args.has("include-zero"),
    cwd: io.cwd,
    withPath: naming ? naming.name === "with-filename" : perMatch || !isOneFile,
    heading,
    lineNumber: numbering ? numbering.name === "line-number" : isNumberedAnyway,
    column,
    byteOffset: args.has("byte-offset"),
    onlyMatching: args.has("only-matching"),
    perMatch,
    replacement: args.text("replace"),
    trim: args.has("trim"),
    maxColumns: args.number("max-columns") || Number.POSITIVE_INFINITY,
    previewsLongLines: args.has("max-columns-preview"),
    isInverted: args.has("invert-match"),
    nullAfterPath: args.has("null"),
    pathSeparator: pathSeparatorOf(args.text("path-separator") ?? ""),
    matchSeparator: unescaped(args.text("field-match-separator") ?? ":"),
    contextSeparator: unescaped(args.text("field-context-separator") ?? "-"),
    groupSeparator,
    fileSeparator: heading ? unescaped("") : before + after > 0 ? groupSeparator : undefined,
  };
}

function decorationOf(args: ParsedArgs, io: Io): Pick<PrintOptions, "palette" | "link"> {
  const when = args.text("color") ?? "auto";
  const { TERM, NO_COLOR } = io.env;
  const isCapable = TERM === undefined ? process.platform === "win32" : TERM !== "dumb";
  const canColor = io.stdout.isTerminal && isCapable && NO_COLOR === undefined;
  const isColored = when === "auto" ? canColor : when !== "never";
  const specs = args.texts("colors");
  // Both are read even where they do not show, so that a mistake is an error in a pipe too.
  const palette = isColored || specs.length > 0 ? paletteOf(specs) : NO_COLORS;
  const link = args.has("all") ? undefined : linkOf(args, io);
  return isColored ? { palette, link } : { palette: NO_COLORS, link: undefined };
}

function linkOf(args: ParsedArgs, { cwd, env }: Io): LinkFormat | undefined {
  const program = args.text("hostname-bin");
  const ask = (name: string): string | undefined =>
    spawnSync(programPath(name, env), { cwd, env, encoding: "utf8", windowsHide: true }).stdout?.trim();
  return linkFormatOf(args.text("hyperlink-format") ?? "", {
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
