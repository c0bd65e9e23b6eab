// A folder of src/ may import only from the rows above its own. Folders that share a row stay apart.
const layers = [
  ["model"],
  ["pool"],
  ["text"],
  ["query"],
  ["syntax"],
  ["sources"],
  ["index"],
  ["search"],
  ["rewrite"],
  ["engine"],
  ["commands"],
  ["daemon", "server", "mcp", "lsp"],
  ["main"],
];

const anyOf = (folders) => `^src/(${folders.join("|")})/`;

module.exports = {
  forbidden: [
    ...layers.flatMap((row, level) =>
      row.map((folder) => ({
        name: `layer-${folder}`,
        severity: "error",
        from: { path: anyOf([folder]) },
        to: { path: "^src/", pathNot: anyOf([folder, ...layers.slice(0, level).flat()]) },
      })),
    ),
    { name: "unknown-layer", severity: "error", from: { pathNot: anyOf(layers.flat()) }, to: {} },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
