import { createHash } from "node:crypto";
import { gitHandler, passwordOf, serve } from "./remotes.ts";

const ownerOf = ({ name }) => name.slice(0, name.lastIndexOf("/"));

const githubItem = (repository, url) => ({
  id: repository.id,
  full_name: repository.name,
  owner: { login: ownerOf(repository) },
  clone_url: `${url}/${repository.name}.git`,
  html_url: `${url}/${repository.name}`,
  fork: Boolean(repository.fork),
  archived: Boolean(repository.archived),
  private: Boolean(repository.private),
});

const gitlabItem = (repository, url) => ({
  id: repository.id,
  path_with_namespace: repository.name,
  http_url_to_repo: `${url}/${repository.name}.git`,
  web_url: `${url}/${repository.name}`,
  ...(repository.fork && { forked_from_project: { id: 0 } }),
  archived: Boolean(repository.archived),
  visibility: repository.private ? "private" : "public",
  runners_token: "dummy-runner-secret",
});

const gitea = {
  route: /^\/api\/v1\/(orgs|users)\/([^/]+)\/repos$/,
  size: "limit",
  most: 50,
  total: "x-total-count",
  item: githubItem,
};
const APIS = {
  github: {
    route: /^\/api\/v3\/(orgs|users|user)(?:\/([^/]+))?\/repos$/,
    size: "per_page",
    most: 100,
    item: githubItem,
  },
  gitlab: {
    route: /^\/api\/v4\/(groups|users)\/([^/]+)\/projects$/,
    size: "per_page",
    most: 100,
    total: "x-total",
    item: gitlabItem,
  },
  gitea,
  forgejo: gitea,
};

/**
 * A code host on loopback. `repositories` are `{ id, name, fork?, archived?, private? }`, and may be changed later.
 * Owners are organizations unless they are among `users`, the first of whom owns the token. With `root`, it also serves
 * the bare repositories there. With `etags`, a page that is as its
 * caller has it is answered with a bare 304. A request is first offered to `host.intercept`, which returns true if it answers.
 */
export async function mockHost(kind, { repositories = [], users = [], token = "dummy-token", root, etags } = {}) {
  const api = APIS[kind];
  const host = { repositories, intercept: undefined, pagesSent: 0 };

  function visible(scope, owner, query, isSignedIn) {
    const all = host.repositories.filter((repository) => isSignedIn || !repository.private);
    if (scope === "user") return all.filter((repository) => users.includes(ownerOf(repository)) && repository.private);
    const exists = users.includes(owner) || host.repositories.some(({ name }) => name.startsWith(`${owner}/`));
    if (!exists || users.includes(owner) !== (scope === "users")) return undefined;
    const deep = query.get("include_subgroups") === "true";
    const owned = all.filter((each) => (deep ? each.name.startsWith(`${owner}/`) : ownerOf(each) === owner));
    return kind === "github" && scope === "users" ? owned.filter((repository) => !repository.private) : owned;
  }

  const server = await serve((request, response) => {
    if (host.intercept?.(request, response)) return;
    const url = new URL(request.url, server.url);
    const send = (status, body, headers = {}) => response.writeHead(status, headers).end(JSON.stringify(body));
    const cloned = host.repositories.find(({ name }) => url.pathname.startsWith(`/${name}.git/`));
    if (cloned && root) return gitHandler(root, cloned.private && token)(request, response);
    const { authorization } = request.headers;
    const isSignedIn = api === gitea ? passwordOf(request) === token : authorization === `Bearer ${token}`;
    if (authorization && !isSignedIn) return send(401, { message: "Bad credentials" });
    const [, name] = /^\/api\/v\d\/(?:repos|projects)\/(.+)/.exec(decodeURIComponent(url.pathname)) ?? [];
    const one = host.repositories.find((each) => each.name === name && (isSignedIn || !each.private));
    if (one) return send(200, api.item(one, server.url));
    const [, scope, owner = ""] = api.route.exec(url.pathname) ?? [];
    const all = scope && visible(scope, decodeURIComponent(owner), url.searchParams, isSignedIn);
    if (!all) return send(404, { message: "Not Found" });
    const size = Math.min(Number(url.searchParams.get(api.size) ?? 20), api.most);
    const page = Number(url.searchParams.get("page") ?? 1);
    const link = (number, rel) => {
      url.searchParams.set("page", number);
      return `<${url}>; rel="${rel}"`;
    };
    const links = [link(1, "first"), ...(page * size < all.length ? [link(page + 1, "next")] : [])];
    const items = all.slice((page - 1) * size, page * size).map((repository) => api.item(repository, server.url));
    const etag = `W/"${createHash("sha256").update(JSON.stringify(items)).digest("hex")}"`;
    if (etags && request.headers["if-none-match"] === etag) return response.writeHead(304, { etag }).end();
    host.pagesSent++;
    send(200, items, { ...(etags && { etag }), link: links.join(", "), ...(api.total && { [api.total]: all.length }) });
  });

  const { url } = server;
  const env = {
    github: { GH_HOST: url, GH_ENTERPRISE_TOKEN: token },
    gitlab: { GITLAB_HOST: url, GITLAB_TOKEN: token },
  }[kind] ?? { GITEA_INSTANCE_URL: url, GITEA_TOKEN: token };
  return Object.assign(host, server, { env, itemOf: (repository) => api.item(repository, url) });
}
