import { ChevronDown, FoldVertical, GitBranch, UnfoldVertical } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Hit, Origin } from "../../src/front/http/api-types.ts";
import { marked } from "../code/code-text.tsx";
import { precolour } from "../code/colours.ts";
import { counted, splitPath } from "../core/format.ts";
import { addressOf, fileHref, treeHref } from "../core/links.ts";
import { useAction } from "../core/use-request.ts";
import { Failure, HostLink, LanguageDot } from "../ui/bits.tsx";
import { LastCommit } from "../ui/commit.tsx";
import { type Results, withSnippets } from "./load.ts";
import { RunLines } from "./run-lines.tsx";
import { contextOf, type Excerpt, excerptOf, textsOf } from "./runs.ts";

const MORE_SNIPPETS = 30;
const FIRST_RADIUS = 3;
const MORE_RADIUS = 10;
const NAMED_BRANCHES = 2;

function Branches({ names = [] }: { names?: readonly string[] }) {
  if (names.length === 0) return null;
  const others = names.length - NAMED_BRANCHES;
  return (
    <span class="fact branches" title={names.join(", ")}>
      <GitBranch />
      <span class="clipped">{names.slice(0, NAMED_BRANCHES).join(", ")}</span>
      {others > 0 && ` +${others}`}
    </span>
  );
}

function Heading({ hit, origin }: { hit: Hit; origin: Origin }) {
  const [organization, name] = splitPath(hit.repo);
  const best = hit.snippets.find(({ highlights }) => highlights.length > 0);
  return (
    <div class="hit-head">
      <h2>
        <a class={hit.path ? "repo" : "path"} href={treeHref({ ...addressOf(hit), path: "" })}>
          {organization}
          <b>{name}</b>
        </a>
        {hit.path && (
          <a class="path" href={fileHref(addressOf(hit), best?.line)}>
            {marked(hit.path, hit.pathHighlights)}
          </a>
        )}
      </h2>
      {hit.match === "typo" && <span class="badge attention">Similar spelling</span>}
      {hit.files !== undefined && <span class="fact">{counted(hit.files, "file")}</span>}
      {hit.language && (
        <span class="fact">
          <LanguageDot language={hit.language} />
          {hit.language}
        </span>
      )}
      <Branches names={origin.branches} />
      <HostLink url={origin.url} />
    </div>
  );
}

export function HitCard({ excerpt: first, origin, results }: { excerpt: Excerpt; origin: Origin; results: Results }) {
  const [grown, setGrown] = useState<{ of: Excerpt; excerpt: Excerpt; radius: number }>();
  const { excerpt, radius } = grown?.of === first ? grown : { excerpt: first, radius: 0 };
  const { hit, runs } = excerpt;
  const action = useAction();
  const show = (radius: number, load = async () => hit) =>
    action.run(async () => {
      const hit = await load();
      const excerpt = excerptOf(hit, await contextOf(hit, radius));
      await precolour(textsOf(excerpt));
      setGrown({ of: first, excerpt, radius });
    });
  const showMore = () => show(radius, () => withSnippets(results, hit, hit.snippets.length + MORE_SNIPPETS));
  const more = hit.moreLines && counted(hit.moreLines, "more match", "more matches");
  return (
    <article class="card hit" aria-busy={action.isBusy}>
      <Heading hit={hit} origin={origin} />
      {runs.map((run) => (
        <RunLines key={run.from} hit={hit} run={run} />
      ))}
      <Failure error={action.error} />
      {runs.length > 0 && (
        <div class="hit-foot">
          <button type="button" class="link" onClick={() => show(radius ? radius + MORE_RADIUS : FIRST_RADIUS)}>
            <UnfoldVertical /> More context
          </button>
          {radius > 0 && (
            <button type="button" class="link" onClick={() => show(0)}>
              <FoldVertical /> Less
            </button>
          )}
          {!!more && (
            <button type="button" class="link" onClick={showMore}>
              <ChevronDown /> {more}
            </button>
          )}
          <LastCommit commit={origin.lastCommit} />
        </div>
      )}
    </article>
  );
}
