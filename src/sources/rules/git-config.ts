// git's configuration, read without running git. git may be missing, refuses to read another user's checkout, and does not
// tell which absent files would change its answer. In each case files would be indexed that their owner has ignored.

import { homedir } from "node:os";
import { dirname, isAbsolute, resolve } from "node:path";
import { tryOr } from "../../base/errors.ts";
import { findGit, withSlashes } from "../../base/platform.ts";
import { pathFromBytes, pathToBytes } from "../../text/paths.ts";
import { type RuleFiles, realPath } from "../entries.ts";
import { firstLine, type WorkTree } from "../work-tree.ts";
import { parseGitGlob } from "./git-patterns.ts";
import { matcherOfTokens } from "./glob-set.ts";

interface IgnoreSettings {
  readonly excludesFile: string | undefined;
  readonly ignoreCase: boolean;
}

/** A key has its section and name in lower case. A name without a value is true. */
type Setting = readonly [key: string, value: string];

/** As in git, which also ends a cycle so. */
const MAX_INCLUDE_DEPTH = 10;
/** Files that include each other several times would otherwise take exponential time. */
const MAX_INCLUDES = 1000;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", b: "\b", "\n": "" };
const SECTION = String.raw`\[(?<section>[\w.-]+)(?:[ \t]+"(?<subsection>(?:[^"\\\n]|\\.)*)")?\]`;
const VALUE = String.raw`(?:[^"\\#;\n]|\\[^]|"(?:[^"\\\n]|\\[^])*")*`;
const ITEM = new RegExp(String.raw`${SECTION}|(?<name>[a-z][\w-]*)[ \t]*(?:=(?<value>${VALUE}))?|\S[^\n]*`, "gi");

const unescaped = (text: string): string =>
  text.replace(/\\(.)|"/gs, (_, char: string | undefined) => (char ? (ESCAPES[char] ?? char) : ""));

function parseConfig(bytes: Buffer): Setting[] {
  const settings: Setting[] = [];
  let prefix = "";
  for (const { groups = {} } of pathFromBytes(bytes)
    .replace(/^\ufeff|\r(?=\n)/g, "")
    .matchAll(ITEM)) {
    const { section, subsection, name, value = "true" } = groups;
    if (section) prefix = section.toLowerCase() + (subsection ? `.${subsection.replace(/\\(.)/g, "$1")}` : "");
    else if (name)
      settings.push([`${prefix}.${name.toLowerCase()}`, unescaped(value.replace(/^(\s|\\\n)+/, "").trimEnd())]);
  }
  return settings;
}

/** Those of `GIT_CONFIG_COUNT`, and those that `git -c` passes on to an alias or a hook. */
function settingsOfEnvironment(): Setting[] {
  const { env } = process;
  const pairs: Setting[] = [];
  for (let i = 0; i < Number(env.GIT_CONFIG_COUNT) && env[`GIT_CONFIG_KEY_${i}`]; i++)
    pairs.push([env[`GIT_CONFIG_KEY_${i}`] ?? "", env[`GIT_CONFIG_VALUE_${i}`] ?? ""]);
  for (const [, key, value] of env.GIT_CONFIG_PARAMETERS?.matchAll(/'([^']+)'=((?:'[^']*'|\\.)*)/g) ?? [])
    pairs.push([key, value ? value.replace(/'([^']*)'|\\(.)/g, "$1$2") : "true"]);
  return pairs.map(([key, value]) => [key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase()), value]);
}

const isTrue = (value = ""): boolean => /^(true|yes|on|[+-]?0*[1-9]\d*[kmg]?)$/i.test(value);

/** Where git is installed. Its system settings are below that, unless it is the distribution's own. */
function installationPrefix(): string {
  const git = findGit(process.env);
  return git ? dirname(dirname(git)).replace(/[\\/]mingw\d+$/, "") : "/usr";
}

function systemFiles(): string[] {
  const { GIT_CONFIG_SYSTEM, GIT_CONFIG_NOSYSTEM } = process.env;
  if (isTrue(GIT_CONFIG_NOSYSTEM)) return [];
  if (GIT_CONFIG_SYSTEM !== undefined) return [GIT_CONFIG_SYSTEM];
  const prefix = installationPrefix();
  return prefix === "/usr" ? ["/etc/gitconfig"] : ["/etc/gitconfig", resolve(prefix, "etc/gitconfig")];
}

const xdgFile = (name: string): string => `${process.env.XDG_CONFIG_HOME || `${homedir()}/.config`}/git/${name}`;

function userFiles(): string[] {
  const { GIT_CONFIG_GLOBAL } = process.env;
  return GIT_CONFIG_GLOBAL === undefined ? [xdgFile("config"), `${homedir()}/.gitconfig`] : [GIT_CONFIG_GLOBAL];
}

const realOrAsIs = (path: string): string => tryOr(path, () => realPath(path));

