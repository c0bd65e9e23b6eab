// `$_GET` and its kin have the form of metavariables. As such they would match any node, which nobody who types them means.
import { DowseError } from "../../base/errors.ts";

const SUPERGLOBAL = /(?<!\$)\$(GLOBALS|_(?:GET|POST|SERVER|FILES|COOKIE|SESSION|REQUEST|ENV))\b/g;

export const superglobalIn = (pattern: string): string | undefined => pattern.match(SUPERGLOBAL)?.[0];

/** To PHP's grammar `$ _GET` is the same variable, and to the matcher it is no metavariable. */
export function withLiteralSuperglobals(pattern: string, language = "PHP"): string {
  const name = superglobalIn(pattern);
  if (name && language !== "PHP")
    throw new DowseError("bad-query", `${name} is kept for PHP's own variable; in ${language}, write one such as $A`);
  return pattern.replace(SUPERGLOBAL, "$$ $1");
}
