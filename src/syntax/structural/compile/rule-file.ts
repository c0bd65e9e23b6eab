// Rule files in ast-grep's YAML. What lies inside `rule`, `constraints` and `utils` is checked by its matcher.
import { basename, extname } from "node:path";
import { DowseError, reasonOf } from "../../../base/errors.ts";
import { exceededLimitIn, lineAt, pasteErrorIn, type YamlFault, yamlLibrary } from "../../../text/yaml.ts";
import { parsedLanguageNamed } from "../languages.ts";
import type { Fix, Glob, Rewrite, Rule, RuleBody, RuleCore, RuleSet } from "../types.ts";
import { checkedPattern, isPatternKey, patternsIn, templateFault, variablesOf } from "./compile.ts";

type Mapping = Readonly<Record<string, unknown>>;

const MAX_RULES_CHARACTERS = 2_000_000;

const KEYS = "id language rule constraints utils transform fix rewriters files ignores message severity".split(" ");
/** They describe a rule to people, and change no match. */
const REMARKS = ["note", "url", "labels", "metadata"];
const RULE_KEYS = "pattern kind regex nthChild range inside has precedes follows all any not matches".split(" ");
const FIX_KEYS = ["template", "expandStart", "expandEnd", "title"];
const TRANSFORMS = ["replace", "substring", "convert", "rewrite"];
const RELATIONS = ["inside", "has", "precedes", "follows"];

function mappingOf(value: unknown, name: string, keys?: readonly string[]): Mapping {
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw new Error(`${name} must be a mapping`);
  const unknown = keys && Object.keys(value).find((key) => !keys.includes(key));
  if (unknown) throw new Error(`the key \`${unknown}\` is not supported in ${name}, which takes ${keys.join(", ")}`);
  return value as Mapping;
}

function textOf(value: unknown, name: string): string {
  if (value === undefined || typeof value === "object") throw new Error(`\`${name}\` must be given, as text`);
  return String(value);
}

function listOf(value: unknown, name: string): unknown[] {
  if (!Array.isArray(value)) throw new Error(`\`${name}\` must be a list`);
  return value;
}

/** The matcher passes over unknown keys in some places, where a misspelt one would silently widen a rule. */
function checkKeys(value: unknown, name: string, isRelation = false): void {
  const rule = mappingOf(value, `\`${name}\``, isRelation ? [...RULE_KEYS, "stopBy", "field"] : RULE_KEYS);
  for (const [key, inner] of Object.entries(rule)) {
    if (key === "all" || key === "any") for (const part of listOf(inner, key)) checkKeys(part, key);
    else if (key === "not" || RELATIONS.includes(key)) checkKeys(inner, key, key !== "not");
    else if (key === "matches") textOf(inner, key);
    else if (key === "stopBy" && typeof inner === "object") checkKeys(inner, key);
    else if (key === "pattern" && typeof inner === "object")
      mappingOf(inner, "`pattern`", ["context", "selector", "strictness"]);
  }
}

