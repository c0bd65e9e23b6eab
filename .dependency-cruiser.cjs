// A folder of src/ may import only from the rows above its own. Folders that share a row stay apart.
const layers = [
  ["base"],
  ["model"],
  ["text"],
  ["regex"],
  ["query"],
  ["syntax"],
  ["sources"],
  ["store"],
  ["corpus"],
  ["auth"],
  ["ops"],
  ["engine"],
  ["front/cli"],
  ["front/admin", "front/daemon", "front/http", "front/mcp", "front/lsp"],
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
    { name: "unknown-layer", severity: "error", from: { path: "^src/", pathNot: anyOf(layers.flat()) }, to: {} },
    {
      name: "web-knows-only-the-api",
      severity: "error",
      from: { path: "^web/" },
      to: { pathNot: "^(web|node_modules|src/model)/|^src/(.*/api-types|base/errors)\\.ts$" },
    },
    {
      name: "web-imports-only-types",
      severity: "error",
      from: { path: "^web/" },
      to: { path: "^src/", dependencyTypesNot: ["type-only"] },
    },
    { name: "nothing-imports-web", severity: "error", from: { path: "^src/" }, to: { path: "^web/" } },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
