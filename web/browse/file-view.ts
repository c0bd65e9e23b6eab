// How a file is being looked at, as it is kept in the URL.
import type { FileAddress } from "../../src/front/http/api-types.ts";
import { hrefOf, type Route } from "../core/router.ts";
import { hashOf, relocated, type Selection, selectionOf } from "./selection.ts";

interface Change {
  readonly ref?: string;
  readonly selection?: Selection;
  readonly name?: string;
  readonly blame?: boolean;
  readonly commit?: string;
  readonly pin?: string;
}

export interface FileView {
  readonly selection?: Selection;
  readonly name?: string;
  readonly showsBlame: boolean;
  /** At which a permanent link was made. */
  readonly commit?: string;
  /** What has happened to that link's line since. */
  readonly drift?: "moved" | "gone";
  href(change: Change): string;
  lineHref(line: number): string;
}

export const addressIn = ({ params }: Route): FileAddress => ({
  repo: params.get("repo") ?? "",
  path: params.get("path") ?? "",
  ref: params.get("ref") ?? undefined,
});

export function fileViewOf(route: Route, lines?: readonly string[]): FileView {
  const [name, pin] = ["name", "pin"].map((key) => route.params.get(key) || undefined);
  const commit = /^[0-9a-f]+$/.exec(route.params.get("commit") ?? "")?.[0];
  const showsBlame = route.params.has("blame");
  const linked = selectionOf(route.hash);
  const selection = linked && pin && lines ? relocated(lines, linked, pin) : linked;
  const drift = selection?.from === linked?.from ? undefined : selection ? "moved" : "gone";
  const href = (change: Change): string => {
    const { selection: chosen, ...params } = { ...addressIn(route), blame: showsBlame, name, selection, ...change };
    return hrefOf("file", params, hashOf(chosen));
  };
  const lineHref = (line: number): string => href({ selection: { from: line, to: line } });
  return { selection, name, showsBlame, commit, drift, href, lineHref };
}
