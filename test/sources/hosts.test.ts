import { readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fetchRemote } from "../../src/sources/git/clone.ts";
import { DIALECTS } from "../../src/sources/hosts/dialects.ts";
import { credentialsFor, listRepositories } from "../../src/sources/hosts/list.ts";
import { defaultName, guessWeb, HOST_KINDS, linkTo, parseSource } from "../../src/sources/hosts/source.ts";
import { tempTree } from "../support/files.ts";
import { mockHost } from "../support/hosts.ts";
import { commandLine, outcomeOf } from "../support/product.ts";
import { bareEnv, makeRemote, serve, withStoredCredentials } from "../support/remotes.ts";

const many = (count) => Array.from({ length: count }, (_, id) => ({ id, name: `acme/r${1000 + id}` }));
const names = (repositories) => repositories.map(({ name }) => name);

async function setUp(kind, options) {
  const host = await mockHost(kind, options);
  const notices = [];
  const list = (owner = "acme", more = {}) =>
    listRepositories(
      { kind, url: host.url, owner },
      { env: { ...bareEnv, ...host.env }, onNotice: (notice) => notices.push(notice), ...more },
    );
  /** Answers the next requests for a second page in place of the host. */
  const onSecondPage = (times, status, headers, body = "{}") => {
    host.intercept = (request, response) =>
      request.url.includes("&page=2") && times-- > 0 && response.writeHead(status, headers).end(body);
  };
  return { host, list, notices, onSecondPage };
}

describe.each(HOST_KINDS)("listing on %s", (kind) => {
  test("gives all pages, with forks, archived and private ones marked", async () => {
    const special = { id: 999, name: "acme/z", fork: true, archived: true, private: true };
    const { host, list, notices } = await setUp(kind, {
      repositories: [...many(230), special, { id: 5000, name: "b/c" }],
    });
    const found = await list();
    expect(names(found)).toEqual(names([...many(230), special]));
    expect(found[0]).toMatchObject({ fork: false, archived: false, private: false });
    expect(found[230]).toEqual({
      ...special,
      id: "999",
      cloneUrl: `${host.url}/acme/z.git`,
      webUrl: `${host.url}/acme/z`,
    });
    expect(notices).toEqual([]);
    expect(await list("acme", { env: bareEnv })).toHaveLength(230);
    expect(notices).toEqual([expect.stringMatching(/only the public .*_TOKEN/)]);
    await expect(list("nobody")).rejects.toThrow(/no such owner/);
    await expect(list("acme", { credentials: { username: "a", password: "old" } })).rejects.toThrow(/401.*valid token/);
  });

  test("gives a user's private repositories, which the same token then fetches", async () => {
    const remote = makeRemote({ name: "me/secret" });
    const commit = remote.commit();
    const repositories = ["me/open", "me/secret", "you/shared"].map((name, id) => ({ id, name, private: id > 0 }));
    const { host, list } = await setUp(kind, { repositories, users: ["me", "you"], root: remote.root });
    const found = await list("me");
    expect(names(found)).toEqual(["me/open", "me/secret"]);
    const credentials = credentialsFor(found[1].cloneUrl, host.env);
    expect(await fetchRemote(join(tempTree(), "c"), found[1].cloneUrl, { env: bareEnv, credentials })).toMatchObject([
      { commit },
    ]);
    const { env } = withStoredCredentials(`${host.url.replace("//", "//me:dummy-token@")}\n`);
    expect(await list("me", { env })).toEqual(found);
  });
});

