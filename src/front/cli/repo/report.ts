import type { SyncResult } from "../../../corpus/sync/sync.ts";
import type { RepositoryInfo } from "../../../model/repositories.ts";
import { ageText, counted, grouped } from "../amounts.ts";
import type { ExitStatus, Io } from "../io.ts";
import { jsonLine } from "../search/terminal.ts";
import { linesText, tableText } from "../table.ts";

function resultLine({ name, outcome, reason, renamedFrom }: SyncResult): string {
  const remark = outcome === "unreachable" ? `${reason}; it is no longer searched, and its clone is kept` : reason;
  const what = renamedFrom ? `${renamedFrom} -> ${name}` : name;
  return `${(renamedFrom && outcome === "unchanged" ? "renamed" : outcome).padEnd(12)}${what}${remark ? `: ${remark}` : ""}`;
}

/** Names each repository that changed or needs attention. The status is 2 if any failed. */
export async function printResults(results: readonly SyncResult[], isJson: boolean, io: Io): Promise<ExitStatus> {
  const failed = results.filter(({ outcome }) => outcome === "failed");
  if (isJson) {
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

export async function printRepositories(
  repositories: readonly RepositoryInfo[],
  isJson: boolean,
  io: Io,
): Promise<ExitStatus> {
  const rows = repositories.map(cellsOf);
  await io.stdout.write(isJson ? jsonLine({ repositories }) : tableText(rows));
  if (!isJson && rows.length === 0)
    await io.stderr.write("There are no named repositories. Add one with `dowse repo add`.\n");
  return 0;
}

export async function printRemoved(names: readonly string[], isJson: boolean, io: Io): Promise<ExitStatus> {
  const results = names.map((name): SyncResult => ({ name, outcome: "removed" }));
  await io.stdout.write(isJson ? jsonLine({ results }) : linesText(results.map(resultLine)));
  return 0;
}
