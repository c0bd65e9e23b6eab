import { useEffect, useState } from "preact/hooks";
import type { RepositoryStatus, ReposReply } from "../../src/server/api-types.ts";
import { get } from "../core/api.ts";
import { number, sentence } from "../core/format.ts";
import { treeHref } from "../core/links.ts";
import { hrefOf, navigate, useRoute } from "../core/router.ts";
import { useRequest } from "../core/use-request.ts";
import { Failure, HostLink, Omissions, Time, useTitle } from "../ui/bits.tsx";

const REFRESH_MS = 10_000;
const FIRST_ROWS = 200;

const STATES: Readonly<Record<RepositoryStatus["state"], readonly [label: string, tone: string]>> = {
  ok: ["Indexed", "success"],
  pending: ["Waiting", "attention"],
  failed: ["Failed", "danger"],
  unreachable: ["Unreachable", "danger"],
};

function Row({ name, url, state, problem, isFork, isArchived, refs, files, syncedAt }: RepositoryStatus) {
  const [label, tone] = STATES[state];
  return (
    <tr>
      <th scope="row">
        <a href={treeHref({ repo: name })}>{name}</a> {isFork && <span class="badge">Fork</span>}{" "}
        {isArchived && <span class="badge">Archived</span>}
        {problem && <p class="problem">{sentence(problem)}</p>}
      </th>
      <td>
        <span class={`badge ${tone}`}>{label}</span>
      </td>
      <td class="wide-only" title={refs.map((ref) => ref.name).join(", ")}>
        {refs[0]?.name}
        {refs.length > 1 && ` and ${number(refs.length - 1)} more`}
      </td>
      <td class="numeric">{number(files)}</td>
      <td class="wide-only">{syncedAt ? <Time at={syncedAt} /> : state === "ok" ? "Live" : "Never"}</td>
      <td class="wide-only control">
        <HostLink url={url} />
      </td>
    </tr>
  );
}

function Figures({ repositories, sync }: ReposReply) {
  const figures = {
    Repositories: number(repositories.length),
    Files: number(repositories.reduce((sum, { files }) => sum + files, 0)),
    Problems: number(repositories.filter(({ problem }) => problem).length),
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
    .sort((a, b) => Number(a.state === "ok") - Number(b.state === "ok"));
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
            <th class="numeric">Files</th>
            <th class="wide-only">Synced</th>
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
  const isListed = (name: string) => data?.repositories.some((listed) => listed.name === name && listed.problem);
  return (
    <main id="main" class="page" tabIndex={-1}>
      <h1>Status</h1>
      <Failure error={error} retry={reload} />
      {data && <Figures {...data} />}
      {data?.sync?.errors
        .filter(({ name }) => !isListed(name))
        .map(({ name, reason }) => (
          <Failure key={name} error={new Error(`${name}: ${reason}`)} />
        ))}
      {data && <Repositories {...data} />}
      {data && <Omissions omissions={data.omissions} verb="indexed" />}
    </main>
  );
}
