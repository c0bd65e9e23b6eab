// Compares the definitions of an even sample of a tree's files with those of Universal Ctags, and times both.
// Usage: npx tsx scripts/compare-ctags.ts DIR PATH_REGEX [MOST_FILES]. Misses go to stderr.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Analysis, Definition } from "../src/model/definitions.ts";
import { analyse } from "../src/syntax/analyse.ts";
import { dialectOf } from "../src/syntax/dialects.ts";

/** What ctags also lists, but is no definition: imports, package clauses, embedded fields and the like. */
const OTHER_KINDS =
  /^(?:package|packageName|anonMember|unknown|heredoc|makefile|section|implementation|Python namespace|PHP alias|C# typedef)$/;
const OTHER_NAMES = /^(?:_|<lambda>|Companion)$/;
const FUNCTION_KINDS = ["function", "method", "constructor"];

interface File {
  readonly path: string;
  readonly dialect: number;
  readonly text: Buffer;
}

function sample(dir: string, wanted: RegExp, most: number): File[] {
  const paths = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((path) => wanted.test(path));
  const step = Math.ceil(paths.length / most);
  return paths.sort().flatMap((name, i) => {
    const path = join(dir, name);
    const dialect = dialectOf(path);
    if (i % step !== 0 || dialect === undefined || !statSync(path).isFile()) return [];
    const text = readFileSync(path);
    return { path, dialect, text: text.toString("utf8", 0, 3) === "\ufeff" ? text.subarray(3) : text };
  });
}

async function analyseAll(files: File[]): Promise<{ analyses: Map<string, Analysis>; seconds: number }> {
  const analyses = new Map<string, Analysis>();
  const before = process.cpuUsage();
  for (const { path, dialect, text } of files) analyses.set(path, await analyse(dialect, text));
  const { user, system } = process.cpuUsage(before);
  return { analyses, seconds: (user + system) / 1e6 };
}

function runCtags(files: File[]): { tags: string[][]; seconds: number } {
  const options = "-L - -f - --sort=no --excmd=number --fields=Kl --extras=-{anonymous}-{subparser}-p";
  const { stdout, stderr } = spawnSync("bash", ["-c", `TIMEFORMAT='%U %S'; time ctags ${options}`], {
    input: files.map(({ path }) => path).join("\n"),
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });
  const [user, system] = stderr.trim().split(/\s/).slice(-2).map(Number);
  return { tags: stdout.split("\n").flatMap((line) => (line ? [line.split("\t")] : [])), seconds: user + system };
}

const [dir, wanted, most = "1500"] = process.argv.slice(2);
const files = sample(dir, new RegExp(wanted), Number(most));
const cold = await analyseAll(files);
await analyseAll(files);
const warm = await analyseAll(files);
const ctags = runCtags(files);

const count = { found: 0, missed: 0, local: 0 };
const plain = (name: string): string => name.replaceAll(/[ \\]/g, "");
const byName = new Map<string, Definition[]>();
for (const [path, { definitions }] of warm.analyses) {
  for (const one of definitions) {
    const key = `${path}\t${plain(one.name)}`;
    byName.set(key, [...(byName.get(key) ?? []), one]);
  }
}
for (const [name, path, address, kind, language] of ctags.tags) {
  const kinds = [kind, `${language.slice("language:".length)} ${kind}`];
  if (kinds.some((one) => OTHER_KINDS.test(one)) || OTHER_NAMES.test(name)) continue;
  const line = Number.parseInt(address, 10);
  const isNear = (one: Definition) => one.firstLine - 3 <= line && line <= one.line + 3;
  const holds = (one: Definition) => FUNCTION_KINDS.includes(one.kind) && one.line < line && line <= one.lastLine;
  const isFound = byName.get(`${path}\t${plain(name)}`)?.some(isNear);
  const outcome = isFound ? "found" : warm.analyses.get(path)?.definitions.some(holds) ? "local" : "missed";
  count[outcome]++;
  if (outcome === "missed") console.error(`${path}:${line}: ${kind} ${name}`);
}

const megabytes = files.reduce((sum, { text }) => sum + text.length, 0) / 1e6;
const speed = ({ seconds }: { seconds: number }): string => (megabytes / seconds).toFixed(1);
const recall = ((100 * count.found) / (count.found + count.missed)).toFixed(1);
console.log(`${files.length} files, ${megabytes.toFixed(1)} MB; ${JSON.stringify(count)}, recall ${recall}%`);
console.log(`MB per CPU second: first pass ${speed(cold)}, third pass ${speed(warm)}, ctags ${speed(ctags)}`);
