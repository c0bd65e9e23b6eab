import type { View } from "../../../model/view.ts";
import { parseQuery } from "../../../query/parser.ts";
import type { Filter, NamePattern } from "../../../query/query.ts";
import { allowedEdits } from "../../../text/edit-distance.ts";
import { keyOf } from "../../../text/words.ts";
import { rowsOf, within } from "../../scopes.ts";
import { pathTableOf } from "./path-table.ts";

/** The value with each word that no path holds replaced by the nearest one that some path does. */
function respelled(text: string, view: View): string {
  const { words } = pathTableOf(view);
  return text.replace(/[\p{L}\p{N}_]+/gu, (word) => {
    const key = keyOf(word);
    return words.near(key, allowedEdits(key)).sort((a, b) => a.edits - b.edits)[0]?.spelling ?? word;
  });
}

function otherValues({ form, text }: NamePattern, view: View): string[] {
  const relative = text.replace(`${view.root}/`, "").replace(/^\.?\//, "");
  const below = relative.startsWith(view.prefix) ? relative.slice(view.prefix.length) : relative;
  const asRegex = `/${text.replace(/(?<!\\)\//g, "\\/")}/`;
  if (form === "regex") return [text];
  if (form === "whole") return [text, `/${text.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&")}/`];
  const asGlobs = form === "glob" ? [`**/${below}`, `*${below}`, `${below}*`, `*${below}*`] : [];
  const first = /[$(+[\\^|]|\.\*/.test(text) ? [asRegex] : [];
  return [...first, below, text.replaceAll("\\", "/"), ...asGlobs, respelled(below, view)];
}

function otherTexts(filter: Filter, view: View): string[] {
  const prefix = filter.typed.slice(0, filter.typed.indexOf(":") + 1);
  const [row] = rowsOf(within(view.scope, new Uint8Array(view.scope.end).fill(1)));
  if (row === undefined) return [];
  switch (filter.field) {
    case "repo":
      return [`${prefix}${view.snapshot.rows.repository(row)}`];
    case "path":
      return otherValues(filter.value, view).map((value) => prefix + value);
    case "filename":
      return [
        `path:${filter.typed.slice(prefix.length)}`,
        ...otherValues(filter.value, view).map((value) => prefix + value),
      ];
    default:
      return [];
  }
}

/** What someone whose filter matches no file may have meant, likeliest first. */
export function alternativesTo(filter: Filter, view: View): Filter[] {
  return otherTexts(filter, view)
    .filter((text) => !/\s/.test(text) || text.endsWith("/"))
    .map((text) => parseQuery(text).condition)
    .filter((condition) => condition.kind === "filter");
}
