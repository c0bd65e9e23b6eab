// Copies a repository from an index on this machine to the cluster. Nothing of it shows until its head is published.

import type { CallOptions } from "../../../model/corpus.ts";
import { languageOf } from "../../../model/languages.ts";
import { NOT_WALKED } from "../../../model/listing.ts";
import { EXTRACTOR_VERSION } from "../../../syntax/dialects.ts";
import { pathToBytes } from "../../../text/paths.ts";
import { WORD_RANGES } from "../../../text/unicode.generated.ts";
import { segmentsInMemory } from "../../build/segment-series.ts";
import { joinRows } from "../../named/joined-rows.ts";
import type { RepositoryRows } from "../../named/repository-rows.ts";
import { totalsOf } from "../../named/totals.ts";
import { ROWS_REVISION } from "../../row-table.ts";
import { hashOf } from "../../segment/hashes.ts";
import type { Segment } from "../../segment/segment.ts";
import type { SegmentSnapshot } from "../../snapshot/segment-snapshot.ts";
import type { Head } from "../catalog/record.ts";
import type { Cluster } from "../connection/cluster.ts";
import type { Shelving } from "../format/blobs.ts";
import type { PackKind } from "../format/word-blocks.ts";
import { Bulk } from "./bulk.ts";
import { type Owner, PackWriter } from "./pack-writer.ts";

/** Changes with the extractor of definitions, the Unicode version that says what a word is, and what rows keep of files. */
const RECIPE = `${EXTRACTOR_VERSION}-${WORD_RANGES.length}-${ROWS_REVISION}`;

/** Whether a repository must be indexed though its files have not changed. */
export const isOutdated = (head: Head | undefined): boolean => head?.recipe !== RECIPE;

/** A repository as an indexer has it. The snapshots must be held until the upload ends. */
export interface Indexed {
  readonly rows: RepositoryRows;
  readonly text: SegmentSnapshot;
  readonly outlines: SegmentSnapshot;
}

function locationsOf({ placement, segments, table }: SegmentSnapshot, packs: Head["packs"]): Shelving {
  const positions = placement.segments.map((segment) => segments.indexOf(segment));
  return {
    packs: segments.map(({ name }) => packs[name]),
    partBounds: table.partBounds,
    segmentOf: placement.segmentOf.map((segment) => positions[segment]),
    contentOf: placement.contentOf,
  };
}

function withoutHashes({ table, ...rows }: RepositoryRows): RepositoryRows {
  const listing = { ...table.listing, ...NOT_WALKED };
  return { ...rows, table: { ...table, listing, hashes: new Uint32Array(0) }, blobs: new Uint8Array(0) };
}

/** What a head says of a repository, for use while its rows are not loaded. */
function summaryOf({ rows, text }: Indexed): Pick<Head, "refs" | "totals" | "languages" | "omissions"> {
  const about = {
    id: "",
    name: "",
    lead: "/",
    isFork: false,
    isArchived: false,
    url: undefined,
    linkTo: () => undefined,
  };
  const { named, scope, table } = joinRows([{ about, rows }], []);
  return {
    refs: rows.refs,
    totals: totalsOf(named.everyRef, text.rows, scope, named),
    languages: [...new Set(rows.table.listing.paths.map(languageOf))].filter((language) => language !== null),
    omissions: table.listing.omissions,
  };
}

/** Writes the packs that are not among the `kept`, and gives the new head. */
export async function upload(
  cluster: Cluster,
  owner: Owner,
  indexed: Indexed,
  kept: Head["packs"],
  { signal, onProgress }: CallOptions & { readonly signal: AbortSignal },
): Promise<Omit<Head, "fingerprint">> {
  const { rows, text, outlines } = indexed;
  const bulk = new Bulk(cluster, signal);
  const packs: Record<string, string> = {};
  const totalBytes = [...text.segments, ...outlines.segments].reduce(
    (sum, { name, facts }) => sum + (kept[name] ? 0 : facts.textBytes),
    0,
  );
  let bytes = 0;
  const onBytes = (more: number): void => {
    bytes += more;
    onProgress?.({ phase: "storing", files: 0, totalFiles: 0, bytes, totalBytes });
  };
  const write = async (name: string, segment: Segment, kind: PackKind): Promise<void> => {
    packs[name] = kept[name] ?? (await new PackWriter(bulk, owner).segment(segment, kind, onBytes));
  };
  for (const segment of text.segments) await write(segment.name, segment, "text");
  for (const segment of outlines.segments) await write(segment.name, segment, "outlines");
  const paths = pathToBytes(`${rows.table.listing.paths.join("\n")}\n`);
  const hash = hashOf(paths);
  // One content is one segment, and in memory it needs no release.
  const [ofPaths] = await segmentsInMemory((contents) => contents.add(hash, paths));
  await write(hash.toString("hex"), ofPaths, "paths");
  const published = {
    rows: withoutHashes(rows),
    text: locationsOf(text, packs),
    outlines: locationsOf(outlines, packs),
  };
  const address = new PackWriter(bulk, owner).rows(published);
  await bulk.finish();
  // Blobs are fetched by id, which needs no refresh.
  await cluster.refresh("words", { signal });
  return { rows: address, packs, recipe: RECIPE, ...summaryOf(indexed) };
}
