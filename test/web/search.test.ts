import { expect } from "vitest";
import { button, eventually, focusOf, link, placeOf, test, textsOf, visit } from "./browser.ts";
import { ACME, lines, MARKUP, MARKUP_BRANCH, serving } from "./site.ts";

const site = serving({
  ...ACME,
  "acme/odd": {
    main: {
      "a b+#%.ts": "const oddly = 1;\n",
      [`${MARKUP}.html`]: `<p>marked ${MARKUP}</p>\n`,
      "wide.js": "\ufeff😀é target()\r\nnext()\r\n",
      "calls.js": `mix(1); mix(2);\nmix(\n  3,\n);\n${lines(5, (n) => `mix(${n + 3});`)}`,
      "many.txt": lines(40, (n) => (n % 4 ? `filler ${n}` : `needle ${n}`)),
      ...Object.fromEntries(Array.from({ length: 45 }, (_, i) => [`pages/${i}.txt`, `paged${"\n".repeat(i + 1)}`])),
    },
    [MARKUP_BRANCH]: { "branch.txt": "elsewhere\n" },
  },
});

const PATHS = ".hit .path";
const box = (page) => page.getByRole("combobox", { name: "Search" });

test("results come while typing, with all a card tells, and Back undoes the whole query", async () => {
  const page = await visit(site);
  await page.keyboard.type("parseC");
  await textsOf(page, PATHS).toContain("config/parse.go");
  await page.keyboard.type("onfig");
  await placeOf(page).toBe("?q=parseConfig");
  await textsOf(page, ".hit mark").toEqual(["parseConfig", "parse_config", "parseConfig"]);
  const card = page.locator(".hit").first();
  expect(await card.innerText()).toMatch(/acme\/api\s*config\/parse.go\s+Go\s+main\s.*[0-9a-f]{7}\s+main\s/s);
  await textsOf(card, ".syntax-keyword").toEqual(["func"]);
  await page.goBack();
  await page.getByRole("heading", { name: "Try it on your code" }).waitFor();
  expect(await box(page).inputValue()).toBe("");
  await page.locator(".tile").first().click();
  await page.locator(".hit mark").first().waitFor();
});

