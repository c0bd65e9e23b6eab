// Which failures are worth a retry, and how the others are reported.
import type { Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { errors } from "@opensearch-project/opensearch";
import { DowseError } from "../../../base/errors.ts";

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
export class SocketError extends errors.ConnectionError {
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
