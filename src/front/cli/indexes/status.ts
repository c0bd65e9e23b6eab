import { DowseError } from "../../../base/errors.ts";
import type { IndexStatus, TreeStatus } from "../../../corpus/status.ts";
import type { Dowse } from "../../../engine/dowse.ts";
import type { FlagTable } from "../../../model/flags.ts";
import { ageText, counted, grouped, sizeText } from "../amounts.ts";
import type { Command } from "../command.ts";
import { collectFlags } from "../flags/collect.ts";
import type { Io } from "../io.ts";
import { withProgress } from "../progress.ts";
import { jsonLine, printable } from "../search/terminal.ts";
import { contentsText, definitionsText, omissionLines } from "./describe.ts";

const flags = { json: { help: "Print JSON" } } as const satisfies FlagTable;

const WATCHERS: Record<TreeStatus["watcher"], string> = {
  watching: "watched for changes",
  rescanning: "cannot be watched, so each query checks its files",
  none: "not watched now; the next query checks its files",
};

function wantsJson(name: string, args: string[]): boolean {
  const { flags: given, positionals } = collectFlags(args, { flags });
  if (positionals.length > 0) throw new DowseError("bad-argument", `${name} takes no arguments: it covers every index`);
  return !!given.json;
}

function print(io: Io, dowse: Dowse, indexes: IndexStatus[], linesOf: (index: IndexStatus) => string[]): Promise<void> {
  const none = `Nothing is indexed in ${dowse.home}. \`dowse search\` indexes a tree on first use.`;
  const lines = indexes.length > 0 ? indexes.flatMap(linesOf) : [none];
  return io.stdout.write(`${lines.map(printable).join("\n")}\n`);
}

function statusLines({ directory, bytes, trees, repositories, cluster, damage }: IndexStatus): string[] {
  if (cluster) {
    const { indexers } = cluster;
    return [
      `Named repositories: ${grouped(cluster.repositories)}, in OpenSearch at ${directory}`,
      `  ${contentsText({ ...cluster, binaryFiles: 0 })}`,
      `  indexes of ${sizeText(bytes)}, without replicas`,
      `  ${indexers > 0 ? `kept fresh by ${counted(indexers, "indexer")}` : "no indexer is running; `dowse indexer` or `dowse serve` is one"}`,
      ...omissionLines(cluster),
    ];
  }
  if (repositories) {
    return [
      `Named repositories: ${grouped(repositories.count)}, which \`dowse repo list\` lists`,
      `  ${contentsText(repositories)}`,
      `  index of ${sizeText(bytes)}`,
      `  ${definitionsText(repositories.definitions)}`,
      ...omissionLines(repositories),
      ...omissionLines(repositories.definitions),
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
    ...omissionLines(tree),
    ...omissionLines(tree.definitions),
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

export const statusCommand: Command<Dowse> = {
  name: "status",
  summary: "Show what is indexed, how fresh it is, and what was left out",
  usage: "[FLAGS]",
  examples: [["dowse status", "List each indexed tree with its size, age and watcher"]],
  flags,
  async run(args, io, dowse) {
    const isJson = wantsJson("status", args);
    const indexes = await withProgress(io, (call) => dowse.status(call));
    await (isJson ? io.stdout.write(jsonLine({ home: dowse.home, indexes })) : print(io, dowse, indexes, statusLines));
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
    const isJson = wantsJson("check", args);
    const indexes = await withProgress(io, (call) => dowse.check(call));
    await (isJson ? io.stdout.write(jsonLine({ home: dowse.home, indexes })) : print(io, dowse, indexes, checkLines));
    return indexes.some(({ damage }) => damage) ? 2 : 0;
  },
};
