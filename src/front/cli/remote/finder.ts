import type { Io } from "../io.ts";
import type { Finder } from "./pages.ts";

/** Who answers: the server that `--server` names, or else this machine's engine. */
export async function finderFor({ server }: { readonly server?: string }, io: Io, dowse: Finder): Promise<Finder> {
  if (server === undefined) return dowse;
  const [{ Client }, { finderOn }] = await Promise.all([import("./client.ts"), import("./pages.ts")]);
  return finderOn(new Client(server, io));
}
