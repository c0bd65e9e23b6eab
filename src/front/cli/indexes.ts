// The commands about stored indexes: `index`, `status` and `check`.

import { resolve } from "node:path";
import { DowseError } from "../../base/errors.ts";
import { jsonLine, printable } from "../../base/printable.ts";
import type { DefinitionsStatus, IndexStatus, IndexSummary, TreeStatus } from "../../corpus/status.ts";
import type { Dowse } from "../../engine/dowse.ts";
import type { FlagTable } from "../../model/flags.ts";
import type { Command, Io } from "./command.ts";
import { collectFlags } from "./flags/parse.ts";
import { ageText, counted, grouped, linesText, sizeText } from "./format.ts";
import { withProgress } from "./progress.ts";

const SHOWN_OMISSIONS = 10;

function contentsText({ files, binaryFiles, bytes }: Omit<IndexSummary, "root">): string {
  const binary = binaryFiles > 0 ? ` (${grouped(binaryFiles)} binary, found by path only)` : "";
  return `${counted(files, "file")}${binary}, ${sizeText(bytes)} of text`;
}

function definitionsText({ parsed, pending, withErrors }: DefinitionsStatus): string {
  const errors = withErrors > 0 ? ` (${grouped(withErrors)} with syntax errors, near which some may be missing)` : "";
  const rest =
    pending > 0 ? `; ${grouped(pending)} more are parsed when a query needs them, or by \`dowse index\`` : "";
  return `definitions of ${counted(parsed, "file")}${errors}${rest}`;
}

function leftOutLines({ omissions }: Pick<IndexSummary, "omissions">): string[] {
  const lines = omissions.slice(0, SHOWN_OMISSIONS).map(({ path, reason }) => `  left out ${path || "."}: ${reason}`);
  const more = omissions.length - lines.length;
  return more > 0 ? [...lines, `  and ${grouped(more)} more, which \`dowse status --json\` lists`] : lines;
}

const indexFlags = {
  "no-definitions": { help: "Return as soon as text is searchable" },
  remove: { help: "Delete the index instead" },
} as const satisfies FlagTable;

export const indexCommand: Command<Dowse> = {
  name: "index",
  summary: "Build or update the index of a directory",
  usage: "[FLAGS] [DIR]",
  details: "In a git work tree, the whole work tree is indexed. Nothing is written into it.",
  examples: [
    ["dowse index ~/src/linux", "Index a tree, so that `dowse grep` answers from the index there"],
    ["dowse index --remove", "Delete the current tree's index"],
  ],
  flags: indexFlags,
  async run(args, io, dowse) {
    const { flags: given, positionals } = collectFlags(args, { flags: indexFlags });
    if (positionals.length > 1) throw new DowseError("bad-argument", "index takes one directory; run it once for each");
    const dir = resolve(io.cwd, positionals[0] ?? ".");
    if (given.remove) {
      const root = await withProgress(io, (call) => dowse.remove(dir, call));
      await io.stderr.write(`Removed the index of ${printable(root)}\n`);
      return 0;
    }
    const start = performance.now();
    const summary = await withProgress(io, async (call) => {
      await dowse.tidy(call);
      return dowse.index(dir, { ...call, definitions: !given["no-definitions"] });
    });
    const seconds = ((performance.now() - start) / 1000).toFixed(1);
    const lines = [`Indexed ${summary.root} in ${seconds} s: ${contentsText(summary)}`, ...leftOutLines(summary)];
    await io.stderr.write(linesText(lines));
    return 0;
  },
};

const flags = { json: { help: "Print JSON" } } as const satisfies FlagTable;

const WATCHERS: Record<TreeStatus["watcher"], string> = {
  watching: "watched for changes",
  rescanning: "cannot be watched, so each query checks its files",
  none: "not watched now; the next query checks its files",
};

function statusLines({ directory, bytes, trees, repositories, cluster, damage }: IndexStatus): string[] {
  if (cluster) {
    const { indexers } = cluster;
    return [
      `Named repositories: ${grouped(cluster.repositories)}, in OpenSearch at ${directory}`,
      `  ${contentsText({ ...cluster, binaryFiles: 0 })}`,
      `  indexes of ${sizeText(bytes)}, without replicas`,
      `  ${indexers > 0 ? `kept fresh by ${counted(indexers, "indexer")}` : "no indexer is running; `dowse indexer` or `dowse serve` is one"}`,
      ...leftOutLines(cluster),
    ];
  }
  if (repositories) {
    return [
      `Named repositories: ${grouped(repositories.count)}, which \`dowse repo list\` lists`,
      `  ${contentsText(repositories)}`,
      `  index of ${sizeText(bytes)}`,
      `  ${definitionsText(repositories.definitions)}`,
      ...leftOutLines(repositories),
      ...leftOutLines(repositories.definitions),
    ];
  }
  if (damage) return [directory, `  ${damage}; it is rebuilt when its tree is next searched`];
  const shared = trees.length > 1 ? `, shared by ${counted(trees.length, "work tree")}` : "";
  return trees.flatMap((tree) => [
    tree.root,
    `  ${contentsText(tree)}`,
    `  index of ${sizeText(bytes)}${shared}, stored ${ageText(Date.now() - Date.parse(tree.indexedAt))}`,
    `  ${WATCHERS[tree.watcher]}`,
    `  ${definitionsText(tree.definitions)}`,
    ...leftOutLines(tree),
    ...leftOutLines(tree.definitions),
  ]);
}

function checkLines({ directory, bytes, trees, repositories, damage }: IndexStatus): string[] {
  const name = repositories ? "the named repositories" : trees.map(({ root }) => root).join(", ") || directory;
  if (!damage) return [`ok       ${name} (${sizeText(bytes)})`];
  return [
    `damaged  ${name}`,
    `  ${damage}`,
    "  The index is deleted. The next search there, or `dowse index`, rebuilds it.",
  ];
}

/** Runs `status` or `check`, and prints what it tells of each index. */
async function report(name: "status" | "check", args: string[], io: Io, dowse: Dowse): Promise<IndexStatus[]> {
  const { flags: given, positionals } = collectFlags(args, { flags });
  if (positionals.length > 0) throw new DowseError("bad-argument", `${name} takes no arguments: it covers every index`);
  const indexes = await withProgress(io, (call) => dowse[name](call));
  const none = `Nothing is indexed in ${dowse.home}. \`dowse search\` indexes a tree on first use.`;
  const lines = indexes.length > 0 ? indexes.flatMap(name === "status" ? statusLines : checkLines) : [none];
  await io.stdout.write(given.json ? jsonLine({ home: dowse.home, indexes }) : linesText(lines));
  return indexes;
}

export const statusCommand: Command<Dowse> = {
  name: "status",
  summary: "Show what is indexed, how fresh it is, and what was left out",
  usage: "[FLAGS]",
  examples: [["dowse status", "List each indexed tree with its size, age and watcher"]],
  flags,
  async run(args, io, dowse) {
    await report("status", args, io, dowse);
    return 0;
  },
};

export const checkCommand: Command<Dowse> = {
  name: "check",
  summary: "Verify every checksum of every index on this machine",
  usage: "[FLAGS]",
  examples: [["dowse check", "Exit with 2 if an index is damaged, and have it rebuilt on its next use"]],
  flags,
  async run(args, io, dowse) {
    const indexes = await report("check", args, io, dowse);
    return indexes.some(({ damage }) => damage) ? 2 : 0;
  },
};
