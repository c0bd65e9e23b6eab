/** What --stats and --json count. */
export class GrepStats {
  milliseconds = 0;
  searches = 0;
  searchesWithMatch = 0;
  bytesSearched = 0;
  bytesPrinted = 0;
  matchedLines = 0;
  matches = 0;

  add(more: Omit<GrepStats, "add">): void {
    this.milliseconds += more.milliseconds;
    this.searches += more.searches;
    this.searchesWithMatch += more.searchesWithMatch;
    this.bytesSearched += more.bytesSearched;
    this.bytesPrinted += more.bytesPrinted;
    this.matchedLines += more.matchedLines;
    this.matches += more.matches;
  }
}

const seconds = (milliseconds: number): string => (milliseconds / 1000).toFixed(6);

export function statsText(stats: GrepStats, totalMilliseconds: number): string {
  return `
${stats.matches} matches
${stats.matchedLines} matched lines
${stats.searchesWithMatch} files contained matches
${stats.searches} files searched
${stats.bytesPrinted} bytes printed
${stats.bytesSearched} bytes searched
${seconds(stats.milliseconds)} seconds spent searching
${seconds(totalMilliseconds)} seconds total
`;
}

function durationJson(milliseconds: number): string {
  const nanos = Math.floor((milliseconds % 1000) * 1e6);
  return `{"secs":${Math.floor(milliseconds / 1000)},"nanos":${nanos},"human":"${seconds(milliseconds)}s"}`;
}

export function statsJson(stats: GrepStats): string {
  return (
    `{"elapsed":${durationJson(stats.milliseconds)},"searches":${stats.searches}` +
    `,"searches_with_match":${stats.searchesWithMatch},"bytes_searched":${stats.bytesSearched}` +
    `,"bytes_printed":${stats.bytesPrinted},"matched_lines":${stats.matchedLines},"matches":${stats.matches}}`
  );
}

/** The last line of --json. Unlike the others, ripgrep prints it with its keys sorted. */
export function summaryJson(stats: GrepStats, totalMilliseconds: number): string {
  const data: unknown = JSON.parse(`{"stats":${statsJson(stats)},"elapsed_total":${durationJson(totalMilliseconds)}}`);
  const sorted = (_: string, value: unknown): unknown =>
    value instanceof Object ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return `${JSON.stringify({ type: "summary", data }, sorted)}\n`;
}
