import type { DefinitionsStatus } from "../../../corpus/status.ts";
import type { IndexSummary } from "../../../store/commit/summary.ts";
import { counted, grouped, sizeText } from "../amounts.ts";

const SHOWN_OMISSIONS = 10;

export function contentsText({ files, binaryFiles, bytes }: Omit<IndexSummary, "root">): string {
  const binary = binaryFiles > 0 ? ` (${grouped(binaryFiles)} binary, found by path only)` : "";
  return `${counted(files, "file")}${binary}, ${sizeText(bytes)} of text`;
}

export function definitionsText({ parsed, pending, withErrors }: DefinitionsStatus): string {
  const errors = withErrors > 0 ? ` (${grouped(withErrors)} with syntax errors, near which some may be missing)` : "";
  const rest =
    pending > 0 ? `; ${grouped(pending)} more are parsed when a query needs them, or by \`dowse index\`` : "";
  return `definitions of ${counted(parsed, "file")}${errors}${rest}`;
}

export function omissionLines({ omissions }: Pick<IndexSummary, "omissions">): string[] {
  const lines = omissions.slice(0, SHOWN_OMISSIONS).map(({ path, reason }) => `  left out ${path || "."}: ${reason}`);
  const more = omissions.length - lines.length;
  return more > 0 ? [...lines, `  and ${grouped(more)} more, which \`dowse status --json\` lists`] : lines;
}
