import type { Palette } from "./colors.ts";
import type { LinkFormat } from "./hyperlinks.ts";

/** What is printed of each file. */
export type Format = "lines" | "json" | "count" | "count-matches" | "files-with-matches" | "files-without-match";

/** How results are printed, with the meaning of ripgrep's flags. Plain data, so a worker can print too. */
export interface PrintOptions {
  readonly format: Format;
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
