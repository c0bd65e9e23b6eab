import type { FileAddress, Hit } from "../../src/front/http/api-types.ts";
import { get } from "../core/api.ts";
import { counted, splitPath } from "../core/format.ts";
import { addressOf, fileHref } from "../core/links.ts";
import { useRequest } from "../core/use-request.ts";
import { excerptsOf } from "../search/load.ts";
import { RunLines } from "../search/run-lines.tsx";
import { identityOf } from "../search/runs.ts";
import { withFirstSnippets } from "../search/snippets.ts";
import { searchHref } from "../search/state.ts";
import { Failure, Omissions } from "../ui/bits.tsx";

/** On another branch, the hits of this repository's default branch are dropped, so more files are asked for than are shown. */
const ASKED_FILES = 100;
const SHOWN_FILES = 8;
const SHOWN_LINES = 5;

/** The first few lines, without their indentation, as the pane is narrow. */
function abridged(whole: Hit): Hit {
  const hit = withFirstSnippets(whole, SHOWN_LINES);
  const snippets = hit.snippets.map((snippet) => {
    const text = snippet.text.trimStart();
    const cut = snippet.text.length - text.length;
    return { ...snippet, text, highlights: snippet.highlights.map(([from, to]) => [from - cut, to - cut] as const) };
  });
  return { ...hit, snippets };
}

interface Props {
  readonly name: string;
  readonly from: FileAddress;
  /** The branch or tag shown, unless it is the default. In its repository, only it counts. */
  readonly otherRef?: string;
}

function Places({ name, from, otherRef, mode }: Props & { mode: "definitions" | "uses" }) {
  const { data, error, isLoading, reload } = useRequest(`${mode} ${name} ${fileHref(from)}`, async (signal) => {
    const branch = otherRef === undefined ? [] : ["HEAD", otherRef.replace(/[{}\]]/g, "\\$&")];
    const limit = otherRef === undefined ? SHOWN_FILES : ASKED_FILES;
    const query = { q: name, exact: true, limit, branch, from: `${from.repo}/${from.path}` };
    const reply = await get(mode === "uses" ? "refs" : "def", query, signal);
    const hits = reply.hits.flatMap((hit) => {
      if (hit.repo !== from.repo || otherRef === undefined) return hit;
      return hit.branches?.includes(otherRef) ? { ...hit, branches: [otherRef] } : [];
    });
    return { reply, excerpts: await excerptsOf(hits.slice(0, SHOWN_FILES).map(abridged)) };
  });
  const files = data?.reply.total.direct;
  const title = mode === "uses" ? "Uses" : "Definitions";
  return (
    <section class="places" aria-label={title} aria-busy={isLoading}>
      <div class="section-head">
        <h3 class="label">{title}</h3>
        {!!files && (
          <a href={searchHref({ q: name, mode, exact: true })}>
            {otherRef ? "On default branches" : counted(files, "file")}
          </a>
        )}
      </div>
      <Failure error={error} retry={reload} />
      {data?.excerpts.length === 0 && <p class="aside">None in the indexed code.</p>}
      {data?.excerpts.map(({ hit, runs }) => (
        <div key={identityOf(hit)} class="card">
          <a class="place two-part" href={fileHref(addressOf(hit), runs[0]?.from)} title={`${hit.repo} ${hit.path}`}>
            <span class="clipped">
              {hit.repo !== from.repo && `${hit.repo}/`}
              {splitPath(hit.path)[0]}
            </span>
            <b class="clipped">{splitPath(hit.path)[1]}</b>
          </a>
          {runs.map((run) => (
            <RunLines key={run.from} hit={hit} run={run} />
          ))}
          {!!hit.moreLines && <p class="aside">and {counted(hit.moreLines, "more line")}</p>}
        </div>
      ))}
      <Omissions omissions={data?.reply.omissions ?? []} verb="searched" />
    </section>
  );
}

export function NameLookup(props: Props) {
  return (
    <div class="pane-body">
      <Places {...props} mode="definitions" />
      <Places {...props} mode="uses" />
    </div>
  );
}
