// The pages of an owner's last listing, with their ETags. A host then answers 304 for each page that is as it was, which
// GitHub does not count against the rate limit. An owner has one file, which is used only with the credentials that made it.
import { createHash, randomBytes, randomUUID, scrypt } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { errnoOf } from "../../base/errors.ts";

const KEPT_UNUSED_MS = 30 * 86_400_000;

export interface CachedPage {
  readonly etag: string;
  readonly link: string;
  readonly items: readonly unknown[];
}

const checksumOf = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Slow to compute, so that a password among the credentials cannot be guessed from it. */
const fingerprintOf = async (identity: string, salt: string): Promise<string> =>
  ((await promisify(scrypt)(identity, salt, 16)) as Buffer).toString("hex");

/** A listing works without its cache. */
function ignoreSystemError(error: unknown): undefined {
  if (!errnoOf(error)) throw error;
}

/** A file is four lines: a salt, the fingerprint of the identity, the checksum of the last line, and the pages by URL as JSON. */
export class PageCache {
  readonly #file: string;
  readonly #identity: string;
  #old = new Map<string, CachedPage>();
  readonly #used = new Map<string, CachedPage>();

  /** `identity` is all that pages depend on besides their URL: the credentials, and which fields are kept. */
  constructor(dir: string, owner: string, identity: string) {
    this.#file = join(dir, checksumOf(owner).slice(0, 20));
    this.#identity = identity;
  }

  async load(): Promise<this> {
    const text = await readFile(this.#file, "utf8").catch(ignoreSystemError);
    const [salt, fingerprint, checksum, pages = ""] = text?.split("\n") ?? [];
    if (checksum === checksumOf(pages) && fingerprint === (await fingerprintOf(this.#identity, salt)))
      this.#old = new Map(JSON.parse(pages));
    return this;
  }

  get(url: URL): CachedPage | undefined {
    return this.#old.get(url.href);
  }

  set(url: URL, page: CachedPage): void {
    this.#used.set(url.href, page);
  }

  /** Keeps only the pages that were set, so a file is never larger than one listing. */
  async save(): Promise<void> {
    await (this.#used.size > 0 ? this.#write() : rm(this.#file, { force: true })).catch(ignoreSystemError);
  }

  async #write(): Promise<void> {
    const [dir, next] = [dirname(this.#file), `${this.#file}.${randomUUID()}`];
    const [salt, pages] = [randomBytes(16).toString("hex"), JSON.stringify([...this.#used])];
    const lines = [salt, await fingerprintOf(this.#identity, salt), checksumOf(pages), pages];
    await mkdir(dir, { recursive: true, mode: 0o700 });
    try {
      await writeFile(next, lines.join("\n"), { mode: 0o600 });
      await rename(next, this.#file);
    } finally {
      await rm(next, { force: true });
    }
    // The folder may hold other things too.
    for (const name of (await readdir(dir)).filter((one) => /^[0-9a-f]{20}(\.[0-9a-f-]{36})?$/.test(one))) {
      if ((await stat(join(dir, name))).mtimeMs < Date.now() - KEPT_UNUSED_MS) await rm(join(dir, name));
    }
  }
}
