import { resolve } from "node:path";
import { Credentials } from "../../auth/credentials/credentials.ts";
import { confirmedAtOf, dayOf, findPeople, identityOf, labelOf, type Person } from "../../auth/credentials/identity.ts";
import { mayRead } from "../../auth/principal.ts";
import { draftPolicy, loadPolicy, RULES, warningsOf } from "../../auth/rules/load.ts";
import { bindingsIn, CatalogSnapshot } from "../../auth/rules/policy.ts";
import { DowseError } from "../../base/errors.ts";
import type { Installation } from "../../corpus/installation.ts";
import { loadDocument } from "../../corpus/user-files/documents.ts";
import type { Dowse } from "../../engine/dowse.ts";
import type { FlagTable } from "../../model/flags.ts";
import { type Actions, withActions } from "../cli/actions.ts";
import type { Command } from "../cli/command.ts";
import { linesText, tableText } from "../cli/format.ts";
import { onInstallation } from "./on-installation.ts";

const flags = {
  user: { value: "USER", actions: ["show"], help: "for the signed-in user with this address or sub:ID" },
  group: { value: "NAME", repeats: true, actions: ["show"], help: "for a member of this group" },
} as const satisfies FlagTable;

async function findPerson(installation: Installation, user: string): Promise<Person> {
  const person = findPeople((await new Credentials(installation).all()).people, user).at(-1);
  if (person) return person;
  throw new DowseError("not-found", `${user} is not signed in, so their groups are unknown; ask with --group NAME`);
}

const actions: Actions<typeof flags, Installation> = {
  check: {
    argument: "[FILE]",
    async run(file, _, io, installation) {
      const place = file ? resolve(io.cwd, file) : installation.documents.placeOf(RULES);
      const document = await (file ? loadDocument(place) : installation.documents.read(RULES));
      if (!document)
        throw new DowseError("not-found", `there is no ${place}; without rules, only administrators read anything`);
      const policy = await draftPolicy(installation, document);
      await io.stderr.write(linesText(warningsOf(document, policy)));
      const rows = policy.catalog.all.map((repository) => [
        repository.name,
        repository.isUnreachable
          ? "nobody, as it is unreachable"
          : policy.readersOf(repository).join(", ") || "administrators only",
      ]);
      await io.stdout.write(tableText(rows));
      return 0;
    },
  },
  show: {
    async run(_, { user, group = [] }, io, installation) {
      const identity = user ? identityOf(await findPerson(installation, user)) : { groups: [] };
      const grant = (await loadPolicy(installation)).grantOf({ ...identity, groups: [...group, ...identity.groups] });
      const names = new CatalogSnapshot(await installation.catalog()).all.flatMap((repository) =>
        !repository.isUnreachable && mayRead(grant, repository) ? [repository.name] : [],
      );
      await io.stdout.write(linesText(names));
      return names.length > 0 ? 0 : 1;
    },
  },
  list: {
    async run(_, __, io, installation) {
      const { people } = await new Credentials(installation).all();
      const rows = people.map((person) => [
        labelOf(person),
        person.name,
        `signed in ${dayOf(person.signedInAt)}`,
        person.refusedAt ? `refused ${dayOf(person.refusedAt)}` : `confirmed ${dayOf(confirmedAtOf(person))}`,
        `groups: ${person.groups.join(", ") || "none"}`,
      ]);
      await io.stdout.write(tableText(rows));
      return 0;
    },
  },
  rebind: {
    argument: "NAME",
    async run(name, _, io, installation) {
      await bindingsIn(installation.documents).update(({ bindings }) => {
        const others = bindings.filter((binding) => binding.name !== name.toLowerCase());
        if (others.length < bindings.length) return { bindings: others };
        throw new DowseError(
          "not-found",
          `no rule has given ${name} yet; \`dowse access check\` names those to rebind`,
        );
      });
      await loadPolicy(installation);
      await io.stderr.write(linesText([`Rules for ${name} now mean the repository that has this name`]));
      return 0;
    },
  },
};

export const accessCommand: Command<Dowse> = {
  ...withActions("access", flags, onInstallation(actions)),
  summary: "Check who may read what on this machine's server, or on a cluster's",
  details: "The rules are in DOWSE_HOME/access.yaml. `dowse cluster get rules` prints those of a cluster.",
  examples: [
    ["dowse access check", "Name any mistake in the rules, and list each repository with its readers"],
    ["dowse access show --user ada@acme.example", "List what somebody may read; without flags, what is public"],
    ["dowse access list", "List those who are signed in, with the groups that their provider gave"],
    ["dowse access rebind acme/api", "Pass the rules for a name on to the repository that has it now"],
  ],
};
