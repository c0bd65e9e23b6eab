import type { TokenInfo } from "../../auth/api-types.ts";
import { Credentials, tokenInfoOf } from "../../auth/credentials/credentials.ts";
import { findPeople, labelOf, type Person, personIdOf } from "../../auth/credentials/identity.ts";
import { identityIdOf, personOf, type StoredToken } from "../../auth/credentials/shard.ts";
import { badArgument, DowseError } from "../../base/errors.ts";
import { jsonLine } from "../../base/printable.ts";
import type { Installation } from "../../corpus/installation.ts";
import type { Dowse } from "../../engine/dowse.ts";
import type { FlagTable } from "../../model/flags.ts";
import { type Actions, withActions } from "../cli/actions.ts";
import type { Command } from "../cli/command.ts";
import { counted, linesText, tableText } from "../cli/format.ts";
import { onInstallation } from "./on-installation.ts";

const flags = {
  group: { value: "NAME", repeats: true, actions: ["create"], help: "let it read what the rules give to this group" },
  admin: { actions: ["create"], help: "let it read everything" },
  days: { value: "NUM", actions: ["create"], help: "let it expire after NUM days (default 90, at most 366)" },
  user: { value: "USER", actions: ["revoke"], help: "all tokens and sessions of the user with this address or sub:ID" },
  all: { actions: ["release"], help: "all tokens that are held" },
  json: { actions: ["create", "list"], help: "print JSON" },
} as const satisfies FlagTable;

const HELD_ADVICE = "Revoke those that were revoked after the backup, then run `dowse token release --all`.";

function privilegesText({ powers }: StoredToken, person: Person | undefined): string {
  if (!("person" in powers)) return powers.isAdmin ? "administrator" : `groups: ${powers.groups.join(", ")}`;
  return `user: ${person ? labelOf(person) : powers.person}`;
}

function validityText({ expiresAt, renewableUntil, isHeld }: TokenInfo): string {
  const life = `${Date.parse(expiresAt) > Date.now() ? "until" : "paused since"} ${expiresAt.slice(0, 10)}`;
  const renewal = renewableUntil ? ` (sign-ins renew it up to ${renewableUntil.slice(0, 10)})` : "";
  return `${isHeld ? "held; " : ""}${life}${renewal}`;
}

async function findOneToken(credentials: Credentials, wanted: string): Promise<StoredToken> {
  // Somebody's own token may have any name, and must not go in place of the administrator's.
  const isMeant = (token: StoredToken): boolean => token.id === wanted || (token.name === wanted && !personOf(token));
  const leaked = await credentials.findToken(wanted);
  const [token, second] = leaked ? [leaked.token] : (await credentials.all()).tokens.filter(isMeant);
  if (!token) throw new DowseError("not-found", "there is no such token; `dowse token list` shows their ids");
  if (second) throw badArgument("several tokens have that name; give an id from `dowse token list`");
  return token;
}

/** This and `revokeUser` return lines that say what was revoked. */
async function revokeToken(credentials: Credentials, wanted: string): Promise<string[]> {
  const token = await findOneToken(credentials, wanted);
  await credentials.revokeToken(token);
  return [`Revoked ${token.id} (${token.name})`];
}

async function revokeUser(credentials: Credentials, user: string): Promise<string[]> {
  const people = findPeople((await credentials.all()).people, user);
  if (people.length === 0)
    throw new DowseError("not-found", `${user} has no session or token; \`dowse access list\` shows who has`);
  for (const person of people) await credentials.revokePerson(personIdOf(person));
  return people.map((person) => `Revoked the tokens and sessions of ${labelOf(person)}`);
}

const actions: Actions<typeof flags, Installation> = {
  create: {
    argument: "NAME",
    async run(name, { group: groups = [], admin: isAdmin = false, days, json }, io, installation) {
      if (isAdmin === groups.length > 0) {
        throw badArgument("say what the token may read, with either --group NAME or --admin");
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
      const peopleById = new Map(people.map((person) => [personIdOf(person), person]));
      const tokens = stored.map((token) => {
        const person = peopleById.get(identityIdOf(token));
        return { ...tokenInfoOf(token, person), actsAs: privilegesText(token, person) };
      });
      const rows = tokens.map((token) => [token.id, token.name, validityText(token), token.actsAs]);
      await io.stdout.write(json ? jsonLine({ tokens }) : tableText(rows));
      if (!json && rows.length === 0)
        await io.stderr.write("There are no tokens. Make one with `dowse token create`.\n");
      if (tokens.some(({ isHeld }) => isHeld))
        await io.stderr.write(`Held tokens came back with a backup, and are refused. ${HELD_ADVICE}\n`);
      return 0;
    },
  },
  revoke: {
    argument: "[TOKEN]",
    async run(token, { user }, io, installation) {
      if (!token === !user) throw badArgument("revoke takes either a token's id or --user USER");
      const credentials = new Credentials(installation);
      await io.stderr.write(linesText(await (user ? revokeUser(credentials, user) : revokeToken(credentials, token))));
      return 0;
    },
  },
  hold: {
    async run(_, __, io, installation) {
      await new Credentials(installation).holdAll();
      await io.stderr.write(`All sessions have ended, and all tokens are held. ${HELD_ADVICE}\n`);
      return 0;
    },
  },
  release: {
    argument: "[TOKEN]",
    async run(wanted, { all }, io, installation) {
      if (!wanted === !all) throw badArgument("release takes either a token's id or --all");
      const credentials = new Credentials(installation);
      const tokens = all ? (await credentials.all()).tokens : [await findOneToken(credentials, wanted)];
      const held = tokens.filter(({ isHeld }) => isHeld);
      await credentials.release(held);
      await io.stderr.write(`Released ${counted(held.length, "token")}\n`);
      return 0;
    },
  },
};

export const tokenCommand: Command<Dowse> = {
  ...withActions("token", flags, onInstallation(actions)),
  summary: "Make, list and revoke the API tokens of this machine's server, or of a cluster's",
  details: `Running servers follow at once. A TOKEN is an id, the name of one made here, or the secret itself. Tokens that come
back with a restored backup are held until they are released. After rolling back a whole disk, hold them by hand.`,
  examples: [
    ["dowse token create ci --group builders", "Print a token that reads what the rules give to the group builders"],
    ["dowse token revoke --user ada@acme.example", "Sign somebody out everywhere, and revoke their tokens"],
    ["dowse token release --all", "After a restore, let the tokens that you have not revoked work again"],
  ],
};
