import { request } from "node:http";
import { expect, onTestFinished } from "vitest";
import { startProvider } from "../auth/provider.ts";
import { bearer, listen, setRules } from "../auth/support.ts";
import { tempTree, writeFiles } from "../support/files.ts";
import { mockHost } from "../support/hosts.ts";
import { openDowse } from "../support/product.ts";
import { bareEnv, makeRemote } from "../support/remotes.ts";
import { startServer, TOKEN } from "../support/server.ts";
import { button, eventually, expectAccessible, link, newTab, test, textsOf } from "./browser.ts";

async function started(...args) {
  const server = await startServer(...args);
  onTestFinished(server.stop);
  return server;
}

test("a directory is served after signing in with the token, also when the session has ended meanwhile", async () => {
  const dir = tempTree({ "notes.txt": "first thought\n" });
  const server = await started(tempTree(), [dir]);
  const page = await newTab(`${server.url}/`);
  const signIn = async () => {
    await page.getByLabel("Token").fill(TOKEN);
    await page.keyboard.press("Enter");
  };
  await page.goto("search?q=thought");
  await expectAccessible(page);
  await signIn();
  await textsOf(page, ".code-text").toEqual(["first thought"]);
  writeFiles(dir, { "notes.txt": "second thought\n" });
  // A request of the page's own would otherwise be the first to meet the ended session.
  await page.waitForLoadState("networkidle");
  await page.context().clearCookies();
  await link(page, "notes.txt").click();
  await signIn();
  await textsOf(page, ".code-view .code-text").toEqual(["second thought"]);
  await button(page, "Account and settings").click();
  await button(page, "Sign out").click();
  await link(page, "Sign in again").waitFor();
  await page.goto("status");
  await page.getByLabel("Token").waitFor();
});

test("behind a proxy, under a base path: single sign-on, links to the code host, failed syncs and API tokens", async () => {
  const remote = makeRemote();
  const commit = remote.commit({ "main.go": "package main\n\nfunc serve() {}\n" });
  const repositories = ["acme/api", "acme/lost"].map((name, id) => ({ id: id + 1, name }));
  const host = await mockHost("gitea", { repositories, root: remote.root });
  const dowse = await openDowse();
  await dowse.addRepository(`gitea:${host.url}/acme`, { env: bareEnv });
  setRules(dowse.home, "admins: { groups: [root] }\n");

  const proxy = await listen();
  const site = `${proxy.url}/code/search`;
  const provider = await startProvider(site, { ada: { name: "Ada", groups: ["root"] } });
  provider.next = "ada";
  const flags = Object.entries({ ...provider.settings.flags, "public-url": site }).map((pair) => `--${pair.join("=")}`);
  const server = await started(dowse.home, flags, provider.settings.env);
  const { port } = new URL(server.url);
  proxy.handler = (incoming, outgoing) => {
    const { url: path, method, headers } = incoming;
    const relay = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request({ host: "127.0.0.1", port, path, method, headers }, relay).on("error", () => outgoing.end()));
  };

  const page = await newTab(`${site}/`, { origins: [provider.endpoint.url] });
  await page.goto("search?q=serve");
  await textsOf(page, ".syntax-keyword").toEqual(["func"]);
  const hostLink = page.getByRole("link", { name: /^Open on / });
  expect(await hostLink.getAttribute("href")).toBe(`${host.url}/acme/api/src/commit/${commit}/main.go#L3`);
  await link(page, "Status").click();
  await textsOf(page, "tbody .badge").toEqual(["Failed", "Indexed"]);
  await textsOf(page, "tbody .problem").toHaveLength(1);

  await button(page, "Account and settings").click();
  await page.getByText("Signed in as Ada").waitFor();
  await link(page, "API tokens").click();
  await page.getByLabel("Name").fill("<b>nightly</b>");
  await button(page, "Create token").click();
  const token = await page.locator(".secret code").textContent();
  const status = async () => (await fetch(`${site}/api/v1/me`, { headers: bearer(token) })).status;
  expect(await status()).toBe(200);
  await textsOf(page, "tbody th").toEqual(["<b>nightly</b>"]);
  await expectAccessible(page);
  await button(page, "Revoke <b>nightly</b>").click();
  await button(page, "Revoke token").click();
  await page.getByText("You have no tokens").waitFor();
  await eventually(status).toBe(401);
});

/** A page of a directory's server, signed in as Ada by a provider. */
async function signedIn(path, configuration) {
  const free = await listen();
  await new Promise((resolve) => free.server.close(resolve));
  const accounts = { ada: { name: "Ada", groups: ["root"] }, kim: { name: "Kim", groups: ["root"] } };
  const provider = await startProvider(free.url, accounts, configuration);
  provider.next = "ada";
  const home = tempTree();
  setRules(home, "admins: { groups: [root] }\n");
  const flags = Object.entries({ ...provider.settings.flags, port: new URL(free.url).port });
  const dir = tempTree({ "notes.txt": "first thought\n" });
  await started(home, [dir, ...flags.map((pair) => `--${pair.join("=")}`)], provider.settings.env);
  const page = await newTab(`${free.url}/`, { origins: [provider.endpoint.url] });
  await page.goto(path);
  return { page, provider };
}

test("a sign-out holds against Back and other windows, and the next sign-in can be somebody else's", async () => {
  const { page, provider } = await signedIn("search?q=thought");
  await textsOf(page, ".code-text").toEqual(["first thought"]);
  const other = await page.context().newPage();
  await other.goto("status");
  await button(other, "Account and settings").waitFor();
  await link(page, "Status").click();
  await button(page, "Account and settings").click();
  await button(page, "Sign out").click();
  for (const window of [page, other]) await link(window, "Sign in again").waitFor();
  await expectAccessible(page);
  await page.goBack({ waitUntil: "commit" });
  await page.waitForURL(/auth\/sign-in/);
  expect([await page.locator("h1").textContent(), provider.asked.length]).toEqual(["You are signed out", 1]);
  provider.next = "kim";
  await link(other, "Sign in again").click();
  await button(other, "Account and settings").click();
  await other.getByText("Signed in as Kim").waitFor();
  expect(new URL(other.url()).pathname).toBe("/status");
});

test("tokens show the day on which they stop, and no click is lost while another is answered", async () => {
  const { page } = await signedIn("tokens", { client: { grant_types: ["authorization_code"] } });
  let answer = Promise.resolve();
  let release = () => {};
  await page.route("**/auth/tokens{,/*}", (route) => answer.then(() => route.continue()));
  async function whileHeldUp(click) {
    answer = new Promise((resolve) => (release = resolve));
    for (const name of ["one", "two"]) await click(name);
    release();
  }
  await page.getByLabel("Name").waitFor();
  await whileHeldUp(async (name) => {
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Expires").selectOption("365");
    await button(page, "Create token").click();
  });
  await textsOf(page, ".secret code").toHaveLength(2);
  await textsOf(page, "tbody th").toEqual(["one", "two"]);
  const times = await page.locator("tbody tr:first-child time").evaluateAll((all) => all.map((time) => time.dateTime));
  expect(times.map((time) => Math.abs(Math.round((Date.parse(time) - Date.now()) / 86_400_000)))).toEqual([0, 30, 365]);
  await expectAccessible(page);
  await whileHeldUp(async (name) => {
    await button(page, `Revoke ${name}`).click();
    await button(page, "Revoke token").click();
  });
  await page.getByText("You have no tokens").waitFor();
  await textsOf(page, ".secret code").toEqual([]);
});
