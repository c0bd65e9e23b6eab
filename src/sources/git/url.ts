import { DowseError } from "../../base/errors.ts";

/** For HTTP. A token is the password, or the user name if there is no password. */
export interface Credentials {
  readonly username: string;
  readonly password: string;
}

export interface GitUrl {
  /** As given, but without credentials: fit to store and show. */
  readonly url: string;
  /** `ssh` also for `host:path`, and `file` for a path. */
  readonly protocol: string;
  /** Without the port. */
  readonly host: string;
  readonly path: string;
  readonly credentials?: Credentials;
}

export const PROTOCOLS = ["https", "http", "ssh", "git", "file"];
/** A lone user name of this length is taken for a token. */
const SHORTEST_TOKEN = 20;
const LONGEST_URL = 8192;
/** A word up to its last at sign. Only that is looked into, so that a long text takes linear time. */
const UP_TO_AT = /(?<!\S)\S*@/g;

/** Hides whatever may be credentials in the URLs of a text. */
export const redact = (text: string): string =>
  text
    .replace(UP_TO_AT, (head) => head.replace(/(?<=:\/\/).*/, ""))
    .replace(UP_TO_AT, (head) => head.replace(/(?<![^:/])[^:/]+:(?!\/\/).*/, ""));

// A URL that cannot be parsed is not repeated, since there is no telling where its secret lies.
const refuse = (why: string): DowseError => new DowseError("bad-argument", `the URL ${why}`);

export function parseGitUrl(text: string): GitUrl {
  if (text.length > LONGEST_URL) throw refuse(`has more than ${LONGEST_URL} characters; type it again`);
  if (text.startsWith("-")) throw refuse("starts with a dash; write a path as ./-name");
  if (text === "" || /\p{Cc}/u.test(text)) throw refuse("is empty or holds a control character; type it again");
  if (/^[\w+.-]*::/.test(text)) throw refuse("names a remote helper, which could run a program; use https or ssh");
  if (/^[\w+.-]+:\/\//.test(text)) return parseWithScheme(text);
  if (/^[^/:@]+:[^/]*@[^/]*[:/]/.test(text)) throw refuse("holds a password but no scheme; start it with https://");
  // As for git, a colon before any slash makes it an address. A single letter is a drive.
  const [, host, path] = /^(?:[^/@:]+@)?(\[[^\]]+\]|[^/\\:]{2,}):(.*)$/.exec(text) ?? [];
  if (host?.startsWith("-")) throw refuse("has a host that starts with a dash; correct it");
  return host ? { url: text, protocol: "ssh", host, path } : { url: text, protocol: "file", host: "", path: text };
}

function parseWithScheme(text: string): GitUrl {
  const malformed = refuse("is malformed; check its host and port, and percent-encode any / ? # or % in a password");
  // In user:12/34@host, the start of the password would pass for a port.
  if (!URL.canParse(text) || /:\/\/[^/@]*:[^/@]*\/.*@/.test(text)) throw malformed;
  const url = new URL(text);
  const protocol = url.protocol.slice(0, -1);
  if (!PROTOCOLS.includes(protocol)) throw refuse(`has the scheme ${protocol}; use one of ${PROTOCOLS.join(", ")}`);
  if (url.search || url.hash) throw refuse("has a ? or # part; leave that out, or percent-encode it");
  if (url.hostname.startsWith("-")) throw refuse("has a host that starts with a dash; correct it");
  const [username, password, path] = [url.username, url.password, url.pathname].map((part) => {
    try {
      return decodeURIComponent(part);
    } catch {
      throw malformed;
    }
  });
  if (/\p{Cc}/u.test(username + password)) throw malformed;
  const parts = { protocol, host: url.hostname, path };
  if (!protocol.startsWith("http")) {
    if (password) throw refuse(`holds a password, which ${protocol} cannot use; leave it out`);
    return { url: text, ...parts };
  }
  const isSecret = password !== "" || username.length >= SHORTEST_TOKEN;
  return { url: url.origin + url.pathname, ...parts, ...(isSecret && { credentials: { username, password } }) };
}
