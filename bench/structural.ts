import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "../src/main/library.ts";
import { astGrepPath } from "./ast-grep.ts";
import { STRUCTURAL_CASES, type StructuralCase } from "./structural-cases.ts";
import { geometricMean, median, type Run, rounded, type Workbench } from "./workbench.ts";

/** ast-grep takes minutes over a large tree, so it runs once. */
const OWN_ROUNDS = 3;
/** A language is measured if it has this share of the files. */
const MIN_SHARE = 0.05;

interface PeerMatch {
  readonly file: string;
  readonly range: { readonly byteOffset: { readonly start: number; readonly end: number } };
}

function peerMatches({ stdout }: Run): Set<string> {
  const lines = stdout.toString().split("\n").filter(Boolean);
  const matches = lines.map((line): PeerMatch => JSON.parse(line));
  return new Set(matches.map(({ file, range: { byteOffset } }) => `${file} ${byteOffset.start}-${byteOffset.end}`));
}

function ownMatches({ stdout }: Run): Set<string> {
  const { hits }: Page = JSON.parse(stdout.toString());
  return new Set(
    hits.flatMap(({ path, snippets }) =>
      snippets.map(({ node }) => `${path} ${node?.start.offset}-${node?.end.offset}`),
    ),
  );
}

function measure(bench: Workbench, language: string, { pattern, rule, isWordless }: StructuralCase) {
  const file = join(bench.scratch, "rule.yml");
  writeFileSync(file, `id: case\nlanguage: ${language}\n${rule}`);
  const peerArgs = pattern ? ["run", "--lang", language, "--pattern", pattern] : ["scan", "--rule", file];
  const ownArgs = pattern ? ["--lang", language, pattern] : ["--rules", file];
  const peer = bench.run(astGrepPath, [...peerArgs, "--json=stream"]);
  const runs = Array.from({ length: OWN_ROUNDS }, () => bench.dowse(["match", "--json", ...ownArgs]));
  const [expected, found] = [peerMatches(peer), ownMatches(runs[0])];
  const ms = median(runs.map((run) => run.ms));
  return {
    name: `${language}: ${pattern ?? rule}`.slice(0, 48),
    isWordless,
    matches: expected.size,
    missed: [...expected].filter((match) => !found.has(match)),
    extra: [...found].filter((match) => !expected.has(match)),
    peerMs: peer.ms,
    ms,
  };
}

/** Times `match` as a command beside ast-grep's, and returns whether both found the same. */
export function measureMatching(bench: Workbench): boolean {
  const shareOf = (language: string): number =>
    bench.paths.filter((path) => path.endsWith(`.${language}`)).length / bench.paths.length;
  const rows = Object.entries(STRUCTURAL_CASES)
    .filter(([language]) => shareOf(language) >= MIN_SHARE)
    .flatMap(([language, cases]) => cases.map((item) => measure(bench, language, item)));
  if (rows.length === 0) return true;
  console.log(`\nmatch: ms as a command, ast-grep's one run and the median of ${OWN_ROUNDS} of dowse's`);
  console.table(
    rows.map(({ name, matches, missed, extra, peerMs, ms }) => ({
      name,
      matches,
      missed: missed.length,
      extra: extra.length,
      "ast-grep": rounded(peerMs),
      dowse: rounded(ms),
      "times as fast": rounded(peerMs / ms),
    })),
  );
  const speedUps = rows.filter(({ isWordless }) => !isWordless).map(({ peerMs, ms }) => peerMs / ms);
  console.log(`With a word, ${rounded(geometricMean(speedUps))} times as fast as ast-grep in the geometric mean`);
  const wrong = rows.filter(({ missed, extra }) => missed.length + extra.length > 0);
  for (const { name, missed, extra } of wrong)
    console.log(`differs from ast-grep: ${name}, as in ${missed[0] ?? extra[0]}`);
  return wrong.length === 0;
}
