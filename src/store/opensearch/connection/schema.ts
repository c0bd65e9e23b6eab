// What dowse keeps in a cluster. Each index is `PREFIX-NAME-vVERSION`, and is reached only through its alias
// `PREFIX-NAME`, so that a later version can be filled beside it and take its place at once. Its `_meta` has the version.
//
//   state          the repository list, the access rules and the tokens, a document each (../documents.ts)
//   repositories   a document per repository: what it is, who is syncing it, and its published head (../catalog)
//   words          the vocabulary, in blocks of words with their lines (../format/word-blocks.ts)
//   blobs          pages of text, and the rows of heads, fetched by id (../format)
//
// The first two are the user's data. The others can be made again from the repositories.

/** Of the mappings and of all that `format` writes. */
export const SCHEMA_VERSION = 1;

export type IndexName = "state" | "repositories" | "words" | "blobs";

const keyword = { type: "keyword" } as const;

/** By these a repository's leftovers are found and deleted. */
const owner = { repository: keyword, pack: { ...keyword, doc_values: false }, epoch: { type: "long" } } as const;

const analysis = {
  tokenizer: { trigrams: { type: "ngram", min_gram: 3, max_gram: 3 } },
  analyzer: { trigrams: { type: "custom", tokenizer: "trigrams" } },
} as const;

export function definitionsOf(
  shards: number,
  replicas: number,
): Record<IndexName, { settings: object; mappings: object }> {
  // Replicas come as soon as there are nodes for them. One that copied segments instead would lag behind a refresh.
  const replicated = { auto_expand_replicas: `0-${replicas}`, "replication.type": "DOCUMENT" };
  const small = { ...replicated, number_of_shards: 1 };
  // Indexers refresh when they publish.
  const large = { ...replicated, number_of_shards: shards, refresh_interval: "60s" };
  const derived = { dynamic: "strict", _source: { enabled: false } };
  return {
    state: { settings: small, mappings: { dynamic: false, properties: { stamp: { ...keyword, store: true } } } },
    repositories: {
      settings: small,
      mappings: {
        dynamic: false,
        properties: { tag: keyword, bucket: { type: "integer" }, revision: { type: "long" }, pulse: { type: "long" } },
      },
    },
    words: {
      settings: { ...large, analysis, max_regex_length: 20_000 },
      mappings: {
        ...derived,
        properties: {
          ...owner,
          pack: keyword,
          kind: { ...keyword, doc_values: false },
          block: { type: "integer", index: false },
          keys: { ...keyword, doc_values: false },
          trigrams: { type: "text", analyzer: "trigrams", norms: false },
          shortest: { type: "short" },
          data: { type: "binary", doc_values: true },
        },
      },
    },
    blobs: {
      settings: large,
      mappings: { ...derived, properties: { ...owner, data: { type: "binary", store: true } } },
    },
  };
}
