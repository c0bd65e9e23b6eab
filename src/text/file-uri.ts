import { fileURLToPath } from "node:url";

/** Undefined for a URI that names no file of this machine: one of another scheme, or of another host. */
export function pathOfFileUri(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}
