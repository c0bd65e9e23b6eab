import { foldAddress, type Person } from "../credentials/holder.ts";

export type Claims = Readonly<Record<string, unknown>>;

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

/** A name such as `https://acme.example/groups`, or else a path such as `realm_access.roles`. */
function claimOf(claims: Claims, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return name.split(".").reduce<unknown>((value, key) => (value as Claims | undefined)?.[key], claims);
}

/** Whether a claim is a distributed one, to be fetched elsewhere. Entra ID makes `groups` so for a member of over 200. */
export const isWithheld = (sources: readonly Claims[], name: string): boolean =>
  sources.every((claims) => claimOf(claims, name) === undefined) &&
  sources.some(({ _claim_names }) => Object.hasOwn(Object(_claim_names), name));

/** `sources` are the ID token and userinfo, and the first that has a claim gives it. */
export function personFrom(issuer: string, subject: string, sources: readonly Claims[], groupsClaim: string): Person {
  const all = (name: string): unknown[] => sources.map((claims) => claimOf(claims, name));
  // An address and its verification must come together. Some providers write the latter as text.
  const verified = sources.filter(({ email_verified }) => email_verified === true || email_verified === "true");
  const email = verified.map((claims) => claims.email).find(isText);
  return {
    issuer,
    subject,
    name: [...all("name"), ...all("preferred_username"), email].find(isText) ?? subject,
    email: email && foldAddress(email),
    groups: [all(groupsClaim).find((value) => value !== undefined && value !== null)].flat().filter(isText),
    signedInAt: Date.now(),
  };
}
