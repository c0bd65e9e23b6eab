import { jsonLine } from "./printable.ts";

export type Log = (event: string, facts?: object) => void;

/** A line of JSON per event, in which no control character is raw. */
export const logTo =
  (write: (line: string) => void): Log =>
  (event, facts) =>
    write(jsonLine({ time: new Date().toISOString(), event, ...facts }));

export const detailOf = (error: unknown): string => (error instanceof Error && error.stack) || String(error);
