import { DowseError } from "../../../../base/errors.ts";

const PARTS = ["path", "line", "column", "match", "highlight"] as const;
type Part = (typeof PARTS)[number];

/** The escape sequence that starts each part of the output, and the one that ends any. All are empty without colour. */
export type Palette = Readonly<Record<Part | "reset", Uint8Array>>;

const DEFAULTS = ["path:fg:magenta", "line:fg:green", "match:fg:red", "match:style:bold"];
const COLOR_NAMES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const STYLE_CODES = { bold: 1, italic: 3, underline: 4 };
const RESET = "\x1b[0m";
const NONE = new Uint8Array();

export const NO_COLORS: Palette = { path: NONE, line: NONE, column: NONE, match: NONE, highlight: NONE, reset: NONE };

/** A colour's name, its number among 256, or its red, green and blue. */
type Color = string | number[];

interface Look {
  fg?: Color;
  bg?: Color;
  readonly styles: Set<string>;
}

/** The default colours, changed by specifications such as `match:fg:blue`. A match or highlight with no look has no sequence. */
export function paletteOf(specs: readonly string[]): Palette {
  const looks = new Map<string, Look>(PARTS.map((part) => [part, { styles: new Set() }]));
  for (const spec of [...DEFAULTS, ...specs]) applySpec(looks, spec);
  const sequence = (part: Part, plain: string): Buffer => {
    const look = looks.get(part) as Look;
    return Buffer.from(look.fg || look.bg || look.styles.size > 0 ? RESET + codesOf(look) : plain);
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

function applySpec(looks: Map<string, Look>, spec: string): void {
  const refuse = (form: string): never => {
    throw new DowseError("bad-argument", `--colors ${spec}: expected ${form}`);
  };
  const [part, attribute, value = "", ...extra] = spec.toLowerCase().split(":");
  const look = looks.get(part) ?? refuse(`it to start with one of ${PARTS.join(", ")}`);
  if (extra.length > 0) refuse("at most three fields, as in match:fg:blue");
  if (attribute === "none") looks.set(part, { styles: new Set() });
  else if (attribute === "fg" || attribute === "bg") {
    look[attribute] = colorOf(value) ?? refuse(`${COLOR_NAMES.join(", ")}, a number up to 255, or three as R,G,B`);
  } else if (attribute === "style") {
    const [, no, style] =
      /^(no)?(bold|intense|underline|italic)$/.exec(value) ??
      refuse("bold, intense, underline or italic, or one of them after no");
    if (no) look.styles.delete(style);
    else look.styles.add(style);
  } else refuse("fg, bg, style or none as the second field");
}

function colorOf(value: string): Color | undefined {
  if (COLOR_NAMES.includes(value)) return value;
  const numbers = value.split(",").map((field) => (/^(\d+|0x[\da-f]+)$/.test(field) ? Number(field) : Number.NaN));
  return (numbers.length === 1 || numbers.length === 3) && numbers.every((number) => number < 256)
    ? numbers
    : undefined;
}

function codesOf({ fg, bg, styles }: Look): string {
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
