import { resolve } from "node:path";
import { DowseError } from "../base/errors.ts";
import type { Environment } from "../base/platform.ts";

/** Where an OpenSearch cluster is, and how to sign in to it. */
export interface ClusterSettings {
  /** Of one node, or of several joined by commas. */
  readonly url: string;
  /** What the names of its indexes start with, so that installations can share a cluster. Default: `dowse`. */
  readonly prefix?: string;
  /** They may be part of the URL instead. */
  readonly user?: string;
  readonly password?: string;
  /** Signs each request for Amazon OpenSearch Service in this region, with the credentials that AWS's SDK finds. */
  readonly awsRegion?: string;
  /** Paths of PEM files: the authorities to trust, and a client certificate with its key. */
  readonly ca?: string;
  readonly certificate?: string;
  readonly key?: string;
  /** Of the two large indexes, when they are created. Default: one per data node. */
  readonly shards?: number;
  /** The most files that one query holds. Default: 250,000. */
  readonly budget?: number;
}

function countOf(env: Environment, name: string): number | undefined {
  if (!env[name]) return undefined;
  if (/^[1-9]\d*$/.test(env[name])) return Number(env[name]);
  throw new DowseError("bad-argument", `${name} must be a whole number from 1, not ${env[name]}`);
}

/** Undefined if the named repositories are kept in the embedded index. */
export function clusterSettingsOf(env: Environment): ClusterSettings | undefined {
  if (!env.DOWSE_OPENSEARCH_URL) return undefined;
  const value = (name: string): string | undefined => env[`DOWSE_OPENSEARCH_${name}`] || undefined;
  const path = (name: string): string | undefined => value(name) && resolve(value(name) as string);
  return {
    url: env.DOWSE_OPENSEARCH_URL,
    prefix: value("PREFIX"),
    user: value("USER"),
    password: value("PASSWORD"),
    awsRegion: value("AWS_REGION"),
    ca: path("CA"),
    certificate: path("CERTIFICATE"),
    key: path("KEY"),
    shards: countOf(env, "DOWSE_OPENSEARCH_SHARDS"),
    budget: countOf(env, "DOWSE_OPENSEARCH_BUDGET"),
  };
}
