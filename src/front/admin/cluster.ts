import { hostname } from "node:os";
import { resolve } from "node:path";
import { type MoveReport, moveToCluster } from "../../auth/move.ts";
import { draftPolicy, loadPolicy, RULES, warningsOf } from "../../auth/rules/load.ts";
import { badArgument, DowseError } from "../../base/errors.ts";
import { type Installation, withInstallation } from "../../corpus/installation.ts";
import { LIST, parsedList, readList } from "../../corpus/repositories/list.ts";
import { keyOf, type ListEntry } from "../../corpus/repositories/list-entries.ts";
import { loadDocument } from "../../corpus/user-files/documents.ts";
import type { Dowse } from "../../engine/dowse.ts";
import { clusterSettingsOf } from "../../model/cluster.ts";
import type { Document, DocumentName } from "../../model/documents.ts";
import type { FlagTable } from "../../model/flags.ts";
import { pathToBytes } from "../../text/paths.ts";
import { type Action, type Actions, withActions } from "../cli/actions.ts";
import type { Command, ExitStatus, Io } from "../cli/command.ts";
import { counted, grouped, linesText, tableText } from "../cli/format.ts";

const flags = {
  keep: { actions: ["move"], help: "where the cluster has another list or other rules, keep those and move the rest" },
  "no-sync": { actions: ["move"], help: "leave the indexing to the servers, or to `dowse repo sync`" },
} as const satisfies FlagTable;

/** Runs `dowse repo sync`. */
export type Sync = (io: Io, dowse: Dowse) => Promise<ExitStatus>;

function onCluster<T>(io: Io, { home }: Dowse, use: (installation: Installation) => Promise<T>): Promise<T> {
  const settings = clusterSettingsOf(io.env);
  if (settings) return withInstallation(home, settings, use);
  const remedy = `set DOWSE_OPENSEARCH_URL. Without a cluster, the list and the rules are files in ${home}`;
  throw badArgument(`no cluster is named; ${remedy}`);
}

function rowsOf({ list, rules, repositories, tokens, sessions }: MoveReport): string[][] {
  const words = { copied: "copied", unchanged: "the same in the cluster", kept: "left as the cluster has it" };
  return [
    ["list", words[list]],
    ["rules", rules ? words[rules] : "there are none to copy"],
    ["repositories", grouped(repositories)],
    ["credentials", `${counted(tokens, "token")}, ${counted(sessions, "session")}`],
  ];
}

function get(name: DocumentName, remedy: string): Action<typeof flags, Dowse> {
  return {
    run: (_, __, io, dowse) =>
      onCluster(io, dowse, async ({ documents }) => {
        const document = await documents.read(name);
        if (!document) throw new DowseError("not-found", `the cluster has no ${documents.placeOf(name)}; ${remedy}`);
        await io.stdout.write(pathToBytes(document.text));
        return 0 as const;
      }),
  };
}

/** `store` checks the draft first, and gives what to tell the user. */
function put(store: (installation: Installation, draft: Document) => Promise<string[]>): Action<typeof flags, Dowse> {
  return {
    argument: "FILE",
    run: (file, _, io, dowse) =>
      onCluster(io, dowse, async (installation) => {
        const place = resolve(io.cwd, file);
        const draft = await loadDocument(place);
        if (!draft) throw new DowseError("not-found", `there is no ${place}; name the file that you have edited`);
        // Without its directory, as the cluster will have it.
        await io.stderr.write(linesText(await store(installation, { text: draft.text, place })));
        return 0 as const;
      }),
  };
}

/** The reply names the sources that are dropped, since somebody may have added them after the draft was fetched. */
async function storeList({ documents }: Installation, draft: Document): Promise<string[]> {
  const keysOf = (entries: readonly ListEntry[] = []): Set<string> => new Set(entries.map(keyOf));
  const after = keysOf((await parsedList(draft)).entries);
  // This is also how a list that cannot be read is mended.
  const before = keysOf(await readList(documents).catch(() => undefined));
  await documents.update(LIST, () => draft.text);
  const gone = [...before].filter((key) => !after.has(key)).map((key) => `no longer listed: ${key}`);
  return [...gone, `Stored a list of ${counted(after.size, "source")}. The next sync follows it.`];
}

async function storeRules(installation: Installation, draft: Document): Promise<string[]> {
  const warnings = warningsOf(draft, await draftPolicy(installation, draft));
  await installation.documents.update(RULES, () => draft.text);
  // Loading binds the rules' names now, even if no server is running.
  await loadPolicy(installation);
  return [...warnings, "Stored the rules. They hold on every server from its next request."];
}

function actionsWith(sync: Sync): Actions<typeof flags, Dowse> {
  return {
    move: {
      async run(_, given, io, dowse) {
        const options = { from: `${hostname()}:${dowse.home}`, keeps: !!given.keep };
        const moved = await onCluster(io, dowse, (target) =>
          withInstallation(dowse.home, undefined, (source) => moveToCluster(source, target, options)),
        );
        await io.stderr.write(tableText(rowsOf(moved)));
        return given["no-sync"] ? 0 : sync(io, dowse);
      },
    },
    "get repositories": get(LIST, "begin one with `dowse repo add` or `dowse cluster move`"),
    "get rules": get(RULES, "without rules, only administrators read anything"),
    "put repositories": put(storeList),
    "put rules": put(storeRules),
  };
}

export const clusterCommand = (sync: Sync): Command<Dowse> => ({
  ...withActions("cluster", flags, actionsWith(sync)),
  summary: "Move to an OpenSearch cluster, and edit the list and the rules that it holds",
  details: `DOWSE_OPENSEARCH_URL names the cluster. move copies the list, the rules and the tokens from DOWSE_HOME, where they
stay too, and then syncs. Run it again to finish, or to pass on later changes. put checks a file before it stores it.`,
  examples: [
    ["dowse cluster move", "Copy this machine's installation to the cluster, and index its repositories there"],
    ["dowse cluster get rules > access.yaml", "Fetch the rules, to edit them"],
    ["dowse cluster put rules access.yaml", "Check them, and have every server follow them"],
  ],
});