describe("listing", () => {
  test("includes subgroups", async () => {
    const { list } = await setUp("gitlab", {
      repositories: ["a/x", "a/b/x", "a/b/c/x"].map((name, id) => ({ id, name })),
    });
    expect(names(await list("a/b"))).toEqual(["a/b/c/x", "a/b/x"]);
  });

  test("waits for a short rate limit, and says when a long one ends", async () => {
    const { list, notices, onSecondPage } = await setUp("github", { repositories: many(101) });
    onSecondPage(1, 429, { "retry-after": "0" });
    expect(await list()).toHaveLength(101);
    expect(notices).toEqual([expect.stringMatching(/waiting 0 s for the rate limit/)]);
    onSecondPage(1, 403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": Date.UTC(2100, 5, 15) / 1000 });
    await expect(list()).rejects.toThrow(/rate limit is reached; try again after .* Jun 2100/);
    onSecondPage(1, 403, {}, '{"message":"You have exceeded a secondary rate limit"}');
    const stop = new AbortController();
    const onNotice = (notice) => stop.abort(new Error(notice));
    await expect(list("acme", { signal: stop.signal, onNotice })).rejects.toThrow(/waiting 60 s/);
  });

  test("is whole or fails", async () => {
    const { host, list, onSecondPage } = await setUp("github", { repositories: many(101) });
    onSecondPage(1, 502);
    expect(await list()).toHaveLength(101);
    const local = JSON.stringify([{ id: 1, full_name: "a/b", clone_url: `file://${tempTree()}`, html_url: host.url }]);
    for (const [answer, message] of [
      [[404], /answers 404/],
      [[200, {}, "<html>"], /not a list/],
      [[200, {}, local], /no valid id, name or HTTP URL/],
      [[200, { link: '<?a&page=2>; rel="next"' }, "[]"], /pages never end/],
      [[302, { location: "?a&page=2" }], /redirects never end/],
      [[403, { "x-github-sso": "required" }, '{"message":"no dummy-token"}'], /\(no \*\*\*\); authorize the token/],
    ]) {
      onSecondPage(99, ...answer);
      await expect(list()).rejects.toThrow(message);
    }
    host.intercept = (request) => request.socket.destroy();
    await expect(list()).rejects.toMatchObject({ code: "remote" });
  });

  test("asks again after a dropped connection, and when an unavailable host says", async () => {
    const { host, list, onSecondPage } = await setUp("github", { repositories: many(101) });
    let drops = 1;
    host.intercept = (request) => drops-- > 0 && request.socket.destroy();
    expect(await list()).toHaveLength(101);
    onSecondPage(1, 503, { "retry-after": "3600" });
    await expect(list()).rejects.toThrow(/try again after/);
  });

  test("leaves out projects that have no code", async () => {
    const { list, onSecondPage } = await setUp("gitlab", { repositories: many(101) });
    onSecondPage(1, 200, { "x-total": 101 }, '[{"repository_access_level":"disabled"},{"has_code":false}]');
    expect(await list()).toHaveLength(100);
  });

  test("starts again when a deletion shifts the pages", async () => {
    const { host, list } = await setUp("gitea", { repositories: many(60) });
    host.intercept = (request) => {
      if (request.url.includes("page=2")) host.repositories = many(60).slice(1);
    };
    expect(names(await list())).toEqual(names(many(60).slice(1)));
  });

  test("follows redirects and links on its own host only", async () => {
    const other = await serve((_, response) => response.end("[]"));
    const { host, list, onSecondPage } = await setUp("github", { repositories: many(201) });
    onSecondPage(1, 200, { link: `<${other.url}/x?per_page=100&page=3>; rel="next"` }, "[]");
    expect(await list()).toHaveLength(101);
    onSecondPage(1, 302, { location: other.url });
    await expect(list()).rejects.toThrow(`redirects to ${other.url}`);
    expect(other.requests).toEqual([]);
    host.intercept = ({ url }, response) =>
      url.includes("/old/") && response.writeHead(301, { location: url.replace("old", "acme") }).end();
    expect(await list("old")).toHaveLength(201);
  });
});

describe.each(["github", "gitlab"])("a conditional listing on %s", (kind) => {
  async function listedOnce(repositories) {
    const [{ host, list }, cacheDir] = [await setUp(kind, { repositories, etags: true }), tempTree()];
    const listing = async (more = {}, owner = "acme") => {
      host.pagesSent = 0;
      return { found: await list(owner, { cacheDir, ...more }), sent: host.pagesSent };
    };
    const { found } = await listing();
    return { host, listing, found, cacheDir, file: join(cacheDir, readdirSync(cacheDir)[0]) };
  }

  test("is sent only the pages that changed", async () => {
    const { host, listing, found } = await listedOnce(many(230));
    expect(await listing()).toEqual({ found, sent: 0 });
    host.repositories[150].private = true;
    expect(await listing()).toEqual({ found: found.with(150, { ...found[150], private: true }), sent: 1 });
    host.repositories = many(130);
    expect(names((await listing()).found)).toEqual(names(many(130)));
  });

  test.each([100, 200])("sees a repository that follows a full last page, after %i", async (count) => {
    const { host, listing } = await listedOnce(many(count));
    expect((await listing()).sent).toBe(0);
    host.repositories = many(count + 1);
    expect(await listing()).toMatchObject({ found: { length: count + 1 }, sent: 1 });
  });

  test("keeps no secret, and nothing for other credentials, from a damaged file or for long", async () => {
    const { host, listing, found, file, cacheDir } = await listedOnce([...many(2), { id: 7, name: "other/x" }]);
    expect(readFileSync(file, "utf8")).not.toContain("dummy");
    writeFileSync(file, readFileSync(file, "utf8").replace("r1000", "r6666"));
    expect(await listing()).toEqual({ found, sent: 1 });
    expect(await listing({ env: bareEnv })).toEqual({ found, sent: 1 });
    utimesSync(file, 0, 0);
    await listing({}, "other");
    expect(readdirSync(cacheDir).map((name) => join(cacheDir, name))).toEqual([expect.not.stringContaining(file)]);
    expect((await listing({ cacheDir: join(cacheDir, readdirSync(cacheDir)[0]) })).found).toEqual(found);
    expect(host.requests).toHaveLength(5);
  });
});

test("one command's listing makes the next one's conditional", async () => {
  const remote = makeRemote();
  remote.commit({ a: "one" });
  const host = await mockHost("github", {
    repositories: [{ id: 1, name: "acme/api" }],
    root: remote.root,
    etags: true,
  });
  const { home, start } = commandLine({ env: { ...bareEnv, ...host.env, DOWSE_DAEMON: "0" } });
  await outcomeOf(start(home, "repo", "add", `github:${host.url}/acme`));
  expect(await outcomeOf(start(home, "repo", "sync"))).toMatchObject({ status: 0, stderr: "1 unchanged\n" });
  expect([host.requests.filter(({ url }) => url.startsWith("/api/")).length, host.pagesSent]).toEqual([2, 1]);
});

test("an app's token lists the private repositories of the user who installed it", async () => {
  const { host, list, notices } = await setUp("github", { repositories: [{ id: 1, name: "me/open" }], users: ["me"] });
  const item = (id, owner) => ({
    id,
    full_name: `${owner}/r${id}`,
    owner: { login: owner },
    clone_url: host.url,
    html_url: host.url,
  });
  host.intercept = ({ url }, response) => {
    if (url.startsWith("/api/v3/user/")) return response.writeHead(403).end("{}");
    if (!url.startsWith("/api/v3/installation/repositories")) return false;
    const isLast = url.endsWith("page=2");
    const repositories = isLast ? [item(3, "Me")] : [item(2, "me"), item(4, "you")];
    response.writeHead(200, isLast ? {} : { link: '<?page=2>; rel="next"' });
    return response.end(JSON.stringify({ total_count: 3, repositories }));
  };
  expect(names(await list("me"))).toEqual(["Me/r3", "me/open", "me/r2"]);
  expect(notices).toEqual([]);
});

test("without a token, GitLab is asked apart which projects are forks or archived", async () => {
  const { host, list, notices } = await setUp("gitlab", { users: ["me"] });
  const ids = Array.from({ length: 60 }, (_, id) => id);
  const basic = (id) => ({
    id,
    path_with_namespace: `me/r${id}`,
    http_url_to_repo: host.url,
    web_url: host.url,
    star_count: 0,
    ...(id !== 3 && { forks_count: 0 }),
  });
  let knowsForks = true;
  host.intercept = (request, response) => {
    const { pathname, searchParams } = new URL(request.url, host.url);
    const reply = (body) => response.end(JSON.stringify(body));
    if (pathname === "/api/v4/users/me/projects") return reply((searchParams.has("archived") ? [1] : ids).map(basic));
    if (pathname !== "/api/graphql") return false;
    const asked = searchParams.get("query").match(/gid:[^"]+/g);
    const nodes = asked.map((id) => ({ id, isForked: /\/(2|55)$/.test(id) }));
    return reply(knowsForks ? { data: { projects: { nodes } } } : { errors: [{ message: "no such field" }] });
  };
  const found = await list("me", { env: bareEnv });
  const having = (flag) => names(found.filter((one) => one[flag]));
  expect(["fork", "archived", "private"].map(having)).toEqual([["me/r2", "me/r55"], ["me/r1"], []]);
  expect(names(found)).not.toContain("me/r3");
  knowsForks = false;
  expect(await list("me", { env: bareEnv })).toHaveLength(59);
  expect(notices.filter((notice) => notice.includes("which projects are forks"))).toHaveLength(1);
});

test.each([
  ["https://github.com", "https://api.github.com"],
  ["https://acme.ghe.com", "https://api.acme.ghe.com"],
  ["https://git.example", "https://git.example/api/v3"],
])("the API of %s is at %s", (url, api) => expect(DIALECTS.github.apiUrl(url)).toBe(api));

test.each([
  ["https://github.com/a/b", { GH_TOKEN: "t", GITHUB_TOKEN: "u" }, "t"],
  ["https://github.com/a/b", { GH_TOKEN: "", GITHUB_TOKEN: "u\n" }, "u"],
  ["http://github.com/a/b", { GH_TOKEN: "t" }, undefined],
  ["git@github.com:a/b", { GH_TOKEN: "t" }, undefined],
  ["https://github.com", { GH_HOST: "github.com", GH_ENTERPRISE_TOKEN: "t" }, undefined],
  ["https://git.example", { GH_HOST: "git.example", GH_TOKEN: "t" }, undefined],
  ["https://git.example", { GH_HOST: "git.example", GH_ENTERPRISE_TOKEN: "t" }, "t"],
  ["https://git.example", { GH_ENTERPRISE_TOKEN: "t", GITLAB_TOKEN: "t", GITEA_TOKEN: "t" }, undefined],
  ["https://acme.ghe.com", { GH_HOST: "acme.ghe.com", GH_TOKEN: "t" }, "t"],
  ["https://gitlab.com", { GITLAB_TOKEN: "t" }, "t"],
  ["https://gitlab.com", { GITLAB_HOST: "git.example", GITLAB_TOKEN: "t" }, undefined],
  ["https://git.example:8443", { GITLAB_HOST: "git.example", GITLAB_TOKEN: "t" }, undefined],
])("the token for %s in %j is %s", (url, env, token) => expect(credentialsFor(url, env)?.password).toBe(token));

describe("what a user types", () => {
  test.each([
    ["github:acme", undefined, "github https://github.com acme"],
    ["gitlab:group/sub/", undefined, "gitlab https://gitlab.com group/sub"],
    ["https://www.github.com/acme/", undefined, "github https://github.com acme"],
    ["https://github.com/orgs/acme/repositories", undefined, "github https://github.com acme"],
    ["https://gitlab.com/groups/a/b/-/issues", undefined, "gitlab https://gitlab.com a/b"],
    ["https://codeberg.org/acme", undefined, "forgejo https://codeberg.org acme"],
    ["https://git.example/a/b", "gitlab", "gitlab https://git.example a/b"],
    ["https://git.example/lab/groups/a", "gitlab", "gitlab https://git.example/lab a"],
    ["gitea:http://me:dummy@git.example:3000/tea/acme", undefined, "gitea http://git.example:3000/tea acme"],
  ])("%s is an owner", (text, host, expected) => {
    const { kind, url, owner } = parseSource(text, tempTree(), host).source;
    expect(`${kind} ${url} ${owner}`).toBe(expected);
  });

  test.each([
    ["https://github.com/acme/utils", "acme/utils"],
    ["git@git.example:a/b/utils.git", "a/b/utils"],
    ["ssh://git@git.example:2222/utils.git/", "git.example/utils"],
    ["file:///srv/my%20git/utils.git", "my-git/utils"],
  ])("%s is the repository %s", (url, name) => {
    expect(parseSource(url, tempTree())).toEqual({ source: { kind: "git", url } });
    expect(defaultName(url)).toBe(name);
  });

  test("a path is a directory, a folder of checkouts or a bare repository", () => {
    const cwd = tempTree({ "plain/a": "", "src/one/.git/HEAD": "", "src/one/inner/.git": "", "src/notes": "" });
    const kinds = ["plain", "src", "src/one", makeRemote().url].map((text) => parseSource(text, cwd).source.kind);
    expect(kinds).toEqual(["directory", "folder", "directory", "git"]);
    expect(parseSource("./plain/", cwd).source.path).toBe(join(cwd, "plain"));
  });

  test("a secret is taken out of the URL", () => {
    expect(parseSource("https://me:dummy%2Ftoken@git.example/a/b.git", tempTree())).toEqual({
      source: { kind: "git", url: "https://git.example/a/b.git" },
      credentials: { username: "me", password: "dummy/token" },
    });
  });

  test.each([
    ...["", "-x", "ext::true", "ssh://-x/a", "missing", "github:", "github:a/b", "gitlab:../x", "https://github.com"],
    ...["ftp://me:dummy@git.example/a", "ssh://me:dummy@git.example/a", "me:dummy@git.example/a", "github:me:dummy@a"],
    ...["https://me:dummy/x@git.example/a", "https://git.example/a?token=dummy", "https://me:12/dummy@git.example/a"],
  ])("%j is refused, and no secret repeated", (text) => {
    const refusal = expect.objectContaining({ name: "DowseError", message: expect.not.stringContaining("dummy") });
    expect(() => parseSource(text, tempTree())).toThrow(refusal);
  });
});

test("links lead to a line of a commit", () => {
  const web = "https://git.example/a/b";
  expect(linkTo(web, "github", "c0", "é #(1)/\udce9.c", 7)).toBe(`${web}/blob/c0/%C3%A9%20%23%281%29/%E9.c#L7`);
  expect(linkTo(web, "gitlab", "c0", "README.md", 7)).toBe(`${web}/-/blob/c0/README.md?plain=1#L7`);
  expect(linkTo(web, "forgejo", "c0", "README.md")).toBe(`${web}/src/commit/c0/README.md`);
  expect(guessWeb("git@gitlab.com:a/b/c.git")).toEqual({ kind: "gitlab", webUrl: "https://gitlab.com/a/b/c" });
  expect(guessWeb(`${web}.git`)).toBeUndefined();
});
