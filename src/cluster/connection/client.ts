// Makes the official client from the settings.
import { readFileSync } from "node:fs";
import { createSecureContext, type SecureContextOptions } from "node:tls";
import { Client, Connection } from "@opensearch-project/opensearch";
import type { ClusterSettings } from "../../model/cluster.ts";
import { DowseError, reasonOf } from "../../model/errors.ts";

const REQUEST_MS = 60_000;

const bad = (message: string): DowseError => new DowseError("bad-argument", message);

/** The client writes to stdout when a socket breaks during a reply, which would corrupt a command's output. */
class QuietConnection extends Connection {
  override request(...[params, callback]: Parameters<Connection["request"]>): ReturnType<Connection["request"]> {
    const request = super.request(params, (error, response) => {
      if (response) request.removeAllListeners("error").on("error", () => {});
      callback(error, response);
    });
    return request;
  }
}

/** The text may hold a password, so no message repeats it. */
function nodesOf(text: string): URL[] {
  return text.split(/,\s*(?=https?:)/i).map((one) => {
    const url = URL.canParse(one) ? new URL(one) : undefined;
    if (url?.protocol === "http:" || url?.protocol === "https:") return url;
    throw bad("DOWSE_OPENSEARCH_URL is not a URL such as https://search.example:9200, or several joined by commas");
  });
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw bad("DOWSE_OPENSEARCH_URL has a lone % before its host; write it as %25, or use DOWSE_OPENSEARCH_PASSWORD");
  }
}

function authOf(settings: ClusterSettings, nodes: readonly URL[]): { username: string; password: string } | undefined {
  const typed = nodes.find(({ username }) => username);
  const username = settings.user ?? (typed && decoded(typed.username));
  const password = settings.password ?? (typed?.password ? decoded(typed.password) : undefined);
  if (username === undefined && password === undefined) return undefined;
  if (!username || !password) throw bad("give both DOWSE_OPENSEARCH_USER and DOWSE_OPENSEARCH_PASSWORD, or neither");
  const isLocal = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
  const exposed = nodes.find((node) => node.protocol === "http:" && !isLocal(node));
  if (exposed) throw bad(`the password for ${exposed.origin} would be sent unencrypted; use https`);
  return { username, password };
}

function pemOf(variable: string, path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (error) {
    throw bad(`cannot read ${path}: ${reasonOf(error)}; correct DOWSE_OPENSEARCH_${variable}`);
  }
}

function tlsOf({ ca, certificate, key }: ClusterSettings): SecureContextOptions {
  const both = "DOWSE_OPENSEARCH_CERTIFICATE and DOWSE_OPENSEARCH_KEY";
  if (!certificate !== !key) throw bad(`give both ${both}, or neither`);
  const options = { ca: pemOf("CA", ca), cert: pemOf("CERTIFICATE", certificate), key: pemOf("KEY", key) };
  try {
    // Otherwise the first request would fail with OpenSSL's words alone.
    if (key) createSecureContext(options);
    return options;
  } catch (error) {
    throw bad(`cannot use ${both} (${reasonOf(error)}); give PEM files that belong together, with no passphrase`);
  }
}

/** `address` is fit for messages. */
export function clientOf(settings: ClusterSettings): { client: Client; address: string } {
  const urls = nodesOf(settings.url.trim());
  const nodes = urls.map(({ origin, pathname }) => origin + pathname.replace(/\/$/, ""));
  const client = new Client({
    nodes,
    auth: authOf(settings, urls),
    ssl: tlsOf(settings),
    Connection: QuietConnection,
    requestTimeout: REQUEST_MS,
    // Its own retries neither wait nor cover 429.
    maxRetries: 0,
    resurrectStrategy: "optimistic",
    // No reply has keys that come from users, and the check is a pass over every reply.
    disablePrototypePoisoningProtection: true,
  });
  return { client, address: nodes.join(", ") };
}
