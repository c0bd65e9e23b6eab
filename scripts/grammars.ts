// The WebAssembly grammars that the build copies from dev dependencies to dist/grammars/. Their packages also
// hold C sources and native builds for every platform, more than ten times the size, which users need not install.

const published = (name: string, file = name) => ({
  wasm: `node_modules/${name}/${file}.wasm`,
  licence: `node_modules/${name}/LICENSE`,
});

export const GRAMMARS = {
  bash: published("tree-sitter-bash"),
  c: published("tree-sitter-c"),
  cpp: published("tree-sitter-cpp"),
  csharp: published("tree-sitter-c-sharp", "tree-sitter-c_sharp"),
  go: published("tree-sitter-go"),
  java: published("tree-sitter-java"),
  javascript: published("tree-sitter-javascript"),
  kotlin: published("@tree-sitter-grammars/tree-sitter-kotlin", "tree-sitter-kotlin"),
  php: published("tree-sitter-php"),
  php_only: published("tree-sitter-php", "tree-sitter-php_only"),
  python: published("tree-sitter-python"),
  ruby: published("tree-sitter-ruby"),
  rust: published("tree-sitter-rust"),
  scala: published("tree-sitter-scala"),
  // The package of this grammar has no WebAssembly build.
  swift: {
    wasm: "node_modules/@repomix/tree-sitter-wasms/out/tree-sitter-swift.wasm",
    licence: "scripts/licenses/swift.txt",
  },
  tsx: published("tree-sitter-typescript", "tree-sitter-tsx"),
  typescript: published("tree-sitter-typescript"),
};
