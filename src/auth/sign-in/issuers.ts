// What is known of particular providers, and how far the claims that they make of a user are believed.
import { badArgument } from "../../base/errors.ts";
import { foldAddress, type Profile } from "../credentials/identity.ts";

/** Entra ID's tenant of all personal Microsoft accounts. */
const CONSUMERS = "9188040d-6c67-4c5b-b112-36a304b66dad";
const OPEN_HOSTS = new Set([
  "accounts.google.com",
  "api.login.yahoo.com",
  "appleid.apple.com",
  "codeberg.org",
  "discord.com",
  "gitea.com",
  "github.com",
  "gitlab.com",
  "huggingface.co",
  "id.twitch.tv",
  "login.live.com",
  "login.salesforce.com",
  "orcid.org",
  "slack.com",
  "www.facebook.com",
  "www.linkedin.com",
]);

const hostOf = (issuer: string): string => (URL.canParse(issuer) ? new URL(issuer).hostname : "");

export const isGoogle = (issuer: string): boolean => hostOf(issuer) === "accounts.google.com";
const isGmail = (address: string): boolean => /@(gmail|googlemail)\.com$/i.test(address);
export const isEntra = (issuer: string): boolean =>
  /^(login\.(partner\.)?microsoftonline\.(com|us|cn)|(login|sts)\.windows\.net)$/.test(hostOf(issuer));

/** Whether anybody in the world can get an account there. Microsoft's two domains are those for a company's customers. */
export function isOpenIssuer(issuer: string): boolean {
  const host = hostOf(issuer);
  return OPEN_HOSTS.has(host) || /\.(b2clogin|ciamlogin)\.com$/.test(host) || issuer.includes(CONSUMERS);
}

/** A record without `addresses` was stored without a look at `hd`, so it counts for nothing until the next sign-in. */
export const isUncheckedAddress = ({ issuer, email, addresses }: Profile): boolean =>
  !addresses && !!email && isGoogle(issuer) && !isGmail(email);

/** Refuses the endpoints that stand for every tenant, whose owners can give their users any address and any group. */
export function checkIssuer(issuer: string): void {
  const tenant =
    isEntra(issuer) && /^\/(common|organizations|consumers|%7Btenantid%7D)(\/|$)/i.exec(new URL(issuer).pathname);
  if (!tenant) return;
  const remedy = `give your own tenant's, ${new URL(issuer).origin}/TENANT-ID/v2.0`;
  throw badArgument(`this --oidc-issuer would sign in Microsoft accounts of the whole world; ${remedy}`);
}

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