function matchesGlob(glob: string, text: string, ignoreCase = false): boolean {
  const tokens = parseGitGlob(pathToBytes(glob.replace(/\/$/, "/**")).toString("latin1"), ignoreCase);
  return !!tokens && matcherOfTokens(tokens)(text);
}

/** Reads the settings of one repository, in the order in which later ones win. */
class ConfigReader {
  readonly #files: RuleFiles;
  readonly #repository: WorkTree;
  #remoteUrls: string[] | undefined;
  #includes = 0;

  constructor(files: RuleFiles, repository: WorkTree) {
    this.#files = files;
    this.#repository = repository;
  }

  all(): Setting[] {
    const { root, gitDir, commonDir } = this.#repository;
    const outer = [...systemFiles(), ...userFiles()].flatMap((path) => this.#read(resolve(root, path), 0));
    const own = this.#read(`${commonDir}/config`, 0);
    const hasWorktreeConfig = isTrue(new Map(own).get("extensions.worktreeconfig"));
    const ofWorktree = hasWorktreeConfig ? this.#read(`${gitDir}/config.worktree`, 0) : [];
    return [...outer, ...own, ...ofWorktree, ...this.#withIncludes(settingsOfEnvironment(), `${root}/-`, 0)];
  }

  /** A path setting with its `~`, `~user` or `%(prefix)` filled in. */
  expand(path: string): string {
    return path.replace(/^~([^/]*)|^%\(prefix\)(?=\/)/, (_, user: string | undefined) => {
      if (user === undefined) return installationPrefix();
      if (user === "") return homedir();
      const accounts = this.#files.read("/etc/passwd")?.toString().split("\n");
      const home = accounts?.find((line) => line.startsWith(`${user}:`))?.split(":")[5];
      return home ?? resolve(homedir(), "..", user);
    });
  }

  #read(path: string, depth: number): Setting[] {
    const bytes = depth <= MAX_INCLUDE_DEPTH ? this.#files.read(path) : undefined;
    return bytes ? this.#withIncludes(parseConfig(bytes), path, depth) : [];
  }

  #withIncludes(settings: readonly Setting[], from: string, depth: number): Setting[] {
    return settings.flatMap(([key, value]): Setting[] => {
      const condition = /^includeif\.(.+)\.path$/.exec(key)?.[1];
      if (key !== "include.path" && !(condition && this.#holds(condition, from))) return [[key, value]];
      const path = this.expand(value);
      // Not `resolve`, which would drop a `..` without regard to the link before it.
      return ++this.#includes > MAX_INCLUDES
        ? []
        : this.#read(isAbsolute(path) ? path : `${dirname(from)}/${path}`, depth + 1);
    });
  }

  #holds(condition: string, from: string): boolean {
    const [, kind, glob] = /^(gitdir|gitdir\/i|onbranch|hasconfig:remote\.\*\.url):(.*)$/.exec(condition) ?? [];
    if (!kind) return false;
    if (kind.startsWith("gitdir")) return this.#isGitDir(glob, from, kind.endsWith("/i"));
    if (kind === "onbranch") {
      const branch = firstLine(this.#files, `${this.#repository.gitDir}/HEAD`)?.match(/^ref: refs\/heads\/(.+)/)?.[1];
      return branch !== undefined && matchesGlob(glob, branch);
    }
    if (!this.#remoteUrls) {
      // A file that is included on this condition may not name a remote, so a pass without such files finds all.
      this.#remoteUrls = [];
      this.#remoteUrls = this.all().flatMap(([key, url]) => (/^remote\..+\.url$/.test(key) ? url : []));
    }
    return this.#remoteUrls.some((url) => matchesGlob(glob, url));
  }

  #isGitDir(written: string, from: string, ignoreCase: boolean): boolean {
    const quoted = (dir: string): string => withSlashes(realOrAsIs(dir)).replace(/[*?[\\]/g, "\\$&");
    let glob = written;
    if (written.startsWith("./")) glob = quoted(dirname(realOrAsIs(from))) + written.slice(1);
    else if (written.startsWith("~")) glob = written.replace(/^[^/]*/, (tilde) => quoted(this.expand(tilde)));
    else if (!isAbsolute(written)) glob = `**/${written}`;
    // git also tries the path by which the shell came here, so a pattern may lead through a link.
    const throughLinks = glob.replace(/^[^*?[\\]+(?=\/)/, quoted);
    const gitDir = withSlashes(realOrAsIs(this.#repository.gitDir));
    return [glob, throughLinks].some((one) => matchesGlob(one, gitDir, ignoreCase));
  }
}

/** `core.excludesFile` and `core.ignoreCase`, as git would have them in a repository. */
export function readIgnoreSettings(files: RuleFiles, repository: WorkTree): IgnoreSettings {
  const reader = new ConfigReader(files, repository);
  const settings = new Map(reader.all());
  const path = settings.get("core.excludesfile") ?? xdgFile("ignore");
  return {
    excludesFile: path === "" ? undefined : resolve(repository.root, reader.expand(path)),
    ignoreCase: isTrue(settings.get("core.ignorecase")),
  };
}