/** A step in either of its forms: a mapping, or a call such as `rewrite($A, rewriters=[b], joinBy=', ')`. */
function stepOf(step: unknown): Mapping {
  if (typeof step !== "string") return mappingOf(step, "`transform`", TRANSFORMS);
  const [, name = step, source, rest = ""] = /^\s*(\w+)\s*\(\s*([$\w]+)(.*)\)\s*$/s.exec(step) ?? [];
  const rewriters = /\brewriters\s*=\s*\[(.*?)\]/s.exec(rest)?.[1].match(/[^\s,'"]+/g);
  const joinBy = /\bjoinBy\s*=\s*(['"])(.*?)\1/s.exec(rest)?.[2];
  return mappingOf({ [name]: { source, rewriters, joinBy } }, "`transform`", TRANSFORMS);
}

/** Takes the `rewrite` steps out of a `transform`, as the matcher has only the others. */
function splitTransform(transform: unknown): { others: Mapping | undefined; rewrites: Rewrite[] } {
  const steps = Object.entries(mappingOf(transform ?? {}, "`transform`")).map(([name, given]) => {
    const [[operation, settings] = []] = Object.entries(stepOf(given));
    const { source, rewriters, joinBy } = mappingOf(settings, `the transform ${name}`);
    return { name, given, operation, source: textOf(source, "source").replace(/^\$+/, ""), rewriters, joinBy };
  });
  const rewrites = steps
    .filter(({ operation }) => operation === "rewrite")
    .map(({ name, source, rewriters, joinBy }) => ({
      name,
      source,
      rewriters: listOf(rewriters, "rewriters").map((id) => textOf(id, "rewriters")),
      joinBy: joinBy == null ? undefined : textOf(joinBy, "joinBy"),
    }));
  const chained = steps.find(({ source }) => rewrites.some(({ name }) => name === source));
  if (chained)
    throw new Error(`the transform ${chained.name} reads the result of a \`rewrite\`, which is not supported`);
  const others = steps.filter(({ operation }) => operation !== "rewrite").map(({ name, given }) => [name, given]);
  return { others: others.length > 0 ? Object.fromEntries(others) : undefined, rewrites };
}

/** A rewriter has the utilities and the metavariables of its `owner` too. */
function bodyOf({ rule, constraints, utils, transform, fix }: Mapping, id: string, owner?: RuleBody): RuleBody {
  checkKeys(rule, "rule");
  for (const [name, group] of Object.entries({ constraints, utils }))
    for (const [key, part] of Object.entries(mappingOf(group ?? {}, `\`${name}\``))) checkKeys(part, key);
  const { others, rewrites } = splitTransform(transform);
  const allUtils = { ...owner?.core.utils, ...(utils as Mapping) };
  const core = { rule, constraints, utils: allUtils, transform: others } as RuleCore;
  const variables = [{ core, rewrites }, ...(owner ? [owner] : [])].flatMap(variablesOf);
  const unbound = rewrites.find(({ source }) => !variables.includes(source));
  if (unbound) throw new Error(`the transform ${unbound.name} reads $${unbound.source}, which no pattern captures`);
  return { id, core, rewrites, fix: fix == null && !owner ? undefined : fixOf(fix, patternsIn(core), variables) };
}

function rewritersOf(value: unknown, owner: RuleBody): RuleBody[] {
  const rewriters = listOf(value ?? [], "rewriters").map((item) => {
    const given = mappingOf(item, "a rewriter", ["id", "rule", "constraints", "utils", "transform", "fix"]);
    return bodyOf(given, textOf(given.id, "id"), owner);
  });
  const named = [owner, ...rewriters].flatMap(({ rewrites }) => rewrites.flatMap((rewrite) => rewrite.rewriters));
  const unknown = named.find((name) => !rewriters.some(({ id }) => id === name));
  if (unknown) throw new Error(`there is no rewriter named ${unknown} under \`rewriters\``);
  return rewriters;
}

/** Of several fixes the first is applied, as by ast-grep when it does not ask. */
function fixOf(value: unknown, patterns: readonly string[], variables: readonly string[]): Fix {
  const first = Array.isArray(value) ? value[0] : value;
  const given = typeof first === "object" ? first : { template: first };
  const { template, expandStart, expandEnd } = mappingOf(given, "`fix`", FIX_KEYS);
  for (const [name, part] of Object.entries({ expandStart, expandEnd })) if (part) checkKeys(part, name, true);
  const fix = { template: textOf(template, "template"), expandStart, expandEnd } as Fix;
  const fault = templateFault(fix.template, patterns, variables);
  if (fault) throw new Error(`the fix ${fault}`);
  return fix;
}

function globsOf(value: unknown, name: string): Glob[] | undefined {
  if (value == null) return undefined;
  return listOf(value, name).map((item) => {
    const given = typeof item === "object" ? item : { glob: item };
    const { glob, caseInsensitive } = mappingOf(given, `\`${name}\``, ["glob", "caseInsensitive"]);
    return { glob: textOf(glob, "glob"), caseInsensitive: caseInsensitive === true };
  });
}

function ruleOf(document: unknown, id: string, path: string): Rule {
  const language = parsedLanguageNamed(
    textOf(mappingOf(document, "a rule", [...KEYS, ...REMARKS]).language, "language"),
  );
  const given: Mapping = JSON.parse(JSON.stringify(document), (key, value) =>
    isPatternKey(key) && typeof value === "string" ? checkedPattern(value, language) : value,
  );
  const body = bodyOf(given, id);
  return {
    ...body,
    rewriters: rewritersOf(given.rewriters, body),
    path,
    language,
    message: given.message == null ? undefined : textOf(given.message, "message"),
    severity: textOf(given.severity ?? "hint", "severity"),
    files: globsOf(given.files, "files"),
    ignores: globsOf(given.ignores, "ignores"),
  };
}

function within<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new DowseError("bad-query", `${place}: ${reasonOf(error).trimEnd()}`, { cause: error });
  }
}

function documentsIn(text: string): Mapping[] {
  const { isScalar, parseAllDocuments } = yamlLibrary();
  const refuse = (fault: YamlFault | undefined): void => {
    if (fault) throw new Error(`line ${lineAt(text, fault.offset)}: ${fault.why}`);
  };
  if (text.length > MAX_RULES_CHARACTERS)
    throw new Error(`it has more than ${MAX_RULES_CHARACTERS} characters; split it`);
  refuse(exceededLimitIn(text));
  return parseAllDocuments(text, { merge: true, prettyErrors: false, logLevel: "error" }).flatMap((document) => {
    const [error] = document.errors;
    const value = error ? undefined : document.toJS();
    if (error || (isScalar(document.contents) && value !== null))
      refuse(
        pasteErrorIn(text) ??
          (error && { offset: error.pos[0], why: `${error.message}; check the indentation and quotes` }),
      );
    // An alias within its own anchor makes a rule without end, which this refuses.
    return value == null ? [] : [JSON.parse(JSON.stringify(value))];
  });
}

/** The rules of a file, one per document, less those that are turned off. `path` is for messages and default ids. */
export function loadRules(text: string, path: string): RuleSet {
  const documents = within(path, () => documentsIn(text));
  if (documents.length === 0)
    throw new DowseError("bad-query", `${path} holds no rule; one needs \`language\` and \`rule\``);
  const rules = documents.map((document, i) => {
    const unnamed = basename(path, extname(path)) + (documents.length > 1 ? `-${i + 1}` : "");
    const id = within(path, () => textOf(document.id ?? unnamed, "id"));
    return within(`${path}: rule ${id}`, () => ruleOf(document, id, path));
  });
  return rules.filter(({ severity }) => severity !== "off");
}
