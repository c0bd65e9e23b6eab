import { join } from "node:path";
import { Home } from "../../../engine/home.ts";
import { readCatalog } from "../../../engine/repositories/catalog.ts";
import { explained, loadFile } from "../../../engine/user-files/file.ts";
import { DowseError } from "../../../model/errors.ts";
import { comparePaths } from "../../../text/paths.ts";
import { bind, bindingsFile } from "./bindings.ts";
import { Policy } from "./policy.ts";
import { Roster } from "./roster.ts";
import { NO_RULES, type Rules } from "./rules.ts";

export const rulesPathOf = (home: string): string => join(home, "access.yaml");

export const rosterOf = (home: string): Roster =>
  new Roster(readCatalog(new Home(home).repositories).sort((a, b) => comparePaths(a.name, b.name)));

/** Undefined if there is no such file. */
export async function readRules(path: string): Promise<Rules | undefined> {
  const file = await explained("read", path, () => loadFile(path));
  if (!file) return undefined;
  const { parseRules } = await import("./syntax.ts");
  return parseRules(file.text, (line, why) => new DowseError("bad-argument", `${path}:${line}: ${why}`));
}

/** The rules in force. Nothing is granted by a name before its binding is on disk. */
export async function loadPolicy(home: string): Promise<Policy> {
  const rules = await readRules(rulesPathOf(home));
  if (!rules) return new Policy(NO_RULES, new Roster([]), []);
  const [roster, file] = [rosterOf(home), bindingsFile(home)];
  let { bindings } = file.read();
  if (bind(bindings, rules, roster) !== bindings) {
    ({ bindings } = await file.update((data) => ({ bindings: bind(data.bindings, rules, roster) })));
  }
  return new Policy(rules, roster, bindings);
}

export const remarksOf = (path: string, { remarks }: Policy): string[] =>
  remarks.map(({ line, text }) => `${path}:${line}: ${text}`);
