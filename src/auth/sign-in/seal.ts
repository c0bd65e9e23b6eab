// Authenticated encryption of short texts: base64url of a 12-byte nonce, the 16-byte tag of AES-256-GCM, and the ciphertext.

import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { tryOr } from "../../base/errors.ts";
import type { AccessSettings } from "../settings.ts";

const [NONCE_BYTES, TAG_BYTES] = [12, 16];

/** What refresh tokens are encrypted with. All servers have it, and no backup does. */
export const serverSecretOf = ({ env }: AccessSettings): string | undefined =>
  env.DOWSE_OIDC_CLIENT_SECRET?.trim() || env.DOWSE_TOKEN?.trim() || undefined;

/** A 256-bit key, derived from the secret by HKDF. Each purpose gives an independent key. */
export const derivedKey = (secret: string, purpose: string): Buffer =>
  Buffer.from(hkdfSync("sha256", secret, purpose, "dowse", 32));

export function seal(text: string, key: Buffer): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", key, nonce);
  const body = Buffer.concat([cipher.update(text), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64url");
}

/** Undefined if it was sealed with another key, or changed since. */
export function unseal(sealed: string, key: Buffer): string | undefined {
  const bytes = Buffer.from(sealed, "base64url");
  return tryOr(undefined, () => {
    const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
  });
}
