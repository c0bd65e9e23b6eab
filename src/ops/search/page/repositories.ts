import { remotenessOf } from "../../../corpus/rows.ts";
import type { Corpus } from "../../../model/corpus.ts";
import type { Hit } from "../../../model/page.ts";
import type { Repository } from "../../../model/repositories.ts";
import { type SortOptions, sortKeyOf } from "../../page.ts";
import { kindOf } from "../matching/needle.ts";
import type { Tier } from "../ranking/tier.ts";

/** What one repository's matching files add up to. */
interface Tally {
  readonly repository: Repository;
  readonly remoteness: number;
  files: number;
  level: number;
  key: number;
}

/** A hit for each repository that has a matching file: by their number, by the newest of them, or by their total size. */
export function repositoryHits(corpus: Corpus, { rows, levels }: Tier, options: SortOptions): Hit[] {
  const keyOf = sortKeyOf(corpus, options) ?? (() => 1);
  const tallies: Tally[] = [];
  for (const row of rows) {
    const repository = corpus.repositoryOf(row);
    if (tallies.at(-1)?.repository !== repository)
      tallies.push({ repository, remoteness: remotenessOf(repository), files: 0, level: 0, key: 0 });
    const tally = tallies[tallies.length - 1];
    tally.files++;
    tally.level = Math.max(tally.level, levels[row]);
    tally.key = options.sort === "date" ? Math.max(tally.key, keyOf(row)) : tally.key + keyOf(row);
  }
  return tallies
    .sort((a, b) => b.key - a.key || a.remoteness - b.remoteness)
    .map(({ repository: { name, url }, files, level }) => ({
      repo: name,
      path: "",
      language: null,
      ...(url && { url }),
      match: kindOf(level),
      snippets: [],
      files,
    }));
}
