import { DowseError } from "../../../../base/errors.ts";

/** A link's text and variables in turn, starting and ending with text. */
export type LinkFormat = readonly string[];

/** What is printed of each file. */
export type OutputFormat = "lines" | "json" | "count" | "count-matches" | "files-with-matches" | "files-without-match";

/** How results are printed, with the meaning of ripgrep's flags. Plain data, so a worker can print too. */
export interface PrintOptions {
  readonly format: OutputFormat;
  readonly quiet: boolean;
  readonly keepsStats: boolean;
  readonly includeZero: boolean;
  /** What relative paths start from. */
  readonly cwd: string;
  readonly withPath: boolean;
  readonly heading: boolean;
  readonly lineNumber: boolean;
  readonly column: boolean;
  readonly byteOffset: boolean;
  readonly onlyMatching: boolean;
  /** The whole line once for each of its matches. */
  readonly perMatch: boolean;
  readonly replacement: string | undefined;
  readonly trim: boolean;
  readonly maxColumns: number;
  readonly previewsLongLines: boolean;
  /** The lines of context around inverted matches are the ones that hold matches. */
  readonly isInverted: boolean;
  readonly palette: Palette;
  readonly link: LinkFormat | undefined;
  /** A NUL follows each path. */
  readonly nullAfterPath: boolean;
  readonly pathSeparator: number | undefined;
  readonly matchSeparator: Uint8Array;
  readonly contextSeparator: Uint8Array;
  /** The line between groups of context. */
  readonly groupSeparator: Uint8Array | undefined;
  /** The line between files. */
  readonly fileSeparator: Uint8Array | undefined;
}

/** Whether files without a match are printed too. */
export function showsEveryFile({ format, includeZero }: PrintOptions): boolean {
  return format === "files-without-match" || (includeZero && (format === "count" || format === "count-matches"));
}

const PARTS = ["path", "line", "column", "match", "highlight"] as const;
type Part = (typeof PARTS)[number];

/** The escape sequence that starts each part of the output, and the one that ends any. All are empty without colour. */
type Palette = Readonly<Record<Part | "reset", Uint8Array>>;

const DEFAULTS = ["path:fg:magenta", "line:fg:green", "match:fg:red", "match:style:bold"];
const COLOR_NAMES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const STYLE_CODES = { bold: 1, italic: 3, underline: 4 };
const RESET = "\x1b[0m";
const NONE = new Uint8Array();

export const NO_COLORS: Palette = { path: NONE, line: NONE, column: NONE, match: NONE, highlight: NONE, reset: NONE };

/** A colour's name, its number among 256, or its red, green and blue. */
type Color = string | number[];

interface Style {
  fg?: Color;
  bg?: Color;
  readonly styles: Set<string>;
}

/** The default colours, changed by specifications such as `match:fg:blue`. A match or highlight with no style has no sequence. */
export function paletteOf(specs: readonly string[]): Palette {
  const partStyles = new Map<string, Style>(PARTS.map((part) => [part, { styles: new Set() }]));
  for (const spec of [...DEFAULTS, ...specs]) applySpec(partStyles, spec);
  const sequence = (part: Part, plain: string): Buffer => {
    const partStyle = partStyles.get(part) as Style;
    return Buffer.from(partStyle.fg || partStyle.bg || partStyle.styles.size > 0 ? RESET + codesOf(partStyle) : plain);
  };
  return {
    path: sequence("path", RESET),
    line: sequence("line", RESET),
    column: sequence("column", RESET),
    match: sequence("match", ""),
    highlight: sequence("highlight", ""),
    reset: Buffer.from(RESET),
  };
}

function applySpec(partStyles: Map<string, Style>, spec: string): void {
  const refuse = (form: string): never => {
    throw new DowseError("bad-argument", `--colors ${spec}: expected ${form}`);
  };
  const [part, attribute, value = "", ...extra] = spec.toLowerCase().split(":");
  const partStyle = partStyles.get(part) ?? refuse(`it to start with one of ${PARTS.join(", ")}`);
  if (extra.length > 0) refuse("at most three fields, as in match:fg:blue");
  if (attribute === "none") partStyles.set(part, { styles: new Set() });
  else if (attribute === "fg" || attribute === "bg") {
    partStyle[attribute] = colorOf(value) ?? refuse(`${COLOR_NAMES.join(", ")}, a number up to 255, or three as R,G,B`);
  } else if (attribute === "style") {
    const [, no, style] =
      /^(no)?(bold|intense|underline|italic)$/.exec(value) ??
      refuse("bold, intense, underline or italic, or one of them after no");
    if (no) partStyle.styles.delete(style);
    else partStyle.styles.add(style);
  } else refuse("fg, bg, style or none as the second field");
}

function colorOf(value: string): Color | undefined {
  if (COLOR_NAMES.includes(value)) return value;
  const numbers = value.split(",").map((field) => (/^(\d+|0x[\da-f]+)$/.test(field) ? Number(field) : Number.NaN));
  return (numbers.length === 1 || numbers.length === 3) && numbers.every((number) => number < 256)
    ? numbers
    : undefined;
}

function codesOf({ fg, bg, styles }: Style): string {
  const colorCode = (layer: 3 | 4, color: Color): string => {
    if (typeof color !== "string") return `${layer}8;${color.length === 1 ? 5 : 2};${color.join(";")}`;
    const index = COLOR_NAMES.indexOf(color);
    return styles.has("intense") ? `${layer}8;5;${index + 8}` : `${layer}${index}`;
  };
  const styleCodes = Object.entries(STYLE_CODES).map(([style, code]) => styles.has(style) && code);
  return [...styleCodes, fg && colorCode(3, fg), bg && colorCode(4, bg)]
    .map((code) => (code ? `\x1b[${code}m` : ""))
    .join("");
}
