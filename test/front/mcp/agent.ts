import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { tempTree } from "../../support/files.ts";
import { bin } from "../../support/product.ts";

/** The official client on a transport. `ask` gives a tool's text, which for a failure starts with "error: ". */
export async function connect(transport, options = {}, prepare = (_client) => {}) {
  const client = new Client({ name: "test", version: "1" }, options);
  prepare(client);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const askOnce = async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return (isError ? "error: " : "") + content[0].text;
  };
  // On a busy machine even a small tree's index may keep the first question waiting.
  const ask = async (name, input) => {
    const answer = await askOnce(name, input);
    return answer.startsWith("[not searched yet") ? ask(name, input) : answer;
  };
  return { client, ask, askOnce };
}

/** The built `dowse mcp`. */
export function startAgent(args, { cwd = "/", env = {}, options, prepare } = {}) {
  const command = {
    command: process.execPath,
    args: [bin, "mcp", ...args],
    cwd,
    env: { DOWSE_HOME: tempTree(), ...env },
  };
  return connect(new StdioClientTransport(command), options, prepare);
}

/** Every answer to a question, by following what each says of how to go on. */
export async function allAnswers(ask, name, input) {
  const answers = [await ask(name, input)];
  const asked = { ...input };
  for (;;) {
    const [, changes] = /\[truncated.* repeat with (.*)\]$/.exec(answers.at(-1)) ?? [];
    if (!changes) return answers;
    for (const [key, value] of changes.split(" and ").map((change) => change.split(" ")))
      asked[key] = key === "cursor" ? value : Number(value);
    answers.push(await ask(name, asked));
  }
}

export const project = {
  "config/parse.go":
    "package config\n\nfunc ParseConfig(path string) {\n\tloadConfigFile(path)\n}\n\nfunc loadConfigFile(path string) {}\n",
  "main.go": 'package main\n\nfunc main() {\n\tconfig.ParseConfig("a") // ParseConfig\n}\n',
};
