import { organizationOf } from "../../../corpus/rows.ts";
import type { Corpus } from "../../../model/corpus.ts";
import type { Facets, FacetValue } from "../../../model/page.ts";
import type { Column, PathTable } from "../paths/path-table.ts";

const FACET_VALUES = 20;

/** The values with the most files, kept in order as they come. */
class TopValues {
  readonly values: FacetValue[] = [];

  offer(value: string | null, files: number): void {
    if (!value) return;
    const { values } = this;
    let at = values.length;
    while (at > 0 && (values[at - 1].files < files || (values[at - 1].files === files && values[at - 1].value > value)))
      at--;
    if (at === FACET_VALUES) return;
    values.splice(at, 0, { value, files });
    if (values.length > FACET_VALUES) values.pop();
  }
}

function ofColumn(column: Column<string> | Column<string | null>, hits: Uint32Array): FacetValue[] {
  const counts = new Uint32Array(column.values.length + hits.length);
  const seen: number[] = [];
  for (let i = 0; i < hits.length; i++) {
    const id = column.idOf(hits[i]);
    if (counts[id]++ === 0) seen.push(id);
  }
  const top = new TopValues();
  for (const id of seen) top.offer(column.values[id], counts[id]);
  return top.values;
}

/** Adds up the counts of equal values. */
export function summed(counts: Iterable<readonly [string, number]>): Map<string, number> {
  const sums = new Map<string, number>();
  for (const [value, files] of counts) sums.set(value, (sums.get(value) ?? 0) + files);
  return sums;
}

function ofCounts(counts: Iterable<readonly [string, number]>): FacetValue[] {
  const top = new TopValues();
  for (const [value, files] of summed(counts)) top.offer(value, files);
  return top.values;
}

/** A repository's rows lie together, so hits are counted in runs. */
function repositoryRuns({ repositoryOf }: Corpus, hits: Uint32Array): [string, number][] {
  const runs: [string, number][] = [];
  for (let i = 0; i < hits.length; i++) {
    const repository = repositoryOf(hits[i]).name;
    const last = runs.at(-1);
    if (last?.[0] === repository) last[1]++;
    else runs.push([repository, 1]);
  }
  return runs;
}

export function facetsOf(corpus: Corpus, paths: PathTable, hits: Uint32Array): Facets {
  const runs = repositoryRuns(corpus, hits);
  return {
    repo: ofCounts(runs),
    org: ofCounts(runs.map(([repository, files]) => [organizationOf(repository), files])),
    language: ofColumn(paths.language, hits),
    filename: ofColumn(paths.filename, hits),
    directory: ofColumn(paths.directory, hits),
  };
}
