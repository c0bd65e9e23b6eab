import { useLayoutEffect, useState } from "preact/hooks";
import type { ColourReply, ColourRequest, Colours } from "./tokens.ts";

/** The hashed name of the worker's bundle, which the build fills in. */
declare const COLOUR_WORKER: string;

/** A grammar's regexes can backtrack without end. A worker that is silent for so long is replaced. */
const STUCK_MS = 15_000;
/** Text waits this long for its colours, so that it does not show plain first. */
const PATIENCE_MS = 150;

const waiting = new Map<number, (colours: Colours) => void>();
const known = new WeakMap<readonly string[], Colours>();
let worker: Worker | undefined;
let watchdog: number | undefined;
let lastId = 0;

function giveUp(): void {
  worker?.terminate();
  worker = undefined;
  for (const resolve of waiting.values()) resolve([]);
  waiting.clear();
}

function watch(): void {
  clearTimeout(watchdog);
  if (waiting.size > 0) watchdog = window.setTimeout(giveUp, STUCK_MS);
}

/** Starts the worker, which is worth doing before there is anything to colour. */
export function colourWorker(): Worker {
  if (worker) return worker;
  worker = new Worker(new URL(COLOUR_WORKER, document.baseURI), { type: "module" });
  worker.onerror = giveUp;
  worker.onmessage = ({ data }: MessageEvent<ColourReply>) => {
    waiting.get(data.id)?.(data.colours);
    waiting.delete(data.id);
    watch();
  };
  return worker;
}

const asked = new WeakMap<readonly string[], Promise<void>>();

function colour(language: string | null, lines: readonly string[]): Promise<void> {
  if (!language) return Promise.resolve();
  const done =
    asked.get(lines) ??
    new Promise<Colours>((resolve) => {
      waiting.set(++lastId, resolve);
      colourWorker().postMessage({ id: lastId, language, lines } satisfies ColourRequest);
      if (waiting.size === 1) watch();
    }).then((colours) => void known.set(lines, colours));
  asked.set(lines, done);
  return done;
}

/** Resolves when `useColours` has the colours of these very arrays at hand, or when that takes too long. */
export async function precolour(texts: readonly (readonly [string | null, readonly string[]])[]): Promise<void> {
  const all = Promise.all(texts.map(([language, lines]) => colour(language, lines)));
  await Promise.race([all, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
}

/** The colours of consecutive lines, once they are known. Nothing is asked for without a language. */
export function useColours(language: string | null, lines: readonly string[]): Colours | undefined {
  const [, setArrived] = useState<Colours>();
  useLayoutEffect(() => {
    if (!known.has(lines)) colour(language, lines).then(() => setArrived(known.get(lines)));
  }, [language, lines]);
  return known.get(lines);
}
