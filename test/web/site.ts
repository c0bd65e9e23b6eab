import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { Dowse } from "../../src/main/library.ts";
import { git, writeFiles } from "../support/files.ts";
import { bareEnv } from "../support/remotes.ts";
import { startServer } from "../support/server.ts";
import { hasBrowser } from "./browser.ts";

export const MARKUP = "<img src=x onerror=alert(1)>";
/** A branch's name may hold no space. */
export const MARKUP_BRANCH = "<img/src=x/onerror=alert(1)>";

export const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i + 1)}\n`).join("");

export const PARSER = `package config

// Settings are read once.
type Settings struct {
	Port int
}

func parseConfig(path string) Settings {
	return Settings{Port: 80}
}
`;

export const ACME = {
  "acme/api": {
    main: {
      "config/parse.go": PARSER,
      "main.go": 'package main\n\nfunc main() {\n\tparseConfig("app.ini")\n}\n',
      "README.md": "# The API\n",
    },
    next: { "config/parse.go": PARSER.replace("80", "8080") },
  },
  "tools/cli": { main: { "src/load.py": "def parse_config(path):\n    return open(path)\n" } },
};

/**
 * A server for all tests of a file. `repositories` has, by name and branch, the files that differ from the branch
 * before. Each branch is one commit, by an author of its name.
 */
export function serving(repositories) {
  const site = {};
  beforeAll(async () => {
    if (!hasBrowser) return;
    site.root = mkdtempSync(join(tmpdir(), "dowse-"));
    const home = join(site.root, "home");
    const dowse = await Dowse.open({ home });
    for (const [name, branches] of Object.entries(repositories)) {
      const work = join(site.root, name);
      mkdirSync(work, { recursive: true });
      git(work, "init", "-q");
      for (const [branch, files] of Object.entries(branches)) {
        writeFiles(work, files);
        git(work, "checkout", "-q", "-B", branch);
        git(work, "add", "-A");
        git(work, "commit", "-q", "-m", `Write ${branch}`, `--author=${branch.replace(/\W/g, "")} <a@acme.test>`);
      }
      git(work, "checkout", "-q", "main");
      await dowse.addRepository(`file://${work}`, { name, branches: ["*"], env: bareEnv });
    }
    await dowse.close();
    Object.assign(site, await startServer(home));
  });
  afterAll(async () => {
    await site.stop?.();
    if (site.root) rmSync(site.root, { recursive: true, force: true });
  });
  return site;
}
