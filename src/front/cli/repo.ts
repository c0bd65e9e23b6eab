// `dowse repo`: adding, listing, removing and syncing the named repositories.

import { jsonLine } from "../../base/printable.ts";
import type { SyncOptions, SyncResult } from "../../corpus/sync/sync.ts";
import type { Dowse } from "../../engine/dowse.ts";
import type { FlagTable, FlagValues } from "../../model/flags.ts";
import type { RepositoryInfo } from "../../model/repositories.ts";
import { HOST_KINDS } from "../../sources/hosts/source.ts";
import { type Actions, withActions } from "./actions.ts";
import type { Command, ExitStatus, Io } from "./command.ts";
import { ageText, counted, grouped, linesText, tableText } from "./format.ts";
import { carefully, withProgress } from "./progress.ts";

function resultLine({ name, outcome, reason, renamedFrom }: SyncResult): string {
  const remark = outcome === "unreachable" ? `${reason}; it is no longer searched, and its clone is kept` : reason;
  const what = renamedFrom ? `${renamedFrom} -> ${name}` : name;
  return `${(renamedFrom && outcome === "unchanged" ? "renamed" : outcome).padEnd(12)}${what}${remark ? `: ${remark}` : ""}`;
}

/** Syncs as the flags say, and names each repository that changed or needs attention. The status is 2 if any failed. */
async function runSync(
  given: Given,
  io: Io,
  sync: (options: SyncOptions) => Promise<SyncResult[]>,
): Promise<ExitStatus> {
  const timeoutMs = given.timeout === undefined ? undefined : 1000 * given.timeout;
  const options = { env: io.env, jobs: given.jobs, timeoutMs, definitions: !given["no-definitions"] };
  const results = await carefully(io, (call) => sync({ ...options, ...call }));
  const failed = results.filter(({ outcome }) => outcome === "failed");
  if (given.json) {
    await io.stdout.write(jsonLine({ results }));
  } else {
    const isNews = ({ outcome, renamedFrom }: SyncResult): boolean =>
      outcome !== "failed" && (outcome !== "unchanged" || !!renamedFrom);
    await io.stdout.write(linesText(results.filter(isNews).map(resultLine)));
    const counts = new Map<string, number>();
    for (const { outcome } of results) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
    const summary = Array.from(counts, ([outcome, count]) => `${grouped(count)} ${outcome}`).join(", ");
    await io.stderr.write(linesText([...failed.map(resultLine), summary || "no repositories"]));
  }
  return failed.length > 0 ? 2 : 0;
}

function runningText(since: string): string {
  const seconds = Math.max(0, Math.round((Date.now() - Date.parse(since)) / 1000));
  return `syncing for ${seconds < 120 ? counted(seconds, "second") : counted(Math.floor(seconds / 60), "minute")}`;
}

function cellsOf(repository: RepositoryInfo): string[] {
  const { name, source, state, problem, isFork, isArchived, refs, files, syncedAt, syncingSince } = repository;
  const branches = refs.length > 1 ? `${refs[0].name} +${refs.length - 1}` : (refs[0]?.name ?? "-");
  const marks = [
    isFork && "fork",
    isArchived && "archived",
    syncingSince && runningText(syncingSince),
    problem && `${state}: ${problem}`,
  ].filter(Boolean);
  const age = syncedAt ? ageText(Date.now() - Date.parse(syncedAt)) : "never synced";
  const remarks = marks.length > 0 ? `${source}  (${marks.join("; ")})` : source;
  return [name, branches, refs[0]?.commit.slice(0, 7) ?? "-", counted(files, "file"), age, remarks];
}

const flags = {
  name: {
    value: "NAME",
    actions: ["add"],
    help: "the repository's ORG/NAME, or for a folder or a host the ORG of its repositories",
  },
  branch: { value: "GLOB", repeats: true, actions: ["add"], help: "also index the branches that match" },
  tag: { value: "GLOB", repeats: true, actions: ["add"], help: "also index the tags that match" },
  include: { value: "GLOB", repeats: true, actions: ["add"], help: "take only the repositories whose names match" },
  exclude: { value: "GLOB", repeats: true, actions: ["add"], help: "skip the repositories whose names match" },
  "no-forks": { actions: ["add"], help: "skip forks" },
  "no-archived": { actions: ["add"], help: "skip archived repositories" },
  host: {
    value: "KIND",
    choices: HOST_KINDS,
    actions: ["add"],
    help: "the source is an owner on this kind of code host",
  },
  prune: { actions: ["sync"], help: "remove the repositories that are unreachable" },
  rebuild: { actions: ["sync"], help: "index anew, even what has not changed" },
  jobs: { value: "NUM", actions: ["add", "sync"], help: "fetch NUM repositories at a time (default 4)" },
  timeout: { value: "NUM", actions: ["add", "sync"], help: "give up on a repository after NUM seconds (default 1800)" },
  "no-definitions": { actions: ["add", "sync"], help: "return as soon as text is searchable" },
  json: { help: "Print JSON" },
} as const satisfies FlagTable;

type Given = FlagValues<typeof flags>;

const actions: Actions<typeof flags, Dowse> = {
  add: {
    argument: "SOURCE",
    run(source, given, io, dowse) {
      const { name, host, branch: branches, tag: tags, include, exclude } = given;
      const forks = given["no-forks"] ? false : undefined;
      const archived = given["no-archived"] ? false : undefined;
      const own = { name, host, branches, tags, include, exclude, forks, archived, cwd: io.cwd };
      return runSync(given, io, (options) => dowse.addRepository(source, { ...own, ...options }));
    },
  },
  list: {
    async run(_, { json }, io, dowse) {
      const repositories = await withProgress(io, (call) => dowse.listRepositories(call));
      await io.stdout.write(json ? jsonLine({ repositories }) : tableText(repositories.map(cellsOf)));
      if (!json && repositories.length === 0)
        await io.stderr.write("There are no named repositories. Add one with `dowse repo add`.\n");
      return 0;
    },
  },
  remove: {
    argument: "NAME",
    async run(name, { json }, io, dowse) {
      const names = await withProgress(io, (call) => dowse.removeRepository(name, { cwd: io.cwd, ...call }));
      const results = names.map((name): SyncResult => ({ name, outcome: "removed" }));
      await io.stdout.write(json ? jsonLine({ results }) : linesText(results.map(resultLine)));
      return 0;
    },
  },
  sync: {
    argument: "[NAME]",
    run(name, given, io, dowse) {
      const { prune, rebuild } = given;
      return runSync(given, io, (options) => dowse.syncRepositories({ name, prune, rebuild, ...options }));
    },
  },
};

export const repoCommand: Command<Dowse> = {
  ...withActions("repo", flags, actions),
  summary: "Manage the named repositories, which --all searches",
  details: `A SOURCE is a directory, a folder of checkouts, a git URL, or an owner on a code host: github:acme,
gitlab:group/subgroup, gitea:https://git.example/acme. They are listed in DOWSE_HOME/repositories.yaml, or with
DOWSE_OPENSEARCH_URL in that cluster.`,
  examples: [
    ["dowse repo add github:acme --no-forks", "Index every repository of an organization, with the token in GH_TOKEN"],
    [
      "dowse repo add git@git.example:acme/api.git --branch 'release/*'",
      "Index one repository with its release branches",
    ],
    ["dowse repo sync --prune", "Fetch what changed, and remove what its host no longer lists"],
    ["dowse search --all parse config org:acme", "Search them"],
  ],
};
