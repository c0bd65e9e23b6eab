import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { isRefusal } from "../../auth/refusals.ts";
import { DowseError } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import type { HostEvent } from "../../corpus/sync/sync-service.ts";
import { MAX_WEBHOOK_BYTES } from "../../model/limits.ts";
import { DIALECTS } from "../../sources/hosts/dialects.ts";

/** How far the time of a signed delivery may be from now. */
const TOLERANCE_SECONDS = 300;
/** Bodies are held whole until their signature is checked, so only this many are taken at a time. */
const MAX_DELIVERIES = 16;
/** Where GitHub, Gitea and Forgejo (in `repository`) and GitLab (in `project`) say which repository it is. */
const URL_FIELDS = ["clone_url", "ssh_url", "html_url", "git_http_url", "git_ssh_url", "web_url"];
/** Where GitLab's events about projects and groups, which have no URL, name them. */
const PATH_FIELDS = ["path_with_namespace", "old_path_with_namespace", "full_path", "old_full_path"];
/** The events after which a listing differs: first those of GitHub, Gitea and Forgejo, then GitLab's. */
const LISTING_EVENTS = /^(repository|public|project_(create|destroy|rename|transfer|update)|group_(destroy|rename))$/;
const GITLAB_PUBLIC = 20;
/** Anybody can send deliveries, so only this many refusals are logged in a minute. */
const LOGGED_REFUSALS = 60;

const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();
const isSame = (given: string, wanted: string): boolean => timingSafeEqual(digestOf(given), digestOf(wanted));

/** GitLab's signing tokens, which follow the Standard Webhooks specification. */
function hasStandardSignature(c: Context, body: Buffer, secret: string, signatures: string): boolean {
  const [id, time] = [c.req.header("Webhook-Id"), c.req.header("Webhook-Timestamp")];
  const key = Buffer.from(secret.replace(/^whsec_/, ""), "base64");
  const wanted = `v1,${createHmac("sha256", key).update(`${id}.${time}.`).update(body).digest("base64")}`;
  const isRecent = Math.abs(Date.now() / 1000 - Number(time)) <= TOLERANCE_SECONDS;
  return secret.startsWith("whsec_") && isRecent && signatures.split(" ").some((given) => isSame(given, wanted));
}

function payloadOf(body: Buffer): string {
  const text = body.toString();
  return /^\s*\{/.test(text) ? text : (new URLSearchParams(text).get("payload") ?? "");
}

function isAuthentic(c: Context, body: Buffer, secret: string): boolean {
  const header = (name: string): string | undefined => c.req.header(name);
  const signs = (hex: string, text: Buffer | string): boolean =>
    isSame(hex, createHmac("sha256", secret).update(text).digest("hex"));
  const [gitea, github] = [header("X-Forgejo-Signature") ?? header("X-Gitea-Signature"), header("X-Hub-Signature-256")];
  // Of a form, GitHub signs all, and Gitea only the JSON in it.
  if (gitea !== undefined) return signs(gitea, payloadOf(body));
  if (github !== undefined) return signs(github.replace(/^sha256=/, ""), body);
  return (
    isSame(header("X-Gitlab-Token") ?? "", secret) ||
    hasStandardSignature(c, body, secret, header("Webhook-Signature") ?? "")
  );
}

const textsAmong = (values: unknown[]): string[] => values.filter((value) => typeof value === "string");

function eventOf(c: Context, body: Buffer): HostEvent {
  try {
    const payload = JSON.parse(payloadOf(body));
    const { repository, project, action, event_name } = payload;
    const header = ["X-Forgejo-Event", "X-Gitea-Event", "X-GitHub-Event"]
      .map((name) => c.req.header(name))
      .find(Boolean);
    const changesListing = LISTING_EVENTS.test(header ?? String(event_name));
    const id = project?.id ?? repository?.id;
    return {
      urls: textsAmong(URL_FIELDS.flatMap((field) => [repository?.[field], project?.[field]])),
      id: typeof id === "number" ? id : undefined,
      paths: textsAmong(PATH_FIELDS.map((field) => payload[field])),
      // Gitea's reading covers GitHub's fields, and also an owner that is not public.
      isPrivate:
        (typeof repository?.private === "boolean" && DIALECTS.gitea.read(repository).private) ||
        (project?.visibility_level ?? GITLAB_PUBLIC) !== GITLAB_PUBLIC,
      // An edit may have chosen another default branch.
      isPush: !changesListing || action === "edited",
      changesListing,
    };
  } catch {
    throw new DowseError("bad-argument", "the payload is not a JSON object; set the hook's content type to JSON");
  }
}

function loggingRefusals(log: Log): MiddlewareHandler {
  let [minute, count] = [0, 0];
  return async (c, next) => {
    await next();
    if (!isRefusal(c.error)) return;
    const now = Math.floor(Date.now() / 60_000);
    [minute, count] = [now, now === minute ? count + 1 : 1];
    if (count <= LOGGED_REFUSALS) log("webhook", { outcome: "refused", status: c.res.status, reason: c.error.message });
  };
}

/** Takes a code host's word that a repository has changed. The signature stands in for a sign-in. */
export function webhookRoutes(secret: string | undefined, onEvent: (event: HostEvent) => void, log: Log): Hono {
  let deliveries = 0;
  return new Hono().post(
    "/",
    loggingRefusals(log),
    async (_, next) => {
      if (!secret)
        throw new DowseError("not-found", "webhooks are off; serve named repositories with DOWSE_WEBHOOK_SECRET");
      if (deliveries >= MAX_DELIVERIES)
        throw new DowseError("unavailable", "too many deliveries at once; send it again");
      deliveries++;
      await next().finally(() => deliveries--);
    },
    bodyLimit({
      maxSize: MAX_WEBHOOK_BYTES,
      onError() {
        throw new DowseError("too-large", `the payload has over ${MAX_WEBHOOK_BYTES >> 20} MiB`);
      },
    }),
    async (c) => {
      const body = Buffer.from(await c.req.arrayBuffer());
      if (!isAuthentic(c, body, secret as string))
        throw new DowseError("unauthorized", "the signature is missing or wrong; give the hook the server's secret");
      onEvent(eventOf(c, body));
      // The same whether or not the repository is known.
      return c.json({ accepted: true }, 202);
    },
  );
}
