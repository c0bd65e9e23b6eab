import { basename, join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, test } from "vitest";
import { repository } from "../../sources/support.ts";
import { git, tempTree, writeFiles } from "../../support/files.ts";
import { TOKEN } from "../../support/server.ts";
import { connect } from "../mcp/agent.ts";
import { as, commandIn, PATIENTLY, serving } from "./support.ts";

const WITHHELD = [".env", "build/private.py", ".git/config"];

function checkout() {
  const dir = repository({
    "a.py": "def shownName(): pass\n",
    ".gitignore": ".env\nbuild\n!.git\n",
    ".ignore": "!.env\n!build\n",
  });
  writeFiles(dir, { ".env": "hushName=1\n", "build/private.py": "def hushName(): hushName()\n" });
  git(dir, "config", "user.name", "hushName");
  return dir;
}

test.each(["a directory", "several directories", "a named directory"])(
  "no route shows what git ignores of %s, though its user finds it",
  async (kind) => {
    const [dir, home] = [checkout(), tempTree()];
    const [run, isNamed] = [commandIn(home), kind === "a named directory"];
    const repo = isNamed ? "acme/app" : basename(dir);
    if (isNamed) run(dir, "repo", "add", ".", "--name", repo);
    const local = JSON.parse(run(dir, "search", "--json", "hushName", ...(isNamed ? ["--all"] : [])).stdout);
    expect(local.hits.map(({ path }) => path).sort()).toEqual([".env", "build/private.py"]);

    const dirs = isNamed ? [] : kind === "a directory" ? [dir] : [dir, tempTree({ b: "" })];
    const { get, send, json, paths, url } = await serving(dirs, { home });
    const zoekt = (route, Q) =>
      send(`/api/${route}`, {
        method: "POST",
        body: JSON.stringify({ Q }),
        headers: { ...as(TOKEN).headers, "content-type": "application/json" },
      });
    const replies = [
      ...["", "Name", "hushNmae", "path:biuld", "lang:python", "Name branch:HEAD"].map((q) =>
        get(q ? "search" : "files", { q }),
      ),
      ...["hus", "path:b", "filename:", "priv"].map((q) => get("suggest", { q })),
      ...["def", "refs"].map((route) => get(route, { q: "hushNam" })),
      get("match", { q: "$F()" }),
      get("grep", { q: ".Name", hidden: true }),
      get("grep", { q: "Name", glob: "*" }),
      get("rewrite", { q: "\\wName", replacement: "x", mode: "regex" }),
      get("tree", { repo }),
      get("examples"),
      zoekt("search", "Name"),
    ];
    for (const { status, text } of await Promise.all(replies)) {
      expect(status, text).toBe(200);
      expect(text).not.toMatch(/hushName|private|"build|\.env"/);
    }
    for (const route of ["file", "lines", "raw", "blame", "origins", "tree"])
      for (const path of [...WITHHELD, "build"]) expect((await get(route, { repo, path })).status).toBe(404);
    expect((await json("repos")).repositories.find(({ name }) => name === repo).files).toBe(3);
    expect((await zoekt("list", "shownName")).json.List.Stats.Documents).toBe(3);
    const { ask } = await connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit: as(TOKEN) }));
    expect(await ask("grep", { pattern: "[hn]Name" })).toBe(
      `${repo}/a.py\n1: def shownName(): pass\n[1 line in 1 file]`,
    );

    git(dir, "add", "--force", join(dir, ".env"));
    await expect.poll(() => paths("hushName"), PATIENTLY).toEqual([`${repo}/.env`]);
    git(dir, "rm", "--cached", ".env");
    await expect.poll(() => paths("hushName"), PATIENTLY).toEqual([]);
  },
);
