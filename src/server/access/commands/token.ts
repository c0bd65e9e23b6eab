import { type Actions, withActions } from "../../../commands/actions.ts";
import type { Command } from "../../../commands/command.ts";
import type { FlagTable } from "../../../commands/flags/flag.ts";
import { jsonLine } from "../../../commands/search/terminal.ts";
import { linesText, tableText } from "../../../commands/table.ts";
import type { Dowse } from "../../../engine/dowse.ts";
import type { Installation } from "../../../engine/installation.ts";
import { DowseError } from "../../../model/errors.ts";
import { Credentials, infoOf } from "../credentials/credentials.ts";
import { idOf, type Person, peopleCalled, userOf } from "../credentials/holder.ts";
import { personOf, type Token } from "../credentials/part.ts";
import { onInstallation } from "./on-installation.ts";

const flags = {
  group: { value: "NAME", repeats: true, help: "create: let it read what the rules give to this group" },
  admin: { help: "create: let it read everything" },
  days: { value: "NUM", help: "create: let it expire after NUM days (default 90, at most 366)" },
  user: { value: "USER", help: "revoke: all tokens and sessions of the user with this address or sub:ID" },
  json: { help: "create, list: print JSON" },
} as const satisfies FlagTable;

function powersText({ powers }: Token, people: readonly Person[]): string {
  if (!("person" in powers)) return powers.isAdmin ? "administrator" : `groups: ${powers.groups.join(", ")}`;
  return `user: ${people.filter((person) => idOf(person) === powers.person).map(userOf)}`;
}

/** Each gives a line that says what went. */
async function revokeToken(credentials: Credentials, wanted: string): Promise<string> {
  // Somebody's own token may have any name, and must not go in place of the administrator's.
  const isMeant = (token: Token): boolean => token.id === wanted || (token.name === wanted && !personOf(token));
  const leaked = await credentials.findToken(wanted);
  const [token, second] = leaked ? [leaked.token] : (await credentials.all()).tokens.filter(isMeant);
  if (!token) throw new DowseError("not-found", "there is no such token; `dowse token list` shows their ids");
  if (second) throw new DowseError("bad-argument", "several tokens have that name; give an id from `dowse token list`");
  await credentials.revokeToken(token);
  return `Revoked ${token.id} (${token.name})`;
}

async function revokeUser(credentials: Credentials, user: string): Promise<string> {
  const people = peopleCalled((await credentials.all()).people, user);
  if (people.length === 0)
    throw new DowseError("not-found", `${user} has no session or token; \`dowse access list\` shows who has`);
  for (const person of people) await credentials.revokePerson(idOf(person));
  return `Revoked the tokens and sessions of ${user}`;
}

const actions: Actions<typeof flags, Installation> = {
  create: {
    argument: "NAME",
    async run(name, { group: groups = [], admin: isAdmin = false, days, json }, io, installation) {
      if (isAdmin === groups.length > 0) {
        throw new DowseError("bad-argument", "say what the token may read, with either --group NAME or --admin");
      }
      const made = await new Credentials(installation).createToken({ name, days }, { isAdmin, groups });
      await io.stdout.write(json ? jsonLine(made) : `${made.token}\n`);
      await io.stderr.write(
        `Made the token ${made.id}, good until ${made.expiresAt.slice(0, 10)}. It is not shown again.\n`,
      );
      return 0;
    },
  },
  list: {
    async run(_, { json }, io, installation) {
      const { tokens: stored, people } = await new Credentials(installation).all();
      const tokens = stored.map((token) => ({ ...infoOf(token), actsAs: powersText(token, people) }));
      const rows = tokens.map(({ id, name, expiresAt, actsAs }) => [
        id,
        name,
        `until ${expiresAt.slice(0, 10)}`,
        actsAs,
      ]);
      await io.stdout.write(json ? jsonLine({ tokens }) : tableText(rows));
      if (!json && rows.length === 0)
        await io.stderr.write("There are no tokens. Make one with `dowse token create`.\n");
      return 0;
    },
  },
  revoke: {
    argument: "[TOKEN]",
    async run(token, { user }, io, installation) {
      if (!token === !user) throw new DowseError("bad-argument", "revoke takes either a token's id or --user USER");
      const credentials = new Credentials(installation);
      await io.stderr.write(
        linesText([await (user ? revokeUser(credentials, user) : revokeToken(credentials, token))]),
      );
      return 0;
    },
  },
};

export const tokenCommand: Command<Dowse> = {
  ...withActions("token", flags, onInstallation(actions)),
  summary: "Make, list and revoke the API tokens of this machine's server, or of a cluster's",
  details: "Running servers follow at once. A TOKEN is an id, the name of one made here, or the secret itself.",
  examples: [
    ["dowse token create ci --group builders", "Print a token that reads what the rules give to the group builders"],
    ["dowse token revoke --user ada@acme.example", "Sign somebody out everywhere, and revoke their tokens"],
  ],
};
