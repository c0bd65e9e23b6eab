import { createRequire } from "node:module";

/** The native binary. The package's own command would start Node first. */
export const astGrepPath: string = createRequire(import.meta.url)("@ast-grep/cli/postinstall.js").resolveBinaryPath();
