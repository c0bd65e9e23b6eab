// What differs between the hosts' APIs. Each is asked for the oldest first, so that a new repository shifts no page.
import type { Credentials } from "../git/url.ts";
import { allPages, getJson, type HostApi } from "./api.ts";
import { DEFAULT_URLS, type HostKind } from "./source.ts";

type Fields = Readonly<Record<string, unknown>>;

interface Dialect {
  apiUrl(url: string): string;
  readonly headers: Readonly<Record<string, string>>;
  /** Those of an item that `list` and `read` need. */
  readonly fields: readonly string[];
  authorization(credentials: Credentials): string;
  /** Undefined if there is no such owner. */
  list(api: HostApi, owner: string): Promise<unknown[] | undefined>;
  /** The path in the API of the repository with this full name. */
  pathOf(name: string): string;
  read(item: Fields): Fields & { fork: boolean; private: boolean };
}

/** The ids of this many projects fit in a URL. */
const GRAPHQL_PAGE = 50;

const bearer = ({ username, password }: Credentials): string => `Bearer ${password || username}`;
const ownerOf = (item: unknown): Fields => Object(Object(item).owner);

const github: Dialect = {
  apiUrl: (url) =>
    url === DEFAULT_URLS.github || url.endsWith(".ghe.com") ? url.replace("://", "://api.") : `${url}/api/v3`,
  headers: { accept: "application/vnd.github+json" },
  fields: "full_name clone_url html_url fork private visibility owner login".split(" "),
  authorization: bearer,
  async list(api, owner) {
    const query = "per_page=100&sort=created&direction=asc";
    const ofOrganization = await allPages(api, `/orgs/${owner}/repos?type=all&${query}`);
    if (ofOrganization) return ofOrganization;
    const open = await allPages(api, `/users/${owner}/repos?type=owner&${query}`);
    if (!open || api.secrets.length === 0) return open;
    // A user's private repositories are listed only as the token's own: those of its user, or of an app's installation.
    const own =
      (await allPages(api, `/user/repos?visibility=private&affiliation=owner,collaborator&${query}`, [403])) ??
      (await allPages(api, "/installation/repositories?per_page=100", [403, 404]));
    if (!own) api.onNotice?.(`only the public repositories of ${owner} are listed, as the token may not list a user's`);
    return open.concat(own?.filter((item) => String(ownerOf(item).login).toLowerCase() === owner.toLowerCase()) ?? []);
  },
  pathOf: (name) => `/repos/${name}`,
  read: (item) => ({
    name: item.full_name,
    cloneUrl: item.clone_url,
    webUrl: item.html_url,
    fork: item.fork === true,
    private: item.private !== false || item.visibility === "internal",
  }),
};

/** The ids of those projects that are forks. Undefined if this GitLab's GraphQL does not tell. */
async function forksAmong(api: HostApi, projects: readonly Fields[]): Promise<Set<unknown> | undefined> {
  const forks = new Set<unknown>();
  for (let start = 0; start < projects.length; start += GRAPHQL_PAGE) {
    const names = projects.slice(start, start + GRAPHQL_PAGE).map(({ id }) => `gid://gitlab/Project/${id}`);
    const query = `{projects(ids:${JSON.stringify(names)},first:${GRAPHQL_PAGE}){nodes{id isForked}}}`;
    const answer = await getJson(api, new URL(`graphql?${new URLSearchParams({ query })}`, api.url));
    const nodes: unknown = Object(answer).data?.projects?.nodes;
    if (!Array.isArray(nodes)) return undefined;
    for (const node of nodes) if (node?.isForked === true) forks.add(Number(String(node.id).split("/").at(-1)));
  }
  return forks;
}

/** To a caller without a token, GitLab may list projects without saying which are archived, forks or public. */
async function withDetails(
  api: HostApi,
  items: readonly unknown[],
  listOnly: (filter: string) => Promise<unknown[] | undefined>,
): Promise<unknown[]> {
  const projects = items.map((item): Fields => Object(item));
  if (api.secrets.length > 0 || projects.every((project) => "archived" in project)) return projects;
  const archived = new Set((await listOnly("archived=true"))?.map((item) => Object(item).id));
  const forks = await forksAmong(api, projects);
  if (!forks) api.onNotice?.(`this GitLab does not tell which projects are forks; to know that, ${api.advice}`);
  return projects.map((project) => ({
    visibility: "public",
    archived: archived.has(project.id),
    forked_from_project: forks?.has(project.id),
    // The forks are counted only for those who may read the code.
    repository_access_level: "star_count" in project && !("forks_count" in project) ? "disabled" : "enabled",
    ...project,
  }));
}

const gitlab: Dialect = {
  apiUrl: (url) => `${url}/api/v4`,
  headers: { accept: "application/json" },
  fields: "path_with_namespace http_url_to_repo web_url forked_from_project visibility star_count forks_count".split(
    " ",
  ),
  authorization: bearer,
  async list(api, owner) {
    const projects = `${encodeURIComponent(owner)}/projects?per_page=100&order_by=id&sort=asc`;
    const inGroup = `/groups/${projects}&include_subgroups=true&with_shared=false`;
    const ofGroup = await allPages(api, inGroup);
    if (ofGroup) return withDetails(api, ofGroup, (filter) => allPages(api, `${inGroup}&${filter}`));
    const ofUser = await allPages(api, `/users/${projects}`);
    return ofUser && withDetails(api, ofUser, (filter) => allPages(api, `/users/${projects}&${filter}`));
  },
  pathOf: (name) => `/projects/${encodeURIComponent(name)}`,
  read: (item) => ({
    name: item.path_with_namespace,
    cloneUrl: item.http_url_to_repo,
    webUrl: item.web_url,
    fork: Boolean(item.forked_from_project),
    // A public project may keep its code for its members.
    private: item.visibility !== "public" || item.repository_access_level === "private",
  }),
};

const gitea: Dialect = {
  apiUrl: (url) => `${url}/api/v1`,
  headers: { accept: "application/json" },
  fields: [...github.fields, "internal"],
  // This form takes a token as well as the password that a credential helper may hold.
  authorization: ({ username, password }) => `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`,
  list: async (api, owner) =>
    (await allPages(api, `/orgs/${owner}/repos?limit=50`)) ?? allPages(api, `/users/${owner}/repos?limit=50`),
  pathOf: github.pathOf,
  read: (item) => ({
    ...github.read(item),
    private: item.private !== false || item.internal === true || (ownerOf(item).visibility ?? "public") !== "public",
  }),
};

export const DIALECTS: Record<HostKind, Dialect> = { github, gitlab, gitea, forgejo: gitea };
