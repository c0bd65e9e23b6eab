// The rules are YAML, described in docs/team.md.

import { isMap, isSeq } from "yaml";
import { badArgument } from "../../base/errors.ts";
import { type ErrorAtLine, parseSwitch, type YamlFields, YamlReader } from "../../corpus/user-files/yaml-reader.ts";
import { redact } from "../../sources/git/url.ts";
import { compileGlob } from "../../sources/glob.ts";
import { checkName, hostSource, isName } from "../../sources/hosts/source.ts";
import { foldAddress } from "../credentials/identity.ts";
import {
  type AccessRule,
  type AccessRules,
  type Grantee,
  groupGrantee,
  PUBLIC,
  type RepositorySelector,
  userGrantee,
} from "./policy.ts";

const VERSION = 1;
const WHO = ["users", "groups"];
const EXAMPLE = 'write it as "- groups: [NAME]" with "repositories: [ORG/NAME]" below';

function parseUser(text: string): Grantee {
  if (/^sub:\S/.test(text)) return userGrantee(text);
  if (/^(\*|[^\s@*,;<>]+)@[^\s@*,;<>]+$/.test(text)) return userGrantee(foldAddress(text));
  throw badArgument(
    'a user is one e-mail address, "*@DOMAIN" or sub:ID; list several as [a@acme.example, b@acme.example]',
  );
}

function parseHost(text: string): string {
  if (!/^https?:\/\//.test(text)) throw badArgument("a code host is named by its URL, such as https://github.com");
  return hostSource("github", "any", text).url;
}

function parseSelector(text: string, line: number): RepositorySelector {
  if (!/[*?]/.test(text)) {
    checkName(text);
    return { text, line };
  }
  if (text !== "*" && !isName(text.replace(/[*?]/g, "x"))) {
    throw badArgument(
      `${JSON.stringify(redact(text))} is no valid pattern; write a whole name with * or ? in it, such as acme/*`,
    );
  }
  return { text, line, matches: compileGlob(text, { ignoreCase: true }) };
}

export const parseRules = (text: string, blame: ErrorAtLine): AccessRules => new RulesReader(text, blame).read();

class RulesReader extends YamlReader {
  read(): AccessRules {
    const contents = this.top(VERSION, `there are no rules here; write "version: ${VERSION}", or delete the file`);
    const fields = this.fields(contents, ["version", "admins", "public", "public-hosts", "rules"], EXAMPLE);
    const admins = this.#section(fields, "admins");
    const rules = this.#section(fields, "rules");
    if (rules && !isSeq(rules)) throw this.mistake(rules, `each rule starts with "- "; ${EXAMPLE}`);
    const open: AccessRule = { to: [PUBLIC], repositories: this.#selectors(fields, "public"), directories: false };
    return {
      admins: admins ? this.#grantees(this.fields(admins, WHO, 'write "users: [ADDRESS]" or "groups: [NAME]"')) : [],
      publicHosts: this.#list(fields, "public-hosts", parseHost),
      rules: [open, ...(isSeq(rules) ? rules.items.map((item) => this.#rule(item)) : [])],
    };
  }

  #rule(item: unknown): AccessRule {
    const fields = this.fields(item, [...WHO, "repositories", "directories"], EXAMPLE);
    if (!WHO.some((key) => fields.has(key))) throw this.mistake(item, `the rule has no users or groups; ${EXAMPLE}`);
    const directories = fields.get("directories")?.value;
    if (!directories && !fields.has("repositories"))
      throw this.mistake(item, `the rule has no repositories; ${EXAMPLE}`);
    return {
      to: this.#grantees(fields),
      repositories: this.#selectors(fields, "repositories"),
      directories: !!directories && this.value(directories, "directories", (text) => parseSwitch("directories", text)),
    };
  }

  #grantees(fields: YamlFields): Grantee[] {
    return [...this.#list(fields, "users", parseUser), ...this.#list(fields, "groups", groupGrantee)];
  }

  #selectors(fields: YamlFields, name: string): RepositorySelector[] {
    return this.#list(fields, name, (text, node) => parseSelector(text, this.lineOf(node)));
  }

  /** One value, or a list of them. */
  #list<T>(fields: YamlFields, name: string, read: (text: string, node: unknown) => T): T[] {
    const list = this.#section(fields, name);
    const items = isSeq(list) ? list.items : list ? [list] : [];
    return items.map((item) => this.value(item, name, (text) => read(text.trim(), item)));
  }

  /** Undefined if it is missing or empty, as when its last line has been commented out. */
  #section(fields: YamlFields, name: string): unknown {
    const node = fields.has(name) ? this.resolve(fields.get(name)?.value) : undefined;
    return isSeq(node) || isMap(node) || (node && String(node) !== "") ? node : undefined;
  }
}
