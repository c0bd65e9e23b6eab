// A daemon inherits much that changes what it can read, run or write: user, namespaces, limits and some variables. All of
// that is hashed into its socket's name, so it only answers callers that are like the one that started it. It inherits no
// other variable.
import { readFileSync, readlinkSync } from "node:fs";
import { resolve } from "node:path";
import { findGit } from "../../base/platform.ts";
import type { Io } from "../cli/command.ts";
import { SOCKET_ENDING } from "./socket.ts";

/** A hash of the built program, set by scripts/bundles.ts. */
declare const BUILD_ID: string;

/** Variables that choose git's configuration, or that git and Node need in order to run. */
const VARIABLES = ["HOME", "USERPROFILE", "XDG_CONFIG_HOME", "SUDO_UID", "DEVELOPER_DIR"];
const PREFIXES = ["GIT_CONFIG", "LD_", "DYLD_"];
const CLUSTER_PREFIXES = ["DOWSE_OPENSEARCH_", "NODE_EXTRA_CA_CERTS", "NODE_TLS_", "SSL_CERT_"];
const PATH_ENDINGS = ["_CONFIG_GLOBAL", "_CONFIG_SYSTEM", "_CA", "_CA_CERTS", "_CERTIFICATE", "_KEY"];
const STATUS_FIELDS = ["Uid", "Gid", "Groups", "CapEff", "NoNewPrivs", "Seccomp", "Seccomp_filters", "Cpus_allowed"];
/** From this many open files or processes on, the exact limit makes no difference. */
const AMPLE_COUNT = 4096;

/** The variables that a caller shares with its daemon, in the order of their names. Paths are absolute. */
export function sharedVariables({ env, cwd }: Pick<Io, "env" | "cwd">): [name: string, value: string][] {
  const prefixes = env.DOWSE_OPENSEARCH_URL ? PREFIXES.concat(CLUSTER_PREFIXES) : PREFIXES;
  const names: string[] = [];
  // Every command runs this once, and compiling a regex would take longer than all the rest.
  for (const name in env) {
    if (VARIABLES.includes(name) || prefixes.some((prefix) => name.startsWith(prefix))) names.push(name);
  }
  return names.sort().map((name) => {
    const value = env[name] ?? "";
    return [name, value && PATH_ENDINGS.some((ending) => name.endsWith(ending)) ? resolve(cwd, value) : value];
  });
}

/** A file of /proc/self, or nothing in a sandbox that lacks it. */
function readOwn(name: string): string {
  try {
    return readFileSync(`/proc/self/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** What follows a label that starts a line other than the first. */
function restOfLine(text: string, label: string): string {
  const start = text.indexOf(`\n${label}`) + 1;
  return start === 0 ? "" : text.slice(start + label.length, text.indexOf("\n", start));
}

/** This process's namespaces, groups, capabilities, sandbox, cores, priority and resource limits, as proc(5) gives them. */
function linuxFacts(env: Io["env"]): unknown[] {
  const stat = readOwn("stat");
  // The command's name may hold spaces. The nice value and the scheduling policy are fields 19 and 41.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const limits = readOwn("limits");
  const status = readOwn("status");
  const limitOf = (name: string): string => restOfLine(limits, `Max ${name}`).trimStart().split(" ", 1)[0];
  return [
    readlinkSync("/proc/self/ns/mnt"),
    readlinkSync("/proc/self/ns/pid"),
    env.DOWSE_OPENSEARCH_URL && readlinkSync("/proc/self/ns/net"),
    STATUS_FIELDS.map((name) => restOfLine(status, `${name}:`)),
    fields[16],
    fields[38],
    ["file size", "data size", "address space"].map(limitOf),
    ["open files", "processes"].map((name) => Number(limitOf(name)) < AMPLE_COUNT && limitOf(name)),
  ];
}

/** The name of the socket of the daemon that answers as this process would. */
export function socketName(caller: Pick<Io, "env" | "cwd">): string {
  const system = process.platform === "linux" ? linuxFacts(caller.env) : [process.getuid?.(), process.getgroups?.()];
  const facts = [process.version, findGit(caller.env, caller.cwd), ...system, ...sharedVariables(caller)].join("\0");
  // Two rounds of FNV-1a, because loading node:crypto would take a tenth of a command's time.
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (let i = 0; i < facts.length; i++) {
    high = Math.imul(high ^ facts.charCodeAt(i), 0x01000193);
    low = Math.imul(low ^ facts.charCodeAt(i), 0x85ebca6b);
  }
  return `${BUILD_ID}-${(high >>> 0).toString(36)}-${(low >>> 0).toString(36)}${SOCKET_ENDING}`;
}
