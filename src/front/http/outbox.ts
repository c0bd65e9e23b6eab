// Sends answers, and bounds the memory that large ones take while their clients read them.
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { AccessEnv } from "../../auth/principal.ts";
import { DowseError } from "../../base/errors.ts";
import { noteGarbage } from "../../base/pool/garbage.ts";
import { MAX_STALL_MS, MAX_UNSENT_BYTES } from "../../model/limits.ts";

/** A smaller body fits the first packets of a connection, and compressing it would take longer than it saves. */
const COMPRESS_FROM_BYTES = 32 << 10;
/** A body of one piece is written at once, as the socket's buffer holds it. */
const PIECE_BYTES = 256 << 10;
/** A client that has read nothing for so long gives way to an answer that waits for room. */
const GIVE_WAY_MS = 3000;
const POLL_MS = 50;

const compressed = promisify(gzip);

type Body = Uint8Array<ArrayBuffer>;

interface Delivery {
  bytes: number;
  /** When the client last took a piece. Unset until there is something to take. */
  readAt?: number;
}

/** The large answers of this process that are being sent. */
const deliveries = new Map<ServerResponse, Delivery>();
/** Those that wait for room. The latest is served first, or clients that never read would hold up all who come after them. */
const waiting: ServerResponse[] = [];
/** When one of them last got room. */
let movedAt = 0;

/** Whether so many more bytes fit, once the clients that have stopped reading are dropped as far as that takes. */
function makeRoom(bytes: number): boolean {
  let excess = [...deliveries.values()].reduce((sum, delivery) => sum + delivery.bytes, bytes - MAX_UNSENT_BYTES);
  for (const [response, { bytes, readAt }] of deliveries) {
    if (excess <= 0 || readAt === undefined || performance.now() - readAt < GIVE_WAY_MS) continue;
    excess -= bytes;
    deliveries.delete(response);
    response.destroy();
  }
  return excess <= 0;
}

function reserve(response: ServerResponse, bytes: number): Delivery {
  const delivery = { bytes };
  if (!response.destroyed) deliveries.set(response, delivery);
  response.once("close", () => {
    deliveries.delete(response);
    noteGarbage(bytes);
  });
  return delivery;
}

/** Gives up only when the whole queue stands still. */
async function waitForRoom(response: ServerResponse, bytes: number): Promise<Delivery> {
  const since = performance.now();
  waiting.push(response);
  try {
    while (waiting.at(-1) !== response || !makeRoom(bytes)) {
      if (response.destroyed || performance.now() - Math.max(since, movedAt) > MAX_STALL_MS)
        throw new DowseError("unavailable", "too many large answers are being sent; try again shortly", {
          retrySeconds: 5,
        });
      await sleep(POLL_MS);
    }
    movedAt = performance.now();
    return reserve(response, bytes);
  } finally {
    waiting.splice(waiting.indexOf(response), 1);
  }
}

/** A body that finds no room is dropped, and only its size is given. */
async function admitted(response: ServerResponse, answer: () => Promise<Body>): Promise<[Body, Delivery?] | number> {
  const body = await answer();
  if (body.length <= PIECE_BYTES) return [body];
  if (makeRoom(body.length)) return [body, reserve(response, body.length)];
  noteGarbage(body.length);
  return body.length;
}

function piecesOf(body: Body, delivery: Delivery): ReadableStream<Uint8Array> {
  let sent = 0;
  delivery.bytes = body.length;
  return new ReadableStream({
    pull(stream) {
      delivery.readAt = performance.now();
      stream.enqueue(body.subarray(sent, sent + PIECE_BYTES));
      sent += PIECE_BYTES;
      if (sent >= body.length) stream.close();
    },
  });
}

/** Responds with what `answer` gives. A large answer that has to wait for room is asked for again, so that it waits without memory. */
export async function send(c: Context<ServerEnv>, answer: () => Promise<Body>, type: string): Promise<Response> {
  const response = c.env.outgoing as ServerResponse;
  const first = await admitted(response, answer);
  const delivery = typeof first === "number" ? await waitForRoom(response, first) : first[1];
  const plain = typeof first === "number" ? await answer() : first[0];
  const isCompressed = plain.length >= COMPRESS_FROM_BYTES && acceptsEncoding(c, "gzip");
  const body = isCompressed ? await compressed(plain, { level: 1 }) : plain;
  const headers = {
    "Content-Type": type,
    Vary: "Accept-Encoding",
    ...(isCompressed && { "Content-Encoding": "gzip" }),
  };
  if (!delivery) return c.body(body, 200, headers);
  return c.body(piecesOf(body, delivery), 200, { ...headers, "Content-Length": String(body.length) });
}

/** What a handler behind the guard knows of its request. */
export interface ServerEnv extends AccessEnv {
  Bindings: HttpBindings;
}

export function acceptsEncoding(c: Context, encoding: string): boolean {
  const offers = c.req.header("Accept-Encoding")?.split(",") ?? [];
  return offers.some((offer) => offer.split(";")[0].trim() === encoding && !/;\s*q=0(\.0*)?\s*$/.test(offer));
}
