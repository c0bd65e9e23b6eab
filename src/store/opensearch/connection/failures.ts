// Which failures pass, and what the others are called.
import { errors } from "@opensearch-project/opensearch";
import { DowseError } from "../../../base/errors.ts";

/** How OpenSearch describes a failure: of a request, of a shard, or of one item. */
export interface Fault {
  readonly type?: string;
  readonly reason?: string;
  readonly root_cause?: readonly Fault[];
  readonly caused_by?: Fault;
}

export interface Shards {
  readonly total: number;
  readonly successful: number;
  readonly failed: number;
  readonly failures?: readonly { readonly reason: Fault }[];
}

/** A reply with status 200 that lacks a part: a shard failed or ran out of time, or an item was refused. */
export class Incomplete extends Error {
  readonly status: number;

  /** A shard's failure has no status of its own, and mostly passes when a replica takes over. */
  constructor(fault: Fault | undefined, status = 503) {
    super(fault ? describe(fault) : "not all shards answered");
    this.status = status;
  }
}

const CERTIFICATE = /certificate|self.signed|altnames/i;
const HANDSHAKE = /EPROTO|SSL routines|wrong version number/;
/** OpenSSL wraps its words in a thread's number and a place in its source. */
const OPENSSL = /\w+:error:\w+:(SSL routines:[^:]*:[^:]+).*/s;

function describe(fault: Fault): string {
  const { type, reason } = fault.root_cause?.[0] ?? fault.caused_by ?? fault;
  return [type, reason].filter(Boolean).join(": ");
}

function statusOf(error: unknown): number | undefined {
  if (error instanceof Incomplete) return error.status;
  return error instanceof errors.ResponseError ? error.statusCode : undefined;
}

export function isPassing(error: unknown): boolean {
  if (error instanceof errors.ConnectionError)
    return !CERTIFICATE.test(error.message) && !HANDSHAKE.test(error.message);
  const status = statusOf(error) ?? 0;
  return error instanceof errors.TimeoutError || status === 429 || status >= 500;
}

function remedyOf(status: number | undefined, reason: string): string {
  if (status === 401) return "check DOWSE_OPENSEARCH_USER and DOWSE_OPENSEARCH_PASSWORD";
  if (reason.includes("cluster_block")) return "free some disk space on its nodes, or lift the block";
  if (status === 403)
    return "give this user the role that docs/cluster.md describes; on AWS, also check DOWSE_OPENSEARCH_AWS_REGION and the domain's access policy";
  if (status === 429) return "it is overloaded, so try later or add nodes";
  if (status !== undefined) return "check the cluster's health and its log";
  if (HANDSHAKE.test(reason)) return "check whether it speaks http or https, and wants a client certificate";
  if (reason.includes("altnames")) return "use a name from its certificate in DOWSE_OPENSEARCH_URL";
  if (reason.includes("has expired")) return "renew its certificate";
  if (CERTIFICATE.test(reason)) return "name its authority's PEM file in DOWSE_OPENSEARCH_CA";
  return "check DOWSE_OPENSEARCH_URL, and that it is running";
}

/** A failure of the client as a `DowseError`. Any other is given back. */
export function explained(error: unknown, address: string): unknown {
  if (!(error instanceof Incomplete || error instanceof errors.OpenSearchClientError)) return error;
  const status = statusOf(error);
  const body = error instanceof errors.ResponseError ? error.body : undefined;
  // Amazon's gateway has a message of its own. After its first line comes the signed text, with the session token.
  const fault: Fault | string | undefined = body?.error ?? (body?.message ?? body?.Message)?.split("\n")[0];
  const reason = typeof fault === "object" ? describe(fault) : (fault ?? error.message.replace(OPENSSL, "$1"));
  const what = status === undefined ? "cannot be reached" : `answered ${status}`;
  // The client's error is no cause: it holds the request, with its headers.
  return new DowseError("storage", `OpenSearch at ${address} ${what} (${reason}); ${remedyOf(status, reason)}`);
}
