import { basename, dirname } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { kindOf, typed, typosOf } from "./oracle.ts";
import { searcher } from "./searcher.ts";

const NAMES = ["parse", "Parse", "prase", "config", "CONFIG", "confgi", "cnfg", "parseConfig", "ParseConfig", "id"];
NAMES.push("parse_config", "parse-config", "reparseConfigFile", "parseConfgi", "config_id", "form", "from", "file");

const name = fc.constantFrom(...NAMES);
const line = fc
  .array(fc.tuple(name, fc.constantFrom(" ", " ", "(", ".", "-", "->")), { maxLength: 3 })
  .map((pieces) => pieces.flat().join(""));
const path = fc
  .tuple(fc.array(fc.constantFrom("src", "test", "from", "parse-config"), { maxLength: 2 }), fc.oneof(name, fc.nat(99)))
  .chain(([directories, stem]) => fc.constantFrom(".go", ".py").map((end) => [...directories, stem + end].join("/")));
const tree = fc
  .uniqueArray(fc.tuple(path, fc.array(line, { maxLength: 6 })), {
    minLength: 20,
    maxLength: 40,
    selector: ([p]) => p.toLowerCase(),
  })
  .map((files) => Object.fromEntries(files.map(([path, lines]) => [path, lines.join("\n")])));

const leaf = fc.oneof(
  { weight: 8, arbitrary: fc.record({ bare: name }) },
  fc.record({
    bare: fc.constantFrom("id.", "parse.config", "form->", "fig", "c/f", "g.go", "g-", "d.", "g", "m"),
  }),
  fc.record({ phrase: fc.constantFrom("parse config", "form", "id(", "g f") }),
  fc.record({ regex: fc.constantFrom("^par.e", "f(or|ro)m$", "g_?i") }),
  fc.record({ path: fc.constantFrom("src/", ".go", "config") }),
);
const allOf = (part) =>
  fc.array(part, { minLength: 1, maxLength: 3 }).map((and) => ({ and: and.map((node) => ({ ...node })) }));
const either = fc.record({ or: fc.array(allOf(leaf), { minLength: 2, maxLength: 2 }) });
const query = allOf(
  fc.oneof({ weight: 6, arbitrary: leaf }, either, fc.record({ not: fc.oneof(leaf, either) })),
).filter(({ and }) => and.some((part) => !part.not));

function facetOf(values) {
  return [...new Set(values)]
    .map((value) => ({ value, files: values.filter((other) => other === value).length }))
    .sort((a, b) => b.files - a.files || (a.value < b.value ? -1 : 1))
    .slice(0, 20);
}

test.each([1, 2, 3, 4])("whole queries agree with reading every file (tree %i)", async (seed) => {
  const [files] = fc.sample(tree, { seed, numRuns: 1 });
  const { search, files: findFiles } = await searcher(files);
  const property = fc.asyncProperty(
    query,
    fc.constantFrom(false, false, true),
    fc.integer({ min: 1, max: 9 }),
    async (node, exact, limit) => {
      const kinds = Object.entries(files).map(([path, content]) => [path, kindOf(node, path, content, exact)]);
      const found = kinds.filter(([, kind]) => kind !== "none");
      const [typos, direct] = [true, false].map((isTypo) => found.filter(([, kind]) => (kind === "typo") === isTypo));
      const page = await search(typed(node), { exact, limit: 0, explain: true });

      expect(page.hits.map(({ path, match }) => [path, match]).sort()).toEqual(found.sort());
      expect(page.total).toEqual({ direct: direct.length, typo: exact ? null : typos.length });
      expect(page.hits.slice(direct.length).every(({ match }) => match === "typo")).toBe(true);

      const counted = (direct.length > 0 ? direct : typos).map(([path]) => path);
      expect(page.facets).toMatchObject({
        language: facetOf(counted.map((path) => (path.endsWith(".go") ? "Go" : "Python"))),
        filename: facetOf(counted.map((path) => basename(path))),
        directory: facetOf(counted.map(dirname)),
      });

      for (const { path, snippets } of page.hits) {
        for (const { line, text } of snippets) expect(text).toBe(files[path].split("\n")[line - 1]);
      }

      const paged = [];
      let cursor = null;
      do {
        const next = await search(typed(node), { exact, limit, cursor, explain: true });
        paged.push(...next.hits);
        cursor = next.next;
      } while (cursor);
      expect(paged).toEqual(page.hits);

      const byPath = Object.keys(files).filter((path) => kindOf(node, path, "", exact) !== "none");
      expect((await findFiles(typed(node), { exact })).sort()).toEqual(byPath.sort());
    },
  );
  await fc.assert(property, { seed, numRuns: 40 });

  for (const term of NAMES) {
    const typoFiles = Object.entries(files).filter(
      ([path, text]) => kindOf({ bare: term }, path, text, false) === "typo",
    );
    const words = typoFiles.flatMap(([path, text]) => typosOf([term], `${path}\n${text}`));
    const expected = facetOf(words.map(({ word }) => word))
      .map(({ value, files }) => ({ term, word: value, edits: words.find(({ word }) => word === value).edits, files }))
      .sort((a, b) => a.edits - b.edits);
    expect((await search(term, { limit: 0 })).corrections).toEqual(expected.slice(0, 10));
  }
});

const identifier = fc.constantFrom(...NAMES.filter((name) => !name.includes("-") && name !== "from"));
const statement = fc
  .tuple(identifier, name, fc.nat(4))
  .map(
    ([id, word, form]) =>
      [
        `def ${id}(): pass`,
        `def ${id}(): pass # ${word}`,
        `${id}("é ${word}")`,
        `${id}() # é ${word}`,
        `# ${id} ${word}`,
      ][form],
  );
const program = fc.array(statement, { maxLength: 4 }).map((lines) => lines.join("\n"));
const symbol = fc.record({
  sym: fc.oneof(
    fc.record({ bare: name }),
    fc.record({ phrase: name }),
    fc.record({ regex: fc.constantFrom("^par.e$", "g_?i", "^.{2}$") }),
  ),
});
const inText = fc.oneof(
  { weight: 4, arbitrary: fc.record({ bare: name }) },
  fc.record({ bare: fc.constantFrom("g", "fig") }),
  fc.record({ regex: fc.constantFrom("par.e", "g_?i") }),
);

test.each([1, 2])("sym: and in: agree with reading every file (tree %i)", async (seed) => {
  const programs = fc.sample(program, { seed, numRuns: 30 });
  const files = Object.fromEntries(programs.map((text, i) => [`${NAMES[i % NAMES.length]}${i}.py`, text]));
  const { search } = await searcher(files);
  const part = fc.oneof(symbol, inText);
  const property = fc.asyncProperty(
    allOf(fc.oneof({ weight: 4, arbitrary: part }, fc.record({ not: part }))).filter(({ and }) =>
      and.some((part) => !part.not),
    ),
    fc.constantFrom(undefined, "code", "comment", "string"),
    fc.constantFrom(false, false, true),
    async (node, region, exact) => {
      const kinds = Object.entries(files).map(([path, text]) => [path, kindOf(node, path, text, exact, region)]);
      const { hits } = await search(`${typed(node)} ${region ? `in:${region}` : ""}`, { exact, limit: 0 });
      expect(hits.map(({ path, match }) => [path, match]).sort()).toEqual(
        kinds.filter(([, kind]) => kind !== "none").sort(),
      );
    },
  );
  await fc.assert(property, { seed, numRuns: 150 });
});
