import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commandLine } from "../support/product.ts";
import { makeRemote } from "../support/remotes.ts";

const CODE = `package p

// TODO: backoff
func parseConfig() error {
	return nil
}

func load() { retry(parseConfig()) }
`;

test.each(["ripgrep", "zoekt", "fess"])("every query in from-%s.md finds something", (tool) => {
  const remote = makeRemote();
  remote.commit({ "src/config.go": CODE });
  const { shell } = commandLine();
  expect(shell(remote.work, `dowse repo add ${remote.url} && dowse index`).status).toBe(0);
  const page = readFileSync(new URL(`../../docs/from-${tool}.md`, import.meta.url), "utf8");
  const commands = page.match(/(?<=`)dowse (search|grep|def|refs|files|match|rewrite) [^`]+(?=`)/g);
  const queries = commands.filter((command) => !command.includes("QUERY"));
  expect(queries.length).toBeGreaterThan(10);
  for (const command of queries)
    expect(shell(remote.work, command), command).toMatchObject({ status: 0, stdout: expect.stringMatching(/\S/) });
});
