import { expect } from "vitest";
import { button, expectAccessible, link, test, visit } from "./browser.ts";
import { ACME, serving } from "./site.ts";

const site = serving(ACME);

const FILE = "file?repo=acme/api&path=config/parse.go";

/** Each page, with what shows once it is complete. */
const PAGES = [
  ["", ".tile"],
  ["search?q=parseConfgi&org=acme", ".hit .syntax-keyword"],
  ["search?q=func+$F($$$)+$R+{+$$$+}&mode=structure", "mark .syntax-keyword"],
  ["search?q=/(/", "[role=alert]"],
  ["tree?repo=acme/api", ".listing"],
  [`${FILE}#L8`, ".syntax-keyword"],
  [`${FILE}&blame=true&name=Settings#L4`, ".blame b"],
  ["status", "tbody tr"],
  ["absent", ".blank"],
];

test.for(PAGES)("/%s has no violation in either theme", async ([path, sign]) => {
  const page = await visit(site, path);
  await page.locator(sign).first().waitFor();
  await expectAccessible(page);
});

test("suggestions, the menu and a dialog have none, and the chosen theme is kept", async () => {
  const page = await visit(site);
  await page.keyboard.type("pars");
  await page.getByRole("option", { name: /parseConfig/ }).waitFor();
  await page.keyboard.press("ArrowDown");
  await expectAccessible(page);
  await button(page, "Account and settings").click();
  await expectAccessible(page);
  await button(page, "Keyboard shortcuts").click();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await button(page, "Account and settings").click();
  const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  expect(await background()).not.toBe("rgb(255, 255, 255)");
  await button(page, "Light theme").click();
  await page.reload();
  expect(await background()).toBe("rgb(255, 255, 255)");
});

test("on a phone nothing is wider than the screen, and facets, tree and outline open on request", async () => {
  const page = await visit(site, "search?q=parseConfgi", { viewport: { width: 340, height: 700 }, hasTouch: true });
  const expectFit = async () => expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
  await button(page, "Filters").tap();
  await link(page, "Go 2").tap();
  await link(page, "Remove Language Go").waitFor();
  await expectAccessible(page);
  await link(page, "main.go").tap();
  await button(page, "Files").tap();
  await button(page, "config").tap();
  await link(page, "parse.go").tap();
  await page.getByText("Settings are read once").waitFor();
  await button(page, "Outline").tap();
  await link(page, "Port field").waitFor();
  await expectAccessible(page);
  for (const [path, sign] of PAGES) {
    await page.goto(path || "./");
    await page.locator(sign).first().waitFor();
    await expectFit();
  }
});
