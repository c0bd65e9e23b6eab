import { expect } from "vitest";
import { button, eventually, focusOf, link, placeOf, test, textsOf, visit } from "./browser.ts";
import { ACME, lines, PARSER, serving } from "./site.ts";

const site = serving({
  ...ACME,
  "acme/big": {
    main: {
      "long.css": lines(100_000, (n) => `a { top: ${n}px }`),
      "app.min.css": "a{top:0}".repeat(250_000),
      "logo.png": Buffer.from([137, 80, 0, 0]),
      "hidden.txt": "safe\u202eevil\u001b\n",
    },
  },
  "acme/moving": {
    main: { "parse.go": PARSER },
    later: { "parse.go": `// One\n// Two\n${PARSER}` },
    gone: { "parse.go": "x\n" },
  },
});

const PARSE = "file?repo=acme/api&path=config/parse.go";
const SELECTED = ".selected .code-text";
const PARSE_LINE = "func parseConfig(path string) Settings {";

test("the tree, the outline, the branch picker and blame", async () => {
  const page = await visit(site, "status");
  await link(page, "acme/api").click();
  await textsOf(page, ".listing a").toEqual(["config", "README.md", "main.go"]);
  await button(page, "config").click();
  await link(page, "parse.go").click();
  await link(page, "parseConfig function").click();
  await textsOf(page, SELECTED).toEqual([PARSE_LINE]);
  await page.getByLabel("Branch or tag").selectOption("next");
  await page.getByText("8080", { exact: true }).waitFor();
  await link(page, "Blame").click();
  await textsOf(page, ".blame b").toEqual(["main", "next", "main"]);
  await placeOf(page).toBe("?repo=acme/api&path=config/parse.go&ref=next&blame=true#L8");
  await page.goBack();
  await page.goBack();
  await textsOf(page, ".code-text").toEqual(PARSER.trimEnd().split("\n"));
  expect(await page.locator(".blame").count()).toBe(0);
});

test("a click on a name shows its definitions and uses, which lead to their lines", async () => {
  const page = await visit(site, "file?repo=acme/api&path=main.go");
  await page.locator(".name", { hasText: "parseConfig" }).click();
  const [definitions, uses] = ["Definitions", "Uses"].map((name) => page.getByRole("region", { name }));
  await textsOf(definitions, ".place").toEqual(["config/parse.go", "acme/moving/parse.go"]);
  await textsOf(uses, ".place").toEqual(["main.go", "config/parse.go", "acme/moving/parse.go"]);
  await definitions.locator(".code-text").first().click();
  await textsOf(page, SELECTED).toEqual([PARSE_LINE]);
  await page.goBack();
  await textsOf(page, ".name.chosen").toEqual(["parseConfig"]);
  await page.getByLabel("Branch or tag").selectOption("next");
  await eventually(() => definitions.locator(".place").first().getAttribute("href")).toContain("&ref=next#");
  await textsOf(definitions, ".place").toEqual(["config/parse.go", "acme/moving/parse.go"]);
});

test("the keyboard alone goes to a line, looks up a name, and uses the outline and the tree", async () => {
  const page = await visit(site, PARSE);
  const { keyboard } = page;
  await page.locator(".code-view .syntax-keyword").first().waitFor();
  await keyboard.press("l");
  await keyboard.type("7\n");
  await placeOf(page).toMatch(/#L7$/);
  await keyboard.press("j");
  await textsOf(page, SELECTED).toEqual([PARSE_LINE]);
  await keyboard.press("Tab");
  await focusOf(page).toBe("parseConfig");
  await keyboard.press("Enter");
  await textsOf(page, "#side-title").toEqual(["parseConfig"]);
  await keyboard.press("Escape");
  await textsOf(page, "#side-title").toEqual(["Outline"]);
  await keyboard.type("oport\n");
  await textsOf(page, SELECTED).toEqual(["\tPort int"]);
  await link(page, "parse.go").focus();
  await keyboard.press("ArrowLeft");
  await keyboard.press("ArrowLeft");
  await textsOf(page, ".tree .row").toEqual(["config", "README.md", "main.go"]);
  await keyboard.press("ArrowDown");
  await focusOf(page).toBe("README.md");
  await keyboard.type("tmain");
  await textsOf(page, ".hit .path").toEqual(["main.go"]);
});

test("a permanent link keeps to its lines when they move, and says when they are gone", async () => {
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await visit(site, "file?repo=acme/moving&path=parse.go", { permissions });
  await link(page, "Line 8").click();
  await link(page, "Line 9").click({ modifiers: ["Shift"] });
  await placeOf(page).toMatch(/#L8-L9$/);
  await button(page, "Copy permanent link").click();
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await eventually(copied).toMatch(/&ref=main&commit=[0-9a-f]{40}&pin=\w+#L8-L9$/);
  const permalink = await copied();
  // Other branches stand in for what the branch becomes.
  for (const [ref, selected, notice] of [
    ["main", 2, []],
    ["later", 2, [expect.stringContaining("where they are now")]],
    ["gone", 0, [expect.stringContaining("no longer in it")]],
  ]) {
    await page.goto(permalink.replace("ref=main", `ref=${ref}`));
    await page.locator(".code-view").waitFor();
    await textsOf(page, SELECTED).toEqual([PARSE_LINE, "\treturn Settings{Port: 80}"].slice(0, selected));
    await textsOf(page, ".notice").toEqual(notice);
  }
});

test("of 100,000 lines all can be found, and only those near the view are drawn", async () => {
  const page = await visit(site, "file?repo=acme/big&path=long.css#L76543");
  await textsOf(page, `${SELECTED} .syntax-constant`).toEqual(["top", "76543px"]);
  const { y } = await page.locator(SELECTED).boundingBox();
  expect(y > 100 && y < 800).toBe(true);
  expect(await page.locator(".line").count()).toBeLessThan(1000);
  expect(await page.evaluate(() => document.querySelector(".code-view").textContent.includes(" 31234px"))).toBe(true);
  await page.keyboard.press("End");
  await link(page, "Line 100000").waitFor();
});

test("a minified line comes in steps; control characters, binary and missing files are told", async () => {
  const page = await visit(site, "file?repo=acme/big&path=app.min.css");
  await button(page, "1,998,000 more characters").click();
  await button(page, "1,948,000 more characters").waitFor();
  await link(page, "hidden.txt").click();
  await textsOf(page, ".code-text").toEqual(["safe\ufffdevil␛"]);
  await link(page, "logo.png").click();
  await page.getByText("This file is binary").waitFor();
  await page.goto("file?repo=acme/big&path=absent.txt");
  await textsOf(page, "[role=alert]").toEqual([expect.stringContaining("absent.txt")]);
});
