// The official client: how it is made from the settings, which of its failures are worth a retry, and how the others are reported.
import { readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { createSecureContext, type SecureContextOptions, TLSSocket } from "node:tls";
import type { defaultProvider } from "@aws-sdk/credential-provider-node";
import { Client, type ClientOptions, Connection, errors } from "@opensearch-project/opensearch";
import { AwsSigv4Signer } from "@opensearch-project/opensearch/aws-v3";
import { badArgument, DowseError, reasonOf } from "../../../base/errors.ts";
import type { ClusterSettings } from "../../../model/cluster.ts";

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

/** How OpenSearch describes a failure: of a request, of a shard, or of one item. */
export interface ErrorCause {
  readonly type?: string;
  readonly reason?: string;
  readonly root_cause?: readonly ErrorCause[];
  readonly caused_by?: ErrorCause;
}

export interface Shards {
  readonly total: number;
  readonly successful: number;
  readonly failed: number;
  readonly failures?: readonly { readonly reason: ErrorCause }[];
}

/** A reply with status 200 that lacks a part: a shard failed or ran out of time, or an item was refused. */
export class IncompleteReply extends Error {
  readonly status: number;
  readonly fault: ErrorCause | undefined;

  /** A shard's failure has no status of its own, and mostly ends when a replica takes over. */
  constructor(fault: ErrorCause | undefined, status = 503) {
    super(fault ? describe(fault) : "not all shards answered");
    this.status = status;
    this.fault = fault;
  }
}

/** A failure of the socket, with what Node says of it. The client's own error keeps only the message. */
class SocketError extends errors.ConnectionError {
  readonly code: string | undefined;
  /** Whether the server's certificate failed verification, for any reason. */
  readonly isUntrusted: boolean;

  constructor({ message, code }: NodeJS.ErrnoException, socket: Socket | null) {
    super(message, undefined as never);
    this.code = code;
    this.isUntrusted = socket instanceof TLSSocket && Boolean(socket.authorizationError);
  }

  get isOfHandshake(): boolean {
    return this.code === "EPROTO" || (this.code?.startsWith("ERR_SSL_") ?? false);
  }
}

/** OpenSSL wraps its words in a thread's number and a place in its source. */
const OPENSSL = /\w+:error:\w+:(SSL routines:[^:]*:[^:]+).*/s;

const rootOf = (fault: ErrorCause): ErrorCause => fault.root_cause?.[0] ?? fault.caused_by ?? fault;

function describe(fault: ErrorCause): string {
  const { type, reason } = rootOf(fault);
  return [type, reason].filter(Boolean).join(": ");
}

function statusOf(error: unknown): number | undefined {
  if (error instanceof IncompleteReply) return error.status;
  return error instanceof errors.ResponseError ? error.statusCode : undefined;
}

export function isTransient(error: unknown): boolean {
  if (error instanceof SocketError) return !error.isUntrusted && !error.isOfHandshake;
  if (error instanceof errors.ConnectionError) return true;
  const status = statusOf(error) ?? 0;
  return error instanceof errors.TimeoutError || status === 429 || status >= 500;
}

function remedyOf(error: Error, fault: ErrorCause | string | undefined): string {
  const status = statusOf(error);
  if (status === 401) return "check DOWSE_OPENSEARCH_USER and DOWSE_OPENSEARCH_PASSWORD";
  if (typeof fault === "object" && rootOf(fault).type === "cluster_block_exception")
    return "free some disk space on its nodes, or lift the block";
  if (status === 403)
    return "give this user the role that docs/cluster.md describes; on AWS, also check DOWSE_OPENSEARCH_AWS_REGION and the domain's access policy";
  if (status === 429) return "it is overloaded, so try later or add nodes";
  if (status !== undefined) return "check the cluster's health and its log";
  if (error instanceof SocketError) {
    if (error.isOfHandshake) return "check whether it speaks http or https, and wants a client certificate";
    if (error.code === "ERR_TLS_CERT_ALTNAME_INVALID") return "use a name from its certificate in DOWSE_OPENSEARCH_URL";
    if (error.code === "CERT_HAS_EXPIRED") return "renew its certificate";
    if (error.isUntrusted) return "name its authority's PEM file in DOWSE_OPENSEARCH_CA";
  }
  return "check DOWSE_OPENSEARCH_URL, and that it is running";
}

/** A failure of the client as a `DowseError`. Any other is given back. */
export function explained(error: unknown, address: string): unknown {
  if (!(error instanceof IncompleteReply || error instanceof errors.OpenSearchClientError)) return error;
  const status = statusOf(error);
  const body = error instanceof errors.ResponseError ? error.body : undefined;
  // Amazon's gateway has a message of its own. After its first line comes the signed text, with the session token.
  const fault: ErrorCause | string | undefined =
    error instanceof IncompleteReply ? error.fault : (body?.error ?? (body?.message ?? body?.Message)?.split("\n")[0]);
  const reason = typeof fault === "object" ? describe(fault) : (fault ?? error.message.replace(OPENSSL, "$1"));
  const what = status === undefined ? "cannot be reached" : `answered ${status}`;
  // The client's error is no cause: it holds the request, with its headers.
  return new DowseError("storage", `OpenSearch at ${address} ${what} (${reason}); ${remedyOf(error, fault)}`);
}
