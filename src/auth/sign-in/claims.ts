import { foldAddress, type Profile } from "../credentials/identity.ts";
import { isGmail, isGoogle } from "./issuers.ts";

export type Claims = Readonly<Record<string, unknown>>;

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

/** A name such as `https://acme.example/groups`, or else a path such as `realm_access.roles`. */
export function claimOf(claims: Claims, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return name.split(".").reduce<unknown>((value, key) => (value as Claims | undefined)?.[key], claims);
}

/** Whether a claim is a distributed one, to be fetched elsewhere. Entra ID makes `groups` so for a member of over 200. */
export const isDistributedClaim = (sources: readonly Claims[], name: string): boolean =>
  sources.every((claims) => claimOf(claims, name) === undefined) &&
  sources.some(({ _claim_names }) => Object.hasOwn(Object(_claim_names), name));

/** Some providers write it as text, and Entra ID has been seen to write a digit. */
const isTrue = (value: unknown): boolean => [true, "true", "True", 1, "1"].includes(value as string);

/** Why the address in these claims may not be its user's, with a remedy. An address and its proof must come together. */
function whyUnverified(issuer: string, { email, email_verified, xms_edov, hd }: Claims): string | undefined {
  if (!isText(email)) return "the provider sent no email claim; have it send one, on Entra ID with xms_edov";
  if (!isTrue(email_verified) && !isTrue(xms_edov)) {
    return email_verified === undefined && xms_edov === undefined
      ? "the provider sent neither email_verified nor xms_edov; on Entra ID, add the optional claim xms_edov to the ID token"
      : `the provider says that ${xms_edov === undefined ? "email_verified" : "xms_edov"} is false; have it verify the address`;
  }
  // Google verifies a consumer account's address once, and the account outlives the mailbox.
  if (!isGoogle(issuer) || isGmail(email) || (isText(hd) && foldAddress(email).endsWith(`@${foldAddress(hd)}`)))
    return undefined;
  return `the Google account is not of that domain's Workspace (hd is ${isText(hd) ? hd : "missing"}); use one that is`;
}

/** `sources` are the ID token and userinfo, and the first that has a claim gives it. `doubt` is about an untrusted address. */
export function profileFrom(issuer: string, subject: string, sources: readonly Claims[], groupsClaim: string) {
  const all = (name: string): unknown[] => sources.map((claims) => claimOf(claims, name));
  const email = sources.find((claims) => !whyUnverified(issuer, claims))?.email as string | undefined;
  const given = ["email", "preferred_username", "upn", "unique_name"].flatMap(all).filter(isText);
  const profile: Profile = {
    issuer,
    subject,
    name: [...all("name"), ...all("preferred_username"), email].find(isText) ?? subject,
    email: email && foldAddress(email),
    addresses: [...new Set(given.filter((address) => address.includes("@")).map(foldAddress))],
    groups: [all(groupsClaim).find((value) => value !== undefined && value !== null)].flat().filter(isText),
  };
  const isDoubted = !email && profile.addresses?.length;
  const doubt = isDoubted ? whyUnverified(issuer, sources.find((claims) => isText(claims.email)) ?? {}) : undefined;
  return { profile, doubt };
}
