import { ArrowRight, FolderGit2 } from "lucide-preact";
import { get } from "../core/api.ts";
import { counted, sentence } from "../core/format.ts";
import { treeHref } from "../core/links.ts";
import { useRequest } from "../core/use-request.ts";
import { searchHref } from "../search/state.ts";
import { Blank, Failure, useTitle } from "../ui/bits.tsx";

const LISTED_REPOSITORIES = 9;

const TERMS = [
  ["a b", "Both, anywhere in a file"],
  ["a OR b", "Either"],
  ["a -b", "The first without the second"],
  ["(a OR b) c", "A group"],
  ['"a phrase"', "Exact text, never corrected"],
  ["/re(ge)?x/", "A regular expression"],
  ["case:yes", "Only in the case typed"],
];
const FILTERS = [
  ["repo: org:", "A repository or an organization"],
  ["path: filename:", "A substring, a *.glob or a /regex/"],
  ["lang:", "A language"],
  ["branch:", "Other branches than the default"],
  ["sym:", "Defined names only"],
  ["in:", "code, comment or string"],
  ["is:", "test, vendored, generated, fork, archived"],
];

function Reference({ title, rows }: { title: string; rows: string[][] }) {
  return (
    <section>
      <h2>{title}</h2>
      <dl class="card reference">
        {rows.map(([syntax, meaning]) => (
          <div key={syntax}>
            <dt>
              <code>{syntax}</code>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

async function loadHome(signal: AbortSignal) {
  const [{ examples }, { repositories }] = await Promise.all([get("examples", {}, signal), get("repos", {}, signal)]);
  return { examples, repositories: repositories.toSorted((a, b) => b.files - a.files) };
}

function Overview({ examples, repositories }: Awaited<ReturnType<typeof loadHome>>) {
  if (repositories.length === 0) {
    return (
      <Blank icon={FolderGit2} title="There is nothing to search yet">
        <p>
          An administrator adds repositories with <code>dowse repo add</code>, and grants access to them.
        </p>
      </Blank>
    );
  }
  const files = repositories.reduce((sum, { files }) => sum + files, 0);
  return (
    <>
      {examples.length > 0 && (
        <section aria-labelledby="examples">
          <h2 id="examples">Try it on your code</h2>
          <ul class="tiles">
            {examples.map(({ query, description }) => (
              <li key={query}>
                <a class="card tile" href={searchHref({ q: query })}>
                  <code>{query}</code>
                  <span>{sentence(description)}</span>
                </a>
              </li>
            ))}
          </ul>
        </section>
      )}
      <div class="columns">
        <Reference title="Terms" rows={TERMS} />
        <Reference title="Filters" rows={FILTERS} />
      </div>
      <section>
        <div class="section-head">
          <h2>
            {counted(files, "file")} in {counted(repositories.length, "repository", "repositories")}
          </h2>
          <a class="link" href="status">
            See all <ArrowRight />
          </a>
        </div>
        <ul class="tiles">
          {repositories.slice(0, LISTED_REPOSITORIES).map(({ name, files }) => (
            <li key={name}>
              <a class="card row" href={treeHref({ repo: name })}>
                <FolderGit2 />
                <span class="clipped">{name}</span>
                <span class="count">{counted(files, "file")}</span>
              </a>
            </li>
          ))}
        </ul>
      </section>
    </>
  );
}

export function HomePage() {
  const { data, error, reload } = useRequest("home", loadHome);
  useTitle("");
  return (
    <main id="main" class="page home" tabIndex={-1}>
      <div class="hero">
        <h1>Find the name you half remember</h1>
        <p>
          <code>parseConfgi</code>, <code>parse_config</code> and <code>parse config</code> all find{" "}
          <code class="found">parseConfig</code>
        </p>
      </div>
      <Failure error={error} retry={reload} />
      {data && <Overview {...data} />}
    </main>
  );
}
