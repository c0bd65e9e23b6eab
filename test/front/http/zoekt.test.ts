import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { templatesOf } from "../../../src/front/http/zoekt/operations.ts";
import { linkTo } from "../../../src/sources/hosts/source.ts";
import { makeToken, setRules } from "../../auth/support.ts";
import { tempTree } from "../../support/files.ts";
import { openDowse } from "../../support/product.ts";
import { bareEnv as env, makeRemote } from "../../support/remotes.ts";
import { startServer, TOKEN } from "../../support/server.ts";

const decoded = (base64) => Buffer.from(base64, "base64").toString();
const namesOf = ({ Files }) =>
  (Files ?? []).map((file) => `${file.Repository} ${file.FileName} ${file.Branches ?? ""}`.trim());

async function client(home, args, token = TOKEN) {
  const server = await startServer(home, args, args.includes("--no-auth") ? { DOWSE_TOKEN: undefined } : {});
  onTestFinished(server.stop);
  const post = (route, body, bearer = token) =>
    server.send(`/api/${route}`, {
      method: "POST",
      headers: bearer ? { authorization: `Bearer ${bearer}` } : {},
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
  async function search(Q, Opts = {}, rest = {}) {
    const { json, text } = await post("search", { Q, Opts: { ChunkMatches: true, ...Opts }, ...rest });
    return json.Result ?? expect.fail(`${Q}: ${text}`);
  }
  return { server, post, search };
}

const serving = (files, ...flags) => client(tempTree(), [tempTree(files), ...flags]);

/** The text of each range, by way of its chunk. */
const matchedIn = ({ ChunkMatches }) =>
  ChunkMatches.flatMap(({ Content, ContentStart: { ByteOffset: base }, Ranges }) =>
    Ranges.map(({ Start, End }) =>
      Buffer.from(Content, "base64").toString("utf8", Start.ByteOffset - base, End.ByteOffset - base),
    ),
  );

test("chunks and lines tell bytes, lines and characters", async () => {
  const { search, post } = await serving({
    "a.txt": "one\r\n😀é needle Needle\r\ntwo\nthree\nfour\nlast needle",
    "needle.bin": "\0",
    "b.go": "package b\n\n// run runs.\nvar x = rerun()\n\nfunc (s *Server) rerun() {}\n",
  });
  const { Files, ...counters } = await search("needle", { NumContextLines: 1 });
  expect(counters).toMatchObject({ FileCount: 2, MatchCount: 4, FilesSkipped: 0, Crashes: 0 });
  const [first, second] = Files.find(({ FileName }) => FileName === "a.txt").ChunkMatches;
  expect([first, second].map(({ Content }) => decoded(Content))).toEqual([
    "one\r\n😀é needle Needle\r\ntwo\n",
    "four\nlast needle",
  ]);
  expect(first.Ranges[0]).toEqual({
    Start: { ByteOffset: 12, LineNumber: 2, Column: 4 },
    End: { ByteOffset: 18, LineNumber: 2, Column: 10 },
  });
  expect(second.ContentStart).toEqual({ ByteOffset: 37, LineNumber: 5, Column: 1 });
  expect(Files.find(({ FileName }) => FileName === "needle.bin").ChunkMatches).toMatchObject([{ FileName: true }]);
  expect((await search("c:needle", { NumContextLines: 2 })).Files[0].ChunkMatches).toHaveLength(1);

  const byLine = await post("search", { q: "Needle", OPTS: { numcontextlines: 1, whole: true, Trace: null } });
  const [{ LineMatches, Content }] = byLine.json.Result.Files;
  expect(LineMatches).toMatchObject([
    { LineNumber: 2, LineStart: 5, LineEnd: 27, LineFragments: [{ LineOffset: 14, Offset: 19, MatchLength: 6 }] },
  ]);
  expect([LineMatches[0].Before, LineMatches[0].After].map(decoded)).toEqual(["one\r\n", "two\n"]);
  expect(decoded(Content)).toMatch(/^one.*needle$/s);

  const across = (await search("two\\s+three")).Files[0].ChunkMatches;
  expect(across).toMatchObject([{ Ranges: [{ Start: { LineNumber: 3 }, End: { LineNumber: 4, Column: 6 } }] }]);
  const split = (await search("wo\\nth", { ChunkMatches: false })).Files[0].LineMatches;
  expect(split.map(({ LineFragments }) => LineFragments[0].MatchLength)).toEqual([2, 2]);

  const [symbol] = (await search("sym:run$")).Files;
  expect(matchedIn(symbol)).toEqual(["run"]);
  expect(symbol.ChunkMatches[0].SymbolInfo).toEqual([
    { Sym: "rerun", Kind: "method", Parent: "Server", ParentKind: "" },
  ]);
  const cut = await search("rerun", { MaxMatchDisplayCount: 1 });
  expect(cut).toMatchObject({ MatchCount: 2, Files: [{ ChunkMatches: [{ BestLineMatch: 6 }] }] });

  expect((await search("f:\\.go$")).Files.map(matchedIn)).toEqual([[".go"]]);
  expect((await search("type:file package")).Files.map(matchedIn)).toEqual([["b.go"]]);
  expect((await search("(one absent) or four")).Files.map(matchedIn)).toEqual([["four"]]);
  expect(await search("neelde or re_run")).toMatchObject({ Files: null, FileCount: 0, RepoURLs: {} });
});

test("files and ranges are those of a plain scan", async () => {
  const text = fc.string({
    unit: fc.constantFrom("a", "b", "A", "ab", "é", " ", "\n", "_", "."),
    minLength: 1,
    maxLength: 30,
  });
  const texts = fc.sample(text, { seed: 1, numRuns: 40 });
  const { search } = await serving(Object.fromEntries(texts.map((content, i) => [`${i}`, content])));
  const piece = fc.constantFrom(
    "a",
    "b",
    "A",
    "é",
    "_",
    "\\.",
    ".",
    "\\s",
    "\\n",
    "[^a]",
    "\\w+",
    "(a|b_)",
    "b+",
    "\\ba",
    "^a",
    "b$",
  );
  const regex = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(""));
  const property = fc.asyncProperty(
    regex,
    regex,
    fc.boolean(),
    fc.nat(2),
    async (wanted, unwanted, isExact, context) => {
      const compiled = (source) => new RegExp(source, isExact ? "gm" : "gim");
      const expected = texts.flatMap((content, i) => {
        const found = content.match(compiled(wanted));
        return found && !compiled(unwanted).test(content) ? [[`${i}`, found]] : [];
      });
      const query = `c:${wanted} -c:${unwanted} case:${isExact ? "yes" : "no"}`;
      const { Files, MatchCount } = await search(query, { NumContextLines: context });
      const actual = (Files ?? []).map((file) => [file.FileName, matchedIn(file)]);
      expect(Object.fromEntries(actual)).toEqual(Object.fromEntries(expected));
      expect(MatchCount).toBe(expected.flatMap(([, found]) => found).length);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test("a regex that spans lines is found around its words, however far it reaches", async () => {
  const filler = fc.constantFrom("\n", "\n\n\n\n\n\n\n", " ", "x\n", "x\nx\nx\nx\nx\nx\nx\nx\n", "é\n", ")");
  const unit = fc.oneof({ arbitrary: filler, weight: 3 }, fc.constantFrom("open", "shut", "open\n"));
  const texts = fc.sample(fc.string({ unit, minLength: 20, maxLength: 60 }), { seed: 1, numRuns: 30 });
  const { search } = await serving(Object.fromEntries(texts.map((content, i) => [`${i}`, content])));
  const gap = fc.constantFrom(
    "\\s*",
    "\\s+x",
    "\\n",
    "[^\\)]*",
    "[^\\)]*?",
    "(x\\n)*",
    "\\s{0,3}",
    "(\\s+|\\n.)",
    "\\n.*\\n",
    "",
  );
  const word = fc.constantFrom("open", "shut", "(open|shut)", "^open", "shut$", "x", "\\)");
  const property = fc.asyncProperty(fc.tuple(gap, word, gap, word, gap), fc.nat(2), async (pieces, context) => {
    const source = pieces.join("");
    const expected = texts.map((text, i) => [`${i}`, text.match(new RegExp(source, "gm"))]).filter(([, all]) => all);
    const { Files } = await search(`c:${source}`, { NumContextLines: context });
    const actual = (Files ?? []).map((file) => [file.FileName, matchedIn(file)]);
    expect(Object.fromEntries(actual)).toEqual(Object.fromEntries(expected));
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("limits cut after ranking, and the counters tell of the rest", async () => {
  const files = Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`${i}.txt`, "needle\n\nneedle\n"]));
  const { search } = await serving({ ...files, "long.txt": `${"straw ".repeat(50)}\n`.repeat(4000) });
  const summary = async (...args) => {
    const { Files, FileCount, MatchCount, FilesSkipped } = await search(...args);
    return [Files.length, Files.flatMap(matchedIn).length, FileCount, MatchCount, FilesSkipped];
  };
  expect(await summary("needle", { ShardMaxMatchCount: -1, MaxDocDisplayCount: 2 ** 63 })).toEqual([
    100, 200, 100, 200, 0,
  ]);
  expect(await summary("needle", { MaxDocDisplayCount: 70 })).toEqual([70, 140, 100, 200, 0]);
  expect(await summary("needle", { MaxMatchDisplayCount: 5 })).toEqual([3, 5, 100, 200, 0]);
  expect(await summary("needle", { TotalMaxMatchCount: 5 })).toEqual([3, 6, 3, 6, 97]);
  expect(await summary("needle", { ShardRepoMaxMatchCount: 1 })).toEqual([1, 2, 1, 2, 99]);
  expect(await search("needle", { EstimateDocCount: true })).toMatchObject({ Files: null, ShardFilesConsidered: 101 });
  const { Files, MatchCount } = await search("straw", { ChunkMatches: false, NumContextLines: 1e9 });
  expect([MatchCount, Files[0].LineMatches.length < 100]).toEqual([4000, true]);
});

test("bad requests get Zoekt's errors", async () => {
  const { post, server } = await serving({ a: "a" });
  const outcome = ({ status, json }) => `${status} ${json.Error}`;
  expect(outcome(await server.send("/api/search"))).toBe("405 Only POST is supported");
  expect(outcome(await post("search", {}))).toBe("400 missing query");
  expect(outcome(await post("search", "{"))).toMatch(/^400 .*JSON/);
  expect(outcome(await post("search", { Q: "a", Opts: { Whole: 1 } }))).toMatch(/^400 Opts.Whole/);
  expect(outcome(await post("list", { Q: "a(" }))).toMatch(/^400 error parsing regexp/);
  expect(outcome(await post("list", { Q: "\\p{Nosuch}" }))).toMatch(/^400 /);
  expect(outcome(await post("search", { Q: "a".repeat(2 << 20) }))).toMatch(/^413 /);
  expect((await post("search", { Q: "a" }, null)).status).toBe(401);
});

test("without a sign-in, addresses are hidden and offsets still hold", async () => {
  const { search } = await serving({ "icon@2x.png.txt": "by ann@example.com, needle\n" }, "--no-auth");
  const [file] = (await search("needle", { Whole: true })).Files;
  expect([file.FileName, decoded(file.Content), matchedIn(file)]).toEqual([
    "icon@2x.png.txt",
    "by xxxxx@xxxxxx.xx, needle\n",
    ["needle"],
  ]);
  expect((await search("ann@ex\\S+ or ann@e[^x]*x")).Files).toBeNull();
});

test("named repositories: branches, filters, lists and access rules", async () => {
  const api = makeRemote();
  const tip = api.commit({ "go.mod": "module api\n", "a.go": "needle\n" }, "--date=2020-01-01T00:00Z");
  api.git("checkout", "-qb", "dev");
  api.commit({ "b.go": "needle\n" }, "--date=2021-01-01T00:00Z");
  const dowse = await openDowse();
  await dowse.addRepository(api.url, { env, branches: ["*"] });
  await dowse.addRepository(tempTree({ "a.tsx": "needle\n" }), { env, name: "other/web" });
  const { search, post } = await client(dowse.home, ["--sync-every", "0"]);
  const names = async (...args) => namesOf(await search(...args)).sort();
  const listed = async (body, token) => (await post("list", body, token)).json.List;

  expect(await names("needle")).toEqual(["acme/api a.go main,dev", "acme/api b.go dev", "other/web a.tsx"]);
  expect(await names("needle b:HEAD r:^acme/")).toEqual(["acme/api a.go main"]);
  expect(await names("needle b:de")).toEqual(["acme/api a.go dev", "acme/api b.go dev"]);
  expect(await names("needle (r:ACME or b:DEV or lang:typescript or fork:yes or public:yes)")).toEqual([]);
  expect(await names("needle -(type:repo f:go.mod)")).toEqual(["other/web a.tsx"]);
  expect((await search("module")).Files[0]).toMatchObject({ Version: tip, Language: "Go Module" });

  const { Repos, Stats } = await listed({});
  expect(Stats).toMatchObject({ Repos: 2, Documents: 4, ContentBytes: 32 });
  expect(Repos[0]).toMatchObject({
    Repository: {
      Name: "acme/api",
      Branches: [{ Name: "main", Version: tip }, { Name: "dev" }],
      LatestCommitDate: "2021-01-01T00:00:00.000Z",
    },
    Stats: { DefaultBranchNewLinesCount: 2, OtherBranchesNewLinesCount: 1 },
  });
  const { ID } = Repos[1].Repository;
  expect(await names("needle", {}, { RepoIDs: [ID] })).toEqual(["other/web a.tsx"]);
  expect(await names("needle", {}, { RepoIDs: [] })).toEqual([]);
  expect(Object.keys((await listed({ Q: "lang:tsx", Opts: { Field: 2 } })).ReposMap)).toEqual([`${ID}`]);

  setRules(dowse.home, "rules:\n  - groups: [web]\n    repositories: [other/*]\n");
  const token = await makeToken(dowse.home, "--group", "web");
  expect((await listed({}, token)).Repos.map(({ Repository }) => Repository.Name)).toEqual(["other/web"]);
  const { text, json } = await post(
    "search",
    { Q: "needle or (type:repo module)", RepoIDs: [ID, Repos[0].Repository.ID] },
    token,
  );
  expect([namesOf(json.Result), json.Result.MatchCount, text.includes("acme")]).toEqual([
    ["other/web a.tsx"],
    1,
    false,
  ]);
});

test("a repository's templates lead to its host", () => {
  const repository = { linkTo: (...place) => linkTo("https://git.example/acme/api", "gitlab", ...place) };
  expect(templatesOf(repository)).toEqual({
    file: '{{URLJoinPath "https://git.example/acme/api/-/blob" .Version .Path}}',
    line: "#L{{.LineNumber}}",
  });
});
