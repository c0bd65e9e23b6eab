import { pathToBytes } from "../../text/paths.ts";
import { parseGitUrl } from "../git/url.ts";
import { DEFAULT_URLS, type HostKind, publicKindOf } from "./source.ts";

const ROUTES: Record<HostKind, string> = {
  github: "blob",
  gitlab: "-/blob",
  gitea: "src/commit",
  forgejo: "src/commit",
};
/** Files that hosts show rendered, without line numbers, unless asked for the source. */
const RENDERED = /\.(md|markdown|mdx|rst|adoc|asciidoc|org|textile|rdoc|csv|tsv|ipynb|svg)$/i;

const encodePath = (path: string): string =>
  pathToBytes(path)
    .toString("latin1")
    .replace(/[^\w./~-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);

/** The permanent link to a file, or a line of it, on its host. */
export function linkTo(webUrl: string, kind: HostKind, commit: string, path: string, line?: number): string {
  const file = `${webUrl}/${ROUTES[kind]}/${commit}/${encodePath(path)}`;
  if (line === undefined) return file;
  const asSource = kind === "github" || kind === "gitlab" ? "?plain=1" : "?display=source";
  return `${file}${RENDERED.test(path) ? asSource : ""}#L${line}`;
}

/** The page of the repository at a git URL. Known only on the public sites. */
export function guessWeb(gitUrl: string): { webUrl: string; kind: HostKind } | undefined {
  const { host, path } = parseGitUrl(gitUrl);
  const kind = publicKindOf(host.replace(/^(alt)?ssh\./, ""));
  return kind && { kind, webUrl: `${DEFAULT_URLS[kind]}/${encodePath(path.replace(/^\/+|(\.git)?\/*$/g, ""))}` };
}
