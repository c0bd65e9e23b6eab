import { DowseError } from "../../base/errors.ts";
import { redact } from "../git/url.ts";

const LONGEST_NAME = 1000;
const FOREIGN = /[^\p{L}\p{M}\p{N}_.+~-]+/gu;
const isPart = (part: string): boolean => !/^\.{0,2}$/.test(part) && part.search(FOREIGN) < 0;

export function isName(name: string, leastParts = 2): boolean {
  const parts = name.split("/");
  return parts.length >= leastParts && parts.every(isPart) && !name.startsWith("-") && name.length <= LONGEST_NAME;
}

/** Refuses all but `org/name`, where `org` may have several parts, or with `"org"` all but such an `org`. */
export function checkName(name: string, of: "repository" | "org" = "repository"): void {
  if (isName(name, of === "org" ? 1 : 2)) return;
  const form = of === "org" ? "ORG, such as acme" : "ORG/NAME, such as acme/api";
  const rule = "from letters, digits and _ . + ~ -, with no dash first and no part . or ..";
  throw new DowseError("bad-argument", `${JSON.stringify(redact(name))} is no valid name; write ${form}, ${rule}`);
}

/** A valid `org/name` from the parts of any path, with `org` in front if there is only one. */
export function nameFrom(parts: readonly string[], org: string): string {
  const clean = (part: string) => part.replace(FOREIGN, "-").replace(/^-+/, "");
  const kept = parts.map(clean).filter(isPart);
  return (kept.length > 1 ? kept : [clean(org) || "local", kept[0] ?? "root"]).join("/");
}
