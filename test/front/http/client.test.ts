import { expect, test } from "vitest";
import { dispatch, engineCommands } from "../../../src/front/cli/dispatch.ts";
import { tempTree } from "../../support/files.ts";
import { testIo } from "../../support/io.ts";
import { manyLines, openDowse } from "../../support/product.ts";
import { makeRemote, serve } from "../../support/remotes.ts";
import { TOKEN } from "../../support/server.ts";
import { serving } from "./support.ts";

async function run(dowse, args, env = { DOWSE_TOKEN: TOKEN }) {
  const io = testIo({ cwd: tempTree(), env });
  return { status: await dispatch(engineCommands, args, io, dowse), stdout: io.text(), stderr: io.errors() };
}

test("--server prints what --all prints on the server's machine, under a base path too", async () => {
  const remote = makeRemote();
  const many = Object.fromEntries(Array.from({ length: 1100 }, (_, i) => [`many/${i}.txt`, "plenty\n"]));
  remote.commit({
    "src/config.ts": "// one\nexport function parseConfig() {\n  load(1);\n}\n",
    "Notes.MD": "ParseConfig is a.b\n",
    "big.c": manyLines(12_000),
    ...many,
  });
  remote.git("switch", "-qc", "next");
  remote.commit({ "src/config.ts": "function parseConfig(later) {}\n" });
  const dowse = await openDowse();
  await dowse.addRepository(`file://${remote.url}`, { branches: ["*"] });
  const { url } = await serving(["--sync-every", "0", "--public-url", "http://localhost/code"], { home: dowse.home });
  const lines = [
    "search parseConfgi",
    "search parse config --json --limit 1 --explain",
    "search nothing_at_all",
    "search load path:nowhere",
    "search plenty --limit 1050",
    "files many",
    "def parseConfig --branch *",
    "refs load --facets",
    "match load($A) --json",
    "grep -n filler",
    "grep -c -m 11000 filler",
    "grep -il parseconfig",
    "grep -n -C1 load",
    "grep -nobF -e a.b -e load",
    "grep -nv o acme/api/src",
    "grep -x plenty acme/api/many/7.txt",
    "grep -U one\\n.*parse -t ts",
    "grep -i config --iglob *.md",
    "grep -i config -T ts",
    "grep -n --branch * parseConfig",
    "grep -A1 --branch next parseConfig",
    "grep nothing_at_all",
  ];
  for (const args of lines.map((line) => line.split(" ")))
    expect(await run(dowse, [...args, "--server", `${url}/code`]), args.join(" ")).toEqual(
      await run(dowse, [...args, "--all"]),
    );

  const failures = [
    [["search", "x", "--server", `${url}/code`], {}, "set DOWSE_TOKEN"],
    [["search", "x", "--server", `${url}/code`], { DOWSE_TOKEN: "wrong" }, "refuses DOWSE_TOKEN: the token is wrong"],
    [["search", "x", "--server", url], undefined, "/code/api/v1"],
    [["search", "/a(/", "--server", `${url}/code`], undefined, "unclosed"],
    [["search", "x", "--dir", ".", "--server", url], undefined, "exclude each other"],
    [["search", "x", "--server", `${url}/?token=${TOKEN}`], undefined, "DOWSE_TOKEN"],
    [["grep", "--files", "--server", url], undefined, "does not work with --server"],
    [["grep", "--files-without-match", "x", "--server", url], undefined, "only of files that match"],
  ];
  for (const [args, env, message] of failures) {
    const { status, stderr } = await run(dowse, args, env);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).not.toContain(TOKEN);
  }
});

test("what is no dowse server is told as such, and no redirect is followed", async () => {
  const dowse = await openDowse();
  const other = await serve((request, response) =>
    request.url.startsWith("/moved") ? response.writeHead(302, { location: "/page" }).end() : response.end("<html>"),
  );
  expect((await run(dowse, ["files", "--server", `${other.url}/moved`])).stderr).toContain("redirects to /page");
  expect(other.requests).toHaveLength(1);
  expect((await run(dowse, ["files", "--server", other.url])).stderr).toContain("is not dowse's");
});
