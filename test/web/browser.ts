import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium } from "playwright-core";
import { afterAll, test as anyTest, expect, onTestFinished } from "vitest";
import { TOKEN } from "../support/server.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((directory) => join(directory, "chromium"))
  .find(existsSync);

/** Only ends a wait that would never be over. */
const PATIENCE_MS = 60_000;

export const hasBrowser = executablePath !== undefined;
export const test = anyTest.skipIf(!hasBrowser);

let launched: Promise<Browser> | undefined;
afterAll(async () => (await launched)?.close());

/** A tab with no cookies. The test fails if it throws, breaks its security policy, or asks for anything from elsewhere. */
export async function newTab(baseURL, { origins = [], ...options } = {}) {
  launched ??= chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const context = await (await launched).newContext({ baseURL, viewport: { width: 1400, height: 800 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`dialog ${dialog.message()}`) && dialog.dismiss());
  page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => {
    if (![baseURL, ...origins].some((start) => request.url().startsWith(start))) faults.push(request.url());
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** A tab that is signed in by the link that `dowse serve` prints, at a page of the application. */
export async function visit(server, path = "", options = {}) {
  const page = await newTab(`${server.url}/`, options);
  await page.request.get(`?token=${TOKEN}`, { headers: { accept: "text/html" } });
  await page.goto(path || "./");
  await page.locator("#main").waitFor();
  return page;
}

export const eventually = (read) => expect.poll(read, { timeout: PATIENCE_MS });
export const textsOf = (page, selector) => eventually(() => page.locator(selector).allTextContents());
export const placeOf = (page) => eventually(() => page.evaluate(() => location.search + location.hash));
export const focusOf = (page) => eventually(() => page.evaluate(() => document.activeElement.textContent));
export const link = (page, name) => page.getByRole("link", { name, exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Runs all of axe-core's default rules in both themes, once nothing is loading. */
export async function expectAccessible(page) {
  await eventually(() => page.locator("[aria-busy=true]").count()).toBe(0);
  await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id} ${node.html} ${node.failureSummary}`),
    );
    expect(found, `${page.url()} in ${colorScheme}`).toEqual([]);
  }
}
