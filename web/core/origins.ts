import type { Hit, Origin } from "../../src/front/http/api-types.ts";
import { get } from "./api.ts";
import { useRequest } from "./use-request.ts";

/** While someone types, results are replaced sooner than this, and git is not run for them. */
const SETTLE_MS = 200;

type File = Pick<Hit, "repo" | "path">;
const keyOf = ({ repo, path }: File): string => `${repo}/${path}`;

async function loadOrigins(files: readonly File[], signal: AbortSignal): Promise<Map<string, Origin>> {
  await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  const found = new Map<string, Origin>();
  for (const repo of new Set(files.map((file) => file.repo))) {
    const path = files.filter((file) => file.repo === repo).map((file) => file.path);
    for (const origin of (await get("origins", { repo, path }, signal)).origins)
      found.set(keyOf({ repo, path: origin.path }), origin);
  }
  return found;
}

/** The origins of files whose answers came without, as those of a served directory do. A page does without them if that fails. */
export function useOrigins(files: readonly File[]): (file: File) => Origin | undefined {
  const key = files.length > 0 ? JSON.stringify(["origins", ...files.map(keyOf)]) : undefined;
  const { data } = useRequest(key, (signal) => loadOrigins(files, signal));
  return (file) => data?.get(keyOf(file));
}
