import { type CatalogDocument, type ClusterCatalog, type DocumentUpdate, packsOf } from "../catalog/catalog.ts";
import { type ErrorCause, IncompleteReply } from "../connection/client.ts";
import { allOf, among, not } from "../connection/cluster.ts";

/** A pack outlives its head by so long, for the queries that began before. */
export const GRACE_MS = 20 * 60_000;

const isDue = ({ at }: { readonly at: number }): boolean => at + GRACE_MS < Date.now();

function requireAllDeleted({ timed_out, failures }: { timed_out: boolean; failures: { cause?: ErrorCause }[] }): void {
  if (timed_out || failures.length > 0) throw new IncompleteReply(failures[0]?.cause);
}

/**
 * Deletes those of a repository's documents that no head names, if it has any that are due. That is safe for any process, and
 * however late the request arrives: a later head can name only packs of this head, or of a later epoch than these.
 */
export async function sweep<Info extends { readonly id: string }>(
  catalog: ClusterCatalog<Info>,
  tag: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  const { cluster } = catalog;
  const options = { signal, retryAs: "writing" } as const;
  const record = (await cluster.get<CatalogDocument<Info>>("repositories", tag, options))?.source;
  const due = record?.retired?.filter(isDue) ?? [];
  if (!record?.retired || due.length === 0) return;
  const kept = [...packsOf(record.head), ...record.retired.flatMap((one) => (due.includes(one) ? [] : one.packs))];
  const query = allOf([
    { term: { repository: tag } },
    { range: { epoch: { [record.lease ? "lt" : "lte"]: record.epoch } } },
    not(among("pack", kept)),
  ]);
  for (const name of ["words", "blobs"] as const) {
    await cluster.refresh(name, options);
    const params = { index: cluster.aliasOf(name), body: { query }, conflicts: "proceed", refresh: true } as const;
    await cluster.send((client) => client.deleteByQuery(params), options, requireAllDeleted);
  }
  const swept = new Set(due.map((one) => JSON.stringify(one)));
  const markSwept: DocumentUpdate<Info> = ({ epoch, retired }) =>
    epoch === record.epoch ? { retired: retired?.filter((one) => !swept.has(JSON.stringify(one))) } : undefined;
  await catalog.change(tag, markSwept, options, false);
}

/** No sync comes to a repository that is removed, so this finishes what its removal left. */
export async function sweepRemoved<Info extends { readonly id: string }>(
  catalog: ClusterCatalog<Info>,
  signal: AbortSignal | undefined,
): Promise<void> {
  for (const { tag, retired } of catalog.unswept) if (retired?.some(isDue)) await sweep(catalog, tag, signal);
}
