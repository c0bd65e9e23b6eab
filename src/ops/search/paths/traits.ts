import type { Rows } from "../../../model/store.ts";

/** What makes a file less likely to be the one that is wanted, as bits. */
export const Trait = { test: 1, vendored: 2, generated: 4, minified: 8, lock: 16 } as const;

/** How the files of each kind are named, by the language or tool that has the convention. Only `test` minds case. */
const CONVENTIONS = {
  test: {
    directories: /(?:^|\/)(?:[Tt]ests?|specs?|e2e|test_?data|test-data|testsuite|selftests|unittests?|fixtures)\//,
    prefixes: /(?:^|\/)(?:test[_-][^/]*|tests?\.\w+)$/,
    suffixes: /[._-][Tt]ests\/|(?:[._-](?:tests?|unittest)|[._]spec|[a-zA-Z0-9]Tests?)\.\w+$/,
    JavaScript: /(?:^|\/)__(?:tests|mocks|snapshots|fixtures)__\//,
    ".NET and Xcode": /(?:\.Test|[a-z]Tests)\//,
    Gradle: /(?:^|\/)src\/[a-z]+Test\//,
    pytest: /(?:^|\/)conftest\.py$/,
    "Spec frameworks": /[a-z]Spec\.(?:scala|groovy|kt|hs|swift)$/,
  },
  vendored: {
    directories: /(?:^|\/)(?:_?vendor(?:ed|s)?|(?:third|3rd)[_-]?party)\//,
    "top directories": /^(?:deps|extern|externals?)\//,
    "package managers": /(?:^|\/)(?:node_modules|bower_components|site-packages|godeps|\.yarn)\/|^(?:pods|carthage)\//,
  },
  generated: {
    directories: /(?:^|\/)(?:generated|__generated__|dist)\//,
    names: /[._-](?:generated|gen)\.\w+$|(?:^|\/)generated[._][^/]*$/,
    Protobuf: /\.pb(?:\.gw)?\.\w+$|_pb2(?:_grpc)?\.pyi?$|_pb\.(?:js|d\.ts|rb)$/,
    Dart: /\.(?:g|freezed)\.dart$/,
    "C#": /\.(?:g|designer)\.cs$/,
    Kubernetes: /(?:^|\/)zz_generated[._][^/]*$/,
    "Go's system calls": /(?:^|\/)z(?:errors|syscall|sysnum|types)_[^/]*\.go$/,
    "source maps": /\.(?:js|css)\.map$/,
  },
  lock: {
    suffixes: /\.lock(?:file|ed)?$|[.-]lock\.(?:json|ya?ml|hcl)$/,
    "package managers":
      /(?:^|\/)(?:npm-shrinkwrap\.json|go(?:\.work)?\.sum|Package\.resolved|pylock(?:\.[\w-]+)?\.toml|cabal\.project\.freeze)$/,
  },
};

const [TEST, VENDORED, GENERATED, LOCK] = (["test", "vendored", "generated", "lock"] as const).map((kind) => {
  const sources = Object.values(CONVENTIONS[kind]).map(({ source }) => source);
  return new RegExp(sources.join("|"), kind === "test" ? "" : "i");
});
const MINIFIED = /[.-](?:min|bundle)\.(?:[cm]?js|css)$/;

/** Nobody writes a file of this size with lines this long on average. Prose with a line per paragraph stays below. */
const MINIFIED_MIN_BYTES = 1000;
const MINIFIED_BYTES_PER_LINE = 500;

/** The traits that follow from a path. A lock file counts as generated too. */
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
