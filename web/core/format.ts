export const number = (count: number): string => count.toLocaleString("en");

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${number(count)} ${count === 1 ? one : many}`;

export function bytes(size: number): string {
  if (size < 1000) return counted(size, "byte");
  return size < 1e6 ? `${(size / 1e3).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

const SECONDS = { year: 31_557_600, month: 2_629_800, day: 86_400, hour: 3600, minute: 60 };

/** "3 days ago", "in 5 minutes". */
export function relativeTime(date: Date): string {
  const seconds = (date.getTime() - Date.now()) / 1000;
  const [unit, length] = Object.entries(SECONDS).find(([, length]) => Math.abs(seconds) >= length) ?? [];
  if (!unit || !length) return seconds > 5 ? "in a moment" : "just now";
  const span = counted(Math.floor(Math.abs(seconds) / length), unit);
  return seconds > 0 ? `in ${span}` : `${span} ago`;
}

/** The server's messages start in lower case, as a command's do. A first word that may be the user's stays as it is. */
export const sentence = (message: string): string =>
  message.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());

export const shortCommit = (id: string): string => id.slice(0, 7);

/** A path's directory, with its slash, and its last part. */
export function splitPath(path: string): [directory: string, name: string] {
  const at = path.lastIndexOf("/") + 1;
  return [path.slice(0, at), path.slice(at)];
}
