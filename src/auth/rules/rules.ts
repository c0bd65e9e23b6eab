import type { Profile } from "../credentials/identity.ts";

/** `user:ADDRESS`, `user:*@DOMAIN`, `user:sub:ID`, `group:NAME` or `public`. */
export type Grantee = string;

export const PUBLIC: Grantee = "public";
export const userGrantee = (user: string): Grantee => `user:${user}`;
export const groupGrantee = (group: string): Grantee => `group:${group}`;

/** A repository's name, or a pattern for names, as a rule has it. */
export interface RepositorySelector {
  readonly text: string;
  readonly line: number;
  /** Only a pattern has it. */
  readonly matches?: (name: string) => boolean;
}

export interface AccessRule {
  readonly to: readonly Grantee[];
  readonly repositories: readonly RepositorySelector[];
  readonly directories: boolean;
}

export interface AccessRules {
  readonly admins: readonly Grantee[];
  readonly publicHosts: readonly string[];
  /** The `public` list is one of these rules. */
  readonly rules: readonly AccessRule[];
}

export const NO_RULES: AccessRules = { admins: [], publicHosts: [], rules: [] };

/** The attributes of a user or token that rules can match. */
export interface RuleSubject {
  readonly groups: readonly string[];
  readonly person?: Profile;
}

/** Every grantee that matches a subject. */
export function granteesOf({ groups, person }: RuleSubject): Grantee[] {
  const users = person ? [`sub:${person.subject}`] : [];
  // An address such as `sub:x@acme.example` must not pass for a subject.
  if (person?.email?.includes("@") && !person.email.startsWith("sub:")) {
    users.push(person.email, `*${person.email.slice(person.email.lastIndexOf("@"))}`);
  }
  return [PUBLIC, ...users.map(userGrantee), ...groups.map(groupGrantee)];
}