test("the keyboard alone takes a suggestion, opens a result, and comes back", async () => {
  const page = await visit(site, "status");
  await page.keyboard.type("/parse lang:pyt");
  await textsOf(page, "[role=option] code").toEqual(["lang:python"]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await textsOf(page, PATHS).toEqual(["src/load.py"]);
  await page.keyboard.press("Escape");
  await page.keyboard.press("j");
  await focusOf(page).toBe("src/load.py");
  await page.keyboard.press("Enter");
  await textsOf(page, ".selected .code-text").toEqual(["def parse_config(path):"]);
  await page.goBack();
  await textsOf(page, PATHS).toEqual(["src/load.py"]);
  expect(await box(page).inputValue()).toBe("parse lang:python");
});

test("a request that is overtaken is aborted, and the results before it stay meanwhile", async () => {
  const page = await visit(site, "search?q=oddly");
  await textsOf(page, PATHS).toEqual(["a b+#%.ts"]);
  const isSlow = (url) => url.pathname.endsWith("v1/search") && url.searchParams.get("q") === "slow";
  await page.route(isSlow, () => {});
  const asked = page.waitForRequest((request) => isSlow(new URL(request.url())));
  await box(page).fill("slow");
  const slow = await asked;
  await textsOf(page, PATHS).toEqual(["a b+#%.ts"]);
  await box(page).fill("target");
  await textsOf(page, PATHS).toEqual(["wide.js"]);
  await eventually(() => slow.failure()?.errorText).toBe("net::ERR_ABORTED");
});

test("a correction is shown, and one click takes it or refuses it", async () => {
  const page = await visit(site, "search?q=parseConfgi+lang:go");
  await textsOf(page, ".hit .badge").toEqual(["Similar spelling", "Similar spelling"]);
  await link(page, "parseConfig").click();
  await textsOf(page, ".hit .badge").toEqual([]);
  expect(await box(page).inputValue()).toBe("parseConfig lang:go");
  await page.goBack();
  await link(page, "Search for exactly parseConfgi lang:go").click();
  await page.getByText("Nothing matches").waitFor();
  await link(page, "Remove Spelling exact").click();
  await textsOf(page, PATHS).toHaveLength(2);
});

test("facets narrow all of a query to their counts, and become chips that the URL holds", async () => {
  const page = await visit(site, "search?q=parseConfig+OR+oddly");
  await textsOf(page, PATHS).toHaveLength(4);
  await link(page, "Go 2").click();
  await textsOf(page, PATHS).toHaveLength(2);
  await link(page, "Top level 1").click();
  await textsOf(page, PATHS).toEqual(["main.go"]);
  await page.reload();
  await link(page, "Remove Language Go").click();
  await eventually(async () => (await page.locator(PATHS).allTextContents()).sort()).toEqual(["a b+#%.ts", "main.go"]);
  await page.goBack();
  await textsOf(page, PATHS).toEqual(["main.go"]);
});

test("sorting and paging are in the URL, and Back returns to the place on the page", async () => {
  const page = await visit(site, "search?q=paged&exact=true");
  const first = () => eventually(() => page.locator(PATHS).first().textContent());
  await page.getByLabel("Sort by").selectOption("size");
  await first().toBe("pages/44.txt");
  await link(page, "Next").click();
  await first().toBe("pages/24.txt");
  await page.keyboard.press("n");
  await first().toBe("pages/4.txt");
  await page.reload();
  await page.getByText("Page 3 of 3").waitFor();
  await link(page, "Previous").click();
  await first().toBe("pages/24.txt");
  await link(page, "pages/6.txt").scrollIntoViewIfNeeded();
  const top = await page.evaluate(() => scrollY);
  expect(top).toBeGreaterThan(0);
  await link(page, "pages/6.txt").click();
  await page.locator(".code-view").waitFor();
  await page.goBack();
  await eventually(() => page.evaluate(() => scrollY)).toBe(top);
});

test("a card gives more context and more matches, and a hit by its path shows the file's head", async () => {
  const page = await visit(site, "search?q=needle");
  await textsOf(page, ".hit .code-text").toEqual(["needle 4", "needle 8", "needle 12"]);
  await button(page, "7 more matches").click();
  await textsOf(page, ".hit mark").toHaveLength(10);
  await button(page, "More context").click();
  await textsOf(page, ".hit .code-text").toHaveLength(40);
  await button(page, "Less").click();
  await textsOf(page, ".hit .code-text").toHaveLength(10);
  await box(page).fill("readme.md");
  await textsOf(page, ".hit .code-text").toEqual(["# The API"]);
  await textsOf(page, ".hit mark").toEqual(["README.md"]);
});

test("the other kinds of search keep the query", async () => {
  const page = await visit(site, "search?q=parseConfig&exact=true");
  await link(page, "Definitions").click();
  await textsOf(page, PATHS).toEqual(["config/parse.go"]);
  await link(page, "Uses").click();
  await textsOf(page, PATHS).toContain("main.go");
  await link(page, "Paths").click();
  await page.getByText("Nothing matches").waitFor();
  await link(page, "Structure").click();
  await box(page).fill("open($A)");
  await textsOf(page, ".hit mark").toEqual(["open(path)"]);
  await link(page, "tools 1").click();
  await link(page, "Remove Organization tools").waitFor();
  await textsOf(page, ".results[aria-busy=false] .hit mark").toEqual(["open(path)"]);
});

test("structural matches show whole, also two on a line, and the rest on request", async () => {
  const page = await visit(site, "search?q=mix($$$)&mode=structure");
  await textsOf(page, ".hit mark").toEqual(["mix(1)", "mix(2)", "mix(", "3,", ")", "mix(4)", "mix(5)"]);
  await button(page, "3 more matches").click();
  await textsOf(page, ".hit mark").toContain("mix(8)");
  await box(page).fill("mix(((");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").waitFor();
});

test("a highlight is exact after a byte order mark, an emoji and an accent", async () => {
  const page = await visit(site, "search?q=target");
  await textsOf(page, ".hit mark").toEqual(["target"]);
  await textsOf(page, ".hit .code-text").toEqual(["😀é target()"]);
  await link(page, "wide.js").click();
  await textsOf(page, ".code-view .code-text").toEqual(["😀é target()", "next()"]);
});

test("markup in a query, a line, a path, a branch or an error is text, and odd names open the right file", async () => {
  const page = await visit(site);
  const expectNoMarkup = async () => expect(await page.locator("main img").count()).toBe(0);
  await box(page).fill(`"${MARKUP}"`);
  await textsOf(page, ".hit mark").toEqual([MARKUP, MARKUP]);
  await expectNoMarkup();
  await link(page, `${MARKUP}.html`).click();
  await textsOf(page, ".code-view .code-text").toEqual([`<p>marked ${MARKUP}</p>`]);
  await textsOf(page, ".branch-picker option").toEqual(["main", MARKUP_BRANCH]);
  await expectNoMarkup();
  await link(page, "Raw").click();
  await textsOf(page, "body > pre").toEqual([`<p>marked ${MARKUP}</p>\n`]);

  await page.goto("search?q=elsewhere+branch:img");
  await textsOf(page, ".hit .branches").toEqual([MARKUP_BRANCH]);
  await link(page, "branch.txt").click();
  await textsOf(page, ".code-view .code-text").toEqual(["elsewhere"]);

  await box(page).fill(`/${MARKUP}[/`);
  await page.keyboard.press("Enter");
  await textsOf(page, "[role=alert]").toEqual([expect.stringContaining(MARKUP)]);
  await expectNoMarkup();

  await box(page).fill("oddly");
  await link(page, "a b+#%.ts 1").click();
  await link(page, "Remove File name a b+#%.ts").waitFor();
  await link(page, "a b+#%.ts").click();
  await page.reload();
  await textsOf(page, ".selected .code-text").toEqual(["const oddly = 1;"]);
});

test("half a regex keeps the last results, and a lost connection can be tried again", async () => {
  const page = await visit(site, "search?q=oddly");
  await textsOf(page, PATHS).toEqual(["a b+#%.ts"]);
  await box(page).fill("/odd(/");
  await textsOf(page, ".results-bar .problem").toEqual([expect.stringContaining("unclosed group")]);
  await textsOf(page, PATHS).toEqual(["a b+#%.ts"]);
  await page.context().setOffline(true);
  await box(page).fill("target");
  await page.getByText("The server cannot be reached").waitFor();
  await page.context().setOffline(false);
  await button(page, "Try again").click();
  await textsOf(page, PATHS).toEqual(["wide.js"]);
});
