import fc from "fast-check";
import { expect, test } from "vitest";
import { languageOf } from "../../../src/model/languages.ts";
import { spliced } from "../../../src/ops/rewrite/edits/edit.ts";
import { addsSyntaxErrors } from "../../../src/ops/rewrite/plan/syntax-check.ts";
import { countSyntaxErrors } from "../../../src/syntax/structural/syntax-errors.ts";

const repeated = (declarations) => [1, 2, 3].map((n) => declarations.replaceAll("N", n)).join("");
const TEXTS = {
  "a.c": repeated(
    '/* one\n two; */\n#ifdef AN\nstruct sN {\n int a;\n};\n#endif\nint fN(int x) {\n if (x) {\n  g("s");\n }\n return x;\n}\n',
  ),
  "a.go": `package p\n${repeated('/* one\n two; */\ntype TN struct {\n a, b int\n}\nfunc fN() {\n g(`a\nb`, "s")\n}\n')}`,
};
const INSERTED = ["", "", "x", "/*", "*/", "//", "`", '"', "{", "}", "\n", ";", "interface", "#endif\n", "int"];

test.each(Object.entries(TEXTS))(
  "leaving declarations out gives the verdict of whole parses: %s",
  async (path, source) => {
    const text = Buffer.from(source);
    const tokens = [...source.matchAll(/#?\w+|\/\*|\*\/|[^ ]/g)];
    const chosen = fc.uniqueArray(fc.nat(tokens.length - 1), { minLength: 1, maxLength: 2 });
    const verdicts = new Set();
    expect(await countSyntaxErrors(languageOf(path), text)).toBe(0);
    const property = fc.asyncProperty(
      chosen,
      fc.infiniteStream(fc.constantFrom(...INSERTED)),
      async (places, texts) => {
        const edits = places
          .sort((a, b) => a - b)
          .map((i) => ({
            start: tokens[i].index,
            end: tokens[i].index + tokens[i][0].length,
            text: texts.next().value,
          }));
        const expected = (await countSyntaxErrors(languageOf(path), spliced(text, edits))) > 0;
        verdicts.add(expected);
        expect(await addsSyntaxErrors(languageOf(path), text, edits), spliced(text, edits).toString()).toBe(expected);
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 1200 });
    expect(verdicts.size).toBe(2);
  },
);

test.each([
  ["a.c", "void f() {\n each(a, b)\n  g(a);\n}\nvoid h() {\n OLD;\n}\n", 1],
  ["a.php", "<p>It's <?php if ($a): ?><b><?= OLD ?></b><?php endif ?>\n", 0],
])("macros or a page's text leave a file protected: %s", async (path, source, errors) => {
  const [text, start] = [Buffer.from(source), source.indexOf("OLD")];
  const isRefused = (inserted) => addsSyntaxErrors(languageOf(path), text, [{ start, end: start + 3, text: inserted }]);
  expect(await countSyntaxErrors(languageOf(path), text)).toBe(errors);
  expect([await isRefused("g(1)"), await isRefused("g(1")]).toEqual([false, true]);
});
