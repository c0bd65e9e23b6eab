import type { Profile } from "../credentials/holder.ts";

/** `user:ADDRESS`, `user:*@DOMAIN`, `user:sub:ID`, `group:NAME` or `public`. */
export type Grantee = string;

export const PUBLIC: Grantee = "public";
export const userGrantee = (user: string): Grantee => `user:${user}`;
export const groupGrantee = (group: string): Grantee => `group:${group}`;

/** A repository's name, or a pattern for names, as a rule has it. */
export interface Selector {
  readonly text: string;
  readonly line: number;
  /** Only a pattern has it. */
  readonly matches?: (name: string) => boolean;
}

export interface Rule {
  readonly to: readonly Grantee[];
  readonly repositories: readonly Selector[];
  readonly directories: boolean;
}

export interface Rules {
  readonly admins: readonly Grantee[];
  readonly publicHosts: readonly string[];
  /** The public repositories are one of them. */
  readonly rules: readonly Rule[];
}

export const NO_RULES: Rules = { admins: [], publicHosts: [], rules: [] };

/** What rules go by. */
export interface Asker {
  readonly groups: readonly string[];
  readonly person?: Profile;
}

/** Everything that rules may call somebody. */
export function granteesOf({ groups, person }: Asker): Grantee[] {
  const users = person ? [`sub:${person.subject}`] : [];
  // An address such as `sub:x@acme.example` must not pass for a subject.
  if (person?.email?.includes("@") && !person.email.startsWith("sub:")) {
    users.push(person.email, `*${person.email.slice(person.email.lastIndexOf("@"))}`);
  }
  return [PUBLIC, ...users.map(userGrantee), ...groups.map(groupGrantee)];
}
