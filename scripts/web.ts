// Builds dist/web: index.html, and the scripts, styles and icon that it names, each with a hash of its content.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { type BuildOptions, build } from "esbuild";
import * as linguist from "linguist-languages";

const FOLDER = "dist/web";
const bundledPackages = new Set<string>();

/** Bundles one entry point, and returns the URLs of it and of the files that it refers to, by their sources. */
async function bundle(entry: string, options: BuildOptions = {}): Promise<(source: string) => string> {
  const { metafile } = await build({
    entryPoints: [entry],
    outdir: `${FOLDER}/assets`,
    entryNames: "[name]-[hash]",
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome123", "firefox125", "safari17.5"],
    legalComments: "none",
    ...options,
    metafile: true,
  });
  for (const input of Object.keys(metafile.inputs)) {
    const name = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input)?.[1];
    if (name) bundledPackages.add(name);
  }
  return (source) => {
    const [output] = Object.entries(metafile.outputs).find(
      ([, { entryPoint, inputs }]) => (entryPoint ?? Object.keys(inputs)[0]) === source,
    ) as [string, unknown];
    return `assets/${basename(output)}`;
  };
}

/** Gives the packages that went into the bundles. */
export async function buildWeb(): Promise<string[]> {
  rmSync(FOLDER, { recursive: true, force: true });
  const [worker, styles] = await Promise.all([
    bundle("web/code/colour-worker.ts", { splitting: true }),
    bundle("web/styles/main.css"),
  ]);
  const languages: { name: string; color?: string }[] = Object.values(linguist);
  const app = await bundle("web/main.tsx", {
    loader: { ".svg": "file" },
    publicPath: "assets",
    define: {
      COLOUR_WORKER: JSON.stringify(worker("web/code/colour-worker.ts")),
      LANGUAGE_COLOURS: JSON.stringify(Object.fromEntries(languages.map(({ name, color }) => [name, color]))),
    },
  });
  const tags = [
    `<link rel="icon" href="${app("web/icon.svg")}">`,
    `<link rel="stylesheet" href="${styles("web/styles/main.css")}">`,
    `<script type="module" src="${app("web/main.tsx")}"></script>`,
  ];
  writeFileSync(
    `${FOLDER}/index.html`,
    readFileSync("web/index.html", "utf8").replace("<!-- assets -->", tags.join("")),
  );
  return [...bundledPackages].sort();
}
