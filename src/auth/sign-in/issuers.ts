// What is known of particular providers.
import { badArgument } from "../../base/errors.ts";
import type { Profile } from "../credentials/identity.ts";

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
export const isGmail = (address: string): boolean => /@(gmail|googlemail)\.com$/i.test(address);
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
