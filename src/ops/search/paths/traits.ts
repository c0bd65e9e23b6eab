import type { Rows } from "../../../model/store.ts";

/** What makes a file less likely to be the one that is wanted, as bits. */
export const Trait = { test: 1, vendored: 2, generated: 4, minified: 8, lock: 16 } as const;

const anyOf = (flags: string, ...sources: RegExp[]): RegExp =>
  new RegExp(sources.map(({ source }) => source).join("|"), flags);

const TEST = anyOf(
  "",
  /(?:^|\/)(?:[Tt]ests?|specs?|e2e|test_?data|test-data|testsuite|selftests|unittests?|fixtures|__(?:tests|mocks|snapshots|fixtures)__)\//,
  /(?:[._-][Tt]ests|\.Test|[a-z]Tests|(?:^|\/)src\/[a-z]+Test)\//,
  /(?:^|\/)(?:test[_-][^/]*|tests?\.\w+|conftest\.py)$/,
  /(?:[._-](?:tests?|unittest)|[._]spec|[a-zA-Z0-9]Tests?)\.\w+$/,
  /[a-z]Spec\.(?:scala|groovy|kt|hs|swift)$/,
);

const VENDORED = anyOf(
  "i",
  /(?:^|\/)(?:_?vendor(?:ed|s)?|(?:third|3rd)[_-]?party|node_modules|bower_components|site-packages|godeps|\.yarn)\//,
  /^(?:deps|extern|externals?|pods|carthage)\//,
);

const GENERATED = anyOf(
  "i",
  /(?:^|\/)(?:generated|__generated__|dist)\//,
  /[._-](?:generated|gen)\.\w+$|(?:^|\/)(?:zz_)?generated[._][^/]*$/,
  /\.pb(?:\.gw)?\.\w+$|_pb2(?:_grpc)?\.pyi?$|_pb\.(?:js|d\.ts|rb)$|\.(?:g|freezed)\.dart$|\.(?:g|designer)\.cs$/,
  /(?:^|\/)z(?:errors|syscall|sysnum|types)_[^/]*\.go$/,
  /\.(?:js|css)\.map$/,
);

/** A lock file counts as generated too. */
const LOCK = anyOf(
  "i",
  /\.lock(?:file|ed)?$|[.-]lock\.(?:json|ya?ml|hcl)$/,
  /(?:^|\/)(?:npm-shrinkwrap\.json|go(?:\.work)?\.sum|Package\.resolved|pylock(?:\.[\w-]+)?\.toml|cabal\.project\.freeze)$/,
);

const MINIFIED = /[.-](?:min|bundle)\.(?:[cm]?js|css)$/;

/** Nobody writes a file of this size with lines this long on average. Prose with a line per paragraph stays below. */
const MINIFIED_MIN_BYTES = 1000;
const MINIFIED_BYTES_PER_LINE = 500;

/** The traits that naming conventions give away. */
export function traitsOfPath(path: string): number {
  return (
    (TEST.test(path) ? Trait.test : 0) |
    (VENDORED.test(path) ? Trait.vendored : 0) |
    (GENERATED.test(path) ? Trait.generated : 0) |
    (LOCK.test(path) ? Trait.lock | Trait.generated : 0) |
    (MINIFIED.test(path) ? Trait.minified : 0)
  );
}

export function traitsOfContent(rows: Rows, row: number): number {
  const size = rows.size(row);
  return size >= MINIFIED_MIN_BYTES && size >= MINIFIED_BYTES_PER_LINE * rows.lineCount(row) ? Trait.minified : 0;
}
