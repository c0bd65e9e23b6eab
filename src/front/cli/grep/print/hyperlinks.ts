import { DowseError } from "../../../../base/errors.ts";
import { urlPathOf } from "../../../../base/platform.ts";
import { realPath } from "../../../../sources/entries.ts";
import { pathToBytes } from "../../../../text/paths.ts";

/** A link's text and variables in turn, starting and ending with text. */
export type LinkFormat = readonly string[];

const editor = (scheme: string): string => `${scheme}://file{path}:{line}:{column}`;
const opener = (scheme: string): string => `${scheme}://open?url=file://{path}&line={line}&column={column}`;

const ALIASES = new Map([
  ["default", "file://{host}{path}"],
  ["none", ""],
  ["cursor", editor("cursor")],
  ["file", "file://{host}{path}"],
  ["grep+", "grep+://{path}:{line}"],
  ["kitty", "file://{host}{path}#{line}"],
  ["macvim", opener("mvim")],
  ["textmate", opener("txmt")],
  ["vscode", editor("vscode")],
  ["vscode-insiders", editor("vscode-insiders")],
  ["vscodium", editor("vscodium")],
]);

export const LINK_END = Buffer.from("\x1b]8;;\x1b\\");

/** Reads a format or an alias of one, and fills in what is the same in every link. Undefined stands for no links. */
export function linkFormatOf(
  given: string,
  constants: Record<"host" | "wslprefix", () => string>,
): LinkFormat | undefined {
  const format = ALIASES.get(given) ?? given;
  if (format === "") return undefined;
  const refuse = (reason: string): never => {
    throw new DowseError("bad-argument", `--hyperlink-format ${given}: ${reason}`);
  };
  const parts = [""];
  for (const [token, name] of format.matchAll(/\{\{|\}\}|\{([^}]*)\}|./gs)) {
    if (name === "path" || name === "line" || name === "column") parts.push(name, "");
    else if (name === "host" || name === "wslprefix") parts[parts.length - 1] += constants[name]();
    else if (name !== undefined) refuse(`${token} is none of {path}, {line}, {column}, {host} and {wslprefix}`);
    else if (token === "{" || token === "}")
      refuse(`a brace has no partner; write ${token}${token} for the brace itself`);
    else parts[parts.length - 1] += token === "{{" || token === "}}" ? token[0] : token;
  }
  if (!uses(parts, "path")) refuse(`it must hold {path}, or be one of ${[...ALIASES.keys()].join(", ")}`);
  if (uses(parts, "column") && !uses(parts, "line")) refuse("{column} needs {line} too");
  if (!/^[a-z\d+.-]+:/i.test(format)) refuse("it must start with a scheme, such as file:");
  return parts;
}

export function uses(format: LinkFormat, variable: "path" | "line" | "column"): boolean {
  return format.some((part, i) => i % 2 === 1 && part === variable);
}

/** A file's real path as it stands in a link, if it has one. */
export function linkPath(path: string): string | undefined {
  try {
    const real = urlPathOf(realPath(path));
    return real.replace(/[^\w/:.~\x80-\uffff-]/g, (char) => `%${Buffer.from(char).toString("hex").toUpperCase()}`);
  } catch {
    return undefined;
  }
}

export function linkStart(format: LinkFormat, values: Record<string, string | number>): Buffer {
  return pathToBytes(`\x1b]8;;${format.map((part, i) => (i % 2 ? values[part] : part)).join("")}\x1b\\`);
}
