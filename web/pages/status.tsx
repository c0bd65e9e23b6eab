import { useEffect, useState } from "preact/hooks";
import type { RepositoryStatus, ReposReply } from "../../src/front/http/api-types.ts";
import { get } from "../core/api.ts";
import { counted, number, sentence, shortCommit } from "../core/format.ts";
import { treeHref } from "../core/links.ts";
import { hrefOf, navigate, useRoute } from "../core/router.ts";
import { useRequest } from "../core/use-request.ts";
import { Failure, HostLink, Omissions, Time, useTitle } from "../ui/bits.tsx";

const REFRESH_MS = 5000;
const FIRST_ROWS = 200;

const STATES: Readonly<Record<RepositoryStatus["state"], readonly [label: string, tone: string]>> = {
  ok: ["Indexed", "success"],
  pending: ["Waiting", "attention"],
  syncing: ["Syncing", "attention"],
  failed: ["Failed", "danger"],
  unreachable: ["Unreachable", "danger"],
};

/** A sync that has run for so long counts as a problem. */
const OVERDUE_MS = 60_000;

const runningMs = ({ syncingSince }: RepositoryStatus): number =>
  syncingSince ? Date.now() - Date.parse(syncingSince) : 0;

function durationText(milliseconds: number): string {
  const seconds = Math.max(1, Math.round(milliseconds / 1000));
  return seconds < 120 ? counted(seconds, "second") : counted(Math.floor(seconds / 60), "minute");
}

/** The errors of the list and of sources, which no row is named for. */
function otherErrors({ repositories, sync }: ReposReply) {
  const failed = new Set(repositories.map(({ name, problem }) => `${name} ${problem}`));
  return sync?.errors.filter(({ name, reason }) => !failed.has(`${name} ${reason}`)) ?? [];
}

/** Repositories that are stale or may be, and the errors that account for none of those. */
function problemCount(reply: ReposReply): number {
  const stale = reply.repositories.filter((one) => one.problem || runningMs(one) > OVERDUE_MS);
  const reasons = new Set(stale.map(({ problem }) => problem));
  return stale.length + otherErrors(reply).filter(({ reason }) => !reasons.has(reason)).length;
}

function Row(repository: RepositoryStatus) {
  const { name, url, state, problem, isFork, isArchived, refs, files, syncedAt, syncingSince } = repository;
  const [label, tone] = STATES[state];
  return (
    <tr>
      <th scope="row">
        <a href={treeHref({ repo: name })}>{name}</a> {isFork && <span class="badge">Fork</span>}{" "}
        {isArchived && <span class="badge">Archived</span>}
        {syncingSince && state !== "ok" && (
          <p class={runningMs(repository) > OVERDUE_MS ? "problem" : "label"}>
            Its sync has been running for {durationText(runningMs(repository))}
          </p>
        )}
        {problem && <p class="problem">{sentence(problem)}</p>}
      </th>
      <td>
        <span class={`badge ${tone}`}>{label}</span>
      </td>
      <td class="wide-only" title={refs.map((ref) => ref.name).join(", ")}>
        {refs[0]?.name}
        {refs.length > 1 && ` and ${number(refs.length - 1)} more`}
      </td>
      <td class="wide-only">{refs[0] && <code title={refs[0].commit}>{shortCommit(refs[0].commit)}</code>}</td>
      <td class="numeric wide-only">{number(files)}</td>
      <td class="unbroken">{syncedAt ? <Time at={syncedAt} /> : state === "ok" ? "Live" : "Never"}</td>
      <td class="wide-only control">
        <HostLink url={url} />
      </td>
    </tr>
  );
}

function Figures(reply: ReposReply) {
  const { repositories, sync } = reply;
  const figures = {
    Repositories: number(repositories.length),
    Files: number(repositories.reduce((sum, { files }) => sum + files, 0)),
    Problems: number(problemCount(reply)),
    "Last sync": sync?.isRunning ? "running now" : sync?.lastAt && <Time at={sync.lastAt} />,
    "Next sync": sync?.nextAt && <Time at={sync.nextAt} />,
  };
  return (
    <dl class="figures">
      {Object.entries(figures)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label} class="card">
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

function Repositories({ repositories }: ReposReply) {
  const filter = useRoute().params.get("filter") ?? "";
  const [limit, setLimit] = useState(FIRST_ROWS);
  const matching = repositories
    .filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()))
    .sort(
      (a, b) =>
        Number(a.state === "ok") - Number(b.state === "ok") || (a.state === "ok" ? 0 : runningMs(b) - runningMs(a)),
    );
  const setFilter = (filter: string) => navigate(hrefOf("status", { filter }), { as: "replace", keepsScroll: true });
  return (
    <section>
      <div class="section-head">
        <h2>Repositories</h2>
        <input
          class="field"
          type="search"
          aria-label="Filter repositories"
          placeholder="Filter"
          value={filter}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
      </div>
      <table class="card">
        <thead>
          <tr>
            <th>Name</th>
            <th>State</th>
            <th class="wide-only">Branches and tags</th>
            <th class="wide-only">Commit</th>
            <th class="numeric wide-only">Files</th>
            <th>Synced</th>
            <th class="wide-only">
              <span class="hidden">Code host</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {matching.slice(0, limit).map((repository) => (
            <Row key={repository.name} {...repository} />
          ))}
        </tbody>
      </table>
      {matching.length > limit && (
        <button type="button" class="button" onClick={() => setLimit(matching.length)}>
          Show all {number(matching.length)}
        </button>
      )}
    </section>
  );
}

export function StatusPage() {
  const { data, error, reload } = useRequest("repos", (signal) => get("repos", {}, signal));
  useTitle("Status");
  useEffect(() => {
    const timer = setInterval(() => document.hidden || reload(), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <main id="main" class="page" tabIndex={-1}>
      <h1>Status</h1>
      <Failure error={error} retry={reload} />
      {data && <Figures {...data} />}
      {data &&
        otherErrors(data).map(({ name, reason }) => (
          <Failure key={name + reason} error={new Error(reason.includes(name) ? reason : `${name}: ${reason}`)} />
        ))}
      {data && <Repositories {...data} />}
      {data && <Omissions omissions={data.omissions} verb="indexed" />}
    </main>
  );
}
