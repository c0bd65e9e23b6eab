// Makes the official client from the settings.

import { readFileSync } from "node:fs";
import { createSecureContext, type SecureContextOptions } from "node:tls";
import type { defaultProvider } from "@aws-sdk/credential-provider-node";
import { Client, type ClientOptions, Connection, errors } from "@opensearch-project/opensearch";
import { AwsSigv4Signer } from "@opensearch-project/opensearch/aws-v3";
import { badArgument, DowseError, reasonOf } from "../../../base/errors.ts";
import type { ClusterSettings } from "../../../model/cluster.ts";
import { SocketError } from "./failures.ts";

const REQUEST_MS = 60_000;

/**
 * Mends two habits of the client. It drops the code of a socket's error. And it writes to stdout when a socket breaks during
 * a reply, which would corrupt a command's output.
 */
const mended = (Base: typeof Connection): typeof Connection =>
  class extends Base {
    override request(...[params, callback]: Parameters<Connection["request"]>): ReturnType<Connection["request"]> {
      let failure: SocketError | undefined;
      const request = super.request(params, (error, response) => {
        if (response) request.removeAllListeners("error").on("error", () => {});
        callback(error instanceof errors.ConnectionError ? (failure ?? error) : error, response);
      });
      // For a path that it refuses, the client gives a stub.
      request.prependOnceListener?.("error", (error) => {
        failure = new SocketError(error, request.socket);
      });
      return request;
    }
  };

/** The text may hold a password, so no message repeats it. */
function nodesOf(text: string): URL[] {
  return text.split(/,\s*(?=https?:)/i).map((one) => {
    const url = URL.canParse(one) ? new URL(one) : undefined;
    if (url?.protocol === "http:" || url?.protocol === "https:") return url;
    throw badArgument(
      "DOWSE_OPENSEARCH_URL is not a URL such as https://search.example:9200, or several joined by commas",
    );
  });
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw badArgument(
      "DOWSE_OPENSEARCH_URL has a lone % before its host; write it as %25, or use DOWSE_OPENSEARCH_PASSWORD",
    );
  }
}

function refuseExposing(secret: string, nodes: readonly URL[]): void {
  const isLocal = ({ hostname }: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
  const exposed = nodes.find((node) => node.protocol === "http:" && !isLocal(node));
  if (exposed) throw badArgument(`${secret} for ${exposed.origin} would be sent unencrypted; use https`);
}

function authOf(settings: ClusterSettings, nodes: readonly URL[]): { username: string; password: string } | undefined {
  const typed = nodes.find(({ username }) => username);
  const username = settings.user ?? (typed && decoded(typed.username));
  const password = settings.password ?? (typed?.password ? decoded(typed.password) : undefined);
  if (username === undefined && password === undefined) return undefined;
  if (!username || !password)
    throw badArgument("give both DOWSE_OPENSEARCH_USER and DOWSE_OPENSEARCH_PASSWORD, or neither");
  if (settings.awsRegion) throw badArgument("give DOWSE_OPENSEARCH_AWS_REGION or a user and a password, not both");
  refuseExposing("the password", nodes);
  return { username, password };
}

/** Amazon's Signature Version 4. The SDK is loaded for the first request, and renews credentials that expire. */
function signerOf(
  { awsRegion: region }: ClusterSettings,
  nodes: readonly URL[],
): Pick<ClientOptions, "Connection" | "Transport"> {
  if (region === undefined) return {};
  if (!/^[a-z]+(-[a-z]+)+-\d+$/.test(region))
    throw badArgument(`DOWSE_OPENSEARCH_AWS_REGION takes a region such as eu-west-1, not ${region}`);
  refuseExposing("AWS's session token", nodes);
  let provider: Promise<ReturnType<typeof defaultProvider>> | undefined;
  async function getCredentials() {
    provider ??= import("@aws-sdk/credential-provider-node").then((sdk) => sdk.defaultProvider());
    return (await provider)().catch((error: unknown) => {
      const remedy = "give this machine a role, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
      throw new DowseError("storage", `cannot sign requests to OpenSearch (${reasonOf(error)}); ${remedy}`);
    });
  }
  const { Connection, Transport } = AwsSigv4Signer({ region, service: "es", getCredentials });
  return { Connection, Transport };
}

function pemOf(variable: string, path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (error) {
    throw badArgument(`cannot read ${path}: ${reasonOf(error)}; correct DOWSE_OPENSEARCH_${variable}`);
  }
}

function tlsOf({ ca, certificate, key }: ClusterSettings): SecureContextOptions {
  const both = "DOWSE_OPENSEARCH_CERTIFICATE and DOWSE_OPENSEARCH_KEY";
  if (!certificate !== !key) throw badArgument(`give both ${both}, or neither`);
  const options = { ca: pemOf("CA", ca), cert: pemOf("CERTIFICATE", certificate), key: pemOf("KEY", key) };
  try {
    // Otherwise the first request would fail with OpenSSL's words alone.
    if (key) createSecureContext(options);
    return options;
  } catch (error) {
    throw badArgument(
      `cannot use ${both} (${reasonOf(error)}); give PEM files that belong together, with no passphrase`,
    );
  }
}

/** `address` is fit for messages. */
export function clientOf(settings: ClusterSettings): { client: Client; address: string } {
  const urls = nodesOf(settings.url.trim());
  const nodes = urls.map(({ origin, pathname }) => origin + pathname.replace(/\/$/, ""));
  const signer = signerOf(settings, urls);
  const client = new Client({
    ...signer,
    nodes,
    auth: authOf(settings, urls),
    ssl: tlsOf(settings),
    Connection: mended(signer.Connection ?? Connection),
    requestTimeout: REQUEST_MS,
    // Its own retries neither wait nor cover 429.
    maxRetries: 0,
    resurrectStrategy: "optimistic",
    // No reply has keys that come from users, and the check is a pass over every reply.
    disablePrototypePoisoningProtection: true,
  });
  return { client, address: nodes.join(", ") };
}
