import type { Dowse } from "../../../engine/dowse.ts";
import type { FlagTable, FlagValues } from "../../../model/flags.ts";
import { HOST_KINDS } from "../../../sources/hosts/source.ts";
import { type Actions, withActions } from "../actions.ts";
import type { Command } from "../command.ts";
import type { Io } from "../io.ts";
import { carefully, withProgress } from "../progress.ts";
import { printRemoved, printRepositories, printResults } from "./report.ts";

const flags = {
  name: {
    value: "NAME",
    help: "add: the repository's ORG/NAME, or for a folder or a host the ORG of its repositories",
  },
  branch: { value: "GLOB", repeats: true, help: "add: also index the branches that match" },
  tag: { value: "GLOB", repeats: true, help: "add: also index the tags that match" },
  include: { value: "GLOB", repeats: true, help: "add: take only the repositories whose names match" },
  exclude: { value: "GLOB", repeats: true, help: "add: skip the repositories whose names match" },
  "no-forks": { help: "add: skip forks" },
  "no-archived": { help: "add: skip archived repositories" },
  host: { value: "KIND", choices: HOST_KINDS, help: "add: the source is an owner on this kind of code host" },
  prune: { help: "sync: remove the repositories that are unreachable" },
  rebuild: { help: "sync: index anew, even what has not changed" },
  jobs: { value: "NUM", help: "add, sync: fetch NUM repositories at a time (default 4)" },
  timeout: { value: "NUM", help: "add, sync: give up on a repository after NUM seconds (default 1800)" },
  "no-definitions": { help: "add, sync: return as soon as text is searchable" },
  json: { help: "Print JSON" },
} as const satisfies FlagTable;

type Given = FlagValues<typeof flags>;

const syncOptionsOf = (given: Given, { env }: Io) => ({
  env,
  jobs: given.jobs,
  timeoutMs: given.timeout === undefined ? undefined : 1000 * given.timeout,
  definitions: !given["no-definitions"],
});

const actions: Actions<typeof flags, Dowse> = {
  add: {
    argument: "SOURCE",
    async run(source, given, io, dowse) {
      const { name, host, branch: branches, tag: tags, include, exclude } = given;
      const skips = {
        forks: given["no-forks"] ? false : undefined,
        archived: given["no-archived"] ? false : undefined,
      };
      const options = {
        name,
        host,
        branches,
        tags,
        include,
        exclude,
        cwd: io.cwd,
        ...skips,
        ...syncOptionsOf(given, io),
      };
      return printResults(
        await carefully(io, (call) => dowse.addRepository(source, { ...options, ...call })),
        !!given.json,
        io,
      );
    },
  },
  list: {
    run: async (_, { json }, io, dowse) =>
      printRepositories(await withProgress(io, (call) => dowse.listRepositories(call)), !!json, io),
  },
  remove: {
    argument: "NAME",
    run: async (name, { json }, io, dowse) =>
      printRemoved(
        await withProgress(io, (call) => dowse.removeRepository(name, { cwd: io.cwd, ...call })),
        !!json,
        io,
      ),
  },
  sync: {
    argument: "[NAME]",
    async run(name, given, io, dowse) {
      const options = { name, prune: given.prune, rebuild: given.rebuild, ...syncOptionsOf(given, io) };
      return printResults(
        await carefully(io, (call) => dowse.syncRepositories({ ...options, ...call })),
        !!given.json,
        io,
      );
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
