// What differs between the hosts' APIs. Each is asked for the oldest first, so that a new repository shifts no page.
import type { Credentials } from "../git/url.ts";
import { type Api, allPages } from "./api.ts";
import { DEFAULT_URLS, type HostKind } from "./source.ts";

type Fields = Readonly<Record<string, unknown>>;

interface Dialect {
  apiUrl(url: string): string;
  readonly headers: Readonly<Record<string, string>>;
  authorization(credentials: Credentials): string;
  /** Undefined if there is no such owner. */
  list(api: Api, owner: string): Promise<unknown[] | undefined>;
  read(item: Fields): Fields & { fork: boolean; private: boolean };
}

const bearer = ({ username, password }: Credentials): string => `Bearer ${password || username}`;
const ownerOf = (item: unknown): Fields => Object(Object(item).owner);

const github: Dialect = {
  apiUrl: (url) =>
    url === DEFAULT_URLS.github || url.endsWith(".ghe.com") ? url.replace("://", "://api.") : `${url}/api/v3`,
  headers: { accept: "application/vnd.github+json" },
  authorization: bearer,
  async list(api, owner) {
    const query = "per_page=100&sort=created&direction=asc";
    const ofOrganization = await allPages(api, `/orgs/${owner}/repos?type=all&${query}`);
    if (ofOrganization) return ofOrganization;
    const open = await allPages(api, `/users/${owner}/repos?type=owner&${query}`);
    if (!open || api.secrets.length === 0) return open;
    // A user's private repositories are listed only as those of the token's user. An app's token has no user, and is refused.
    const own = await allPages(api, `/user/repos?visibility=private&affiliation=owner,collaborator&${query}`, [403]);
    if (!own) api.onNotice?.(`only the public repositories of ${owner} are listed, as the token may not list a user's`);
    return open.concat(own?.filter((item) => String(ownerOf(item).login).toLowerCase() === owner.toLowerCase()) ?? []);
  },
  read: (item) => ({
    name: item.full_name,
    cloneUrl: item.clone_url,
    webUrl: item.html_url,
    fork: item.fork === true,
    private: item.private !== false || item.visibility === "internal",
  }),
};

const gitlab: Dialect = {
  apiUrl: (url) => `${url}/api/v4`,
  headers: { accept: "application/json" },
  authorization: bearer,
  async list(api, owner) {
    const projects = `${encodeURIComponent(owner)}/projects?per_page=100&order_by=id&sort=asc`;
    const ofGroup = await allPages(api, `/groups/${projects}&include_subgroups=true&with_shared=false`);
    return ofGroup ?? allPages(api, `/users/${projects}`);
  },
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
  // This form takes a token as well as the password that a credential helper may hold.
  authorization: ({ username, password }) => `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`,
  list: async (api, owner) =>
    (await allPages(api, `/orgs/${owner}/repos?limit=50`)) ?? allPages(api, `/users/${owner}/repos?limit=50`),
  read: (item) => ({
    ...github.read(item),
    private: item.private !== false || item.internal === true || (ownerOf(item).visibility ?? "public") !== "public",
  }),
};

export const DIALECTS: Record<HostKind, Dialect> = { github, gitlab, gitea, forgejo: gitea };
