// What runs on an engine thread.

import type { MessagePort } from "node:worker_threads";
import { mayRead } from "../../../auth/principal.ts";
import { DowseError } from "../../../base/errors.ts";
import { noteGarbage } from "../../../base/pool/garbage.ts";
import { Pool } from "../../../base/pool/pool.ts";
import { narrowed } from "../../../corpus/access.ts";
import { openSource, type SourceOptions } from "../../../engine/source.ts";
import type { Corpus, HeldCorpus } from "../../../model/corpus.ts";
import { NO_ROWS } from "../../../model/repository-filter.ts";
import { search } from "../../../ops/questions.ts";
import { limitCaches } from "../../../store/files/ring-cache.ts";
import { MAX_REPLY_BYTES } from "../limits.ts";
import { detailOf } from "../log.ts";
import { concealing, maskReply } from "./masking.ts";
import { needs } from "./needs.ts";
import type { EngineRole, FromEngine, Question, ToEngine } from "./protocol.ts";
import { type QuestionName, questions } from "./questions.ts";

const LARGE_BYTES = 4 << 20;

/** Of a directory these would read the disk. */
const AS_NAMED: ReadonlySet<QuestionName> = new Set(["grep", "rewrite"]);

function purposeOf<Name extends QuestionName>({ name, args, reader }: Question<Name>): SourceOptions {
  return {
    asNamed: AS_NAMED.has(name),

    need: (languages) => needs[name](args, languages),
    mayRead: (repository) => mayRead(reader.grant, repository),
  };
}

async function bodyOf<Name extends QuestionName>(
  whole: Corpus,
  { name, args, reader: { grant, masksEmail } }: Question<Name>,
  signal: AbortSignal,
  pool: Pool,
): Promise<Uint8Array<ArrayBuffer>> {
  const corpus = narrowed(whole, { key: JSON.stringify(grant), mayRead: (repository) => mayRead(grant, repository) });
  const plain = await questions[name](masksEmail ? concealing(corpus) : corpus, args, signal, pool);
  const reply = masksEmail ? maskReply(plain) : plain;
  const body = reply instanceof Buffer ? new Uint8Array(reply) : new TextEncoder().encode(JSON.stringify(reply));
  if (body.length <= MAX_REPLY_BYTES) return body;
  throw new DowseError("too-large", `the answer has over ${MAX_REPLY_BYTES >> 20} MiB; ask for fewer hits or lines`);
}

/** An abort ends the wait, but not the work: the next question would need the same update of the index. */
function untilAborted(opening: Promise<HeldCorpus>, signal: AbortSignal): Promise<HeldCorpus> {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    opening.then((corpus) => (signal.aborted ? corpus.release() : resolve(corpus)), reject);
  });
}

export function answerQuestions(port: MessagePort, { offer, cacheBytes }: EngineRole): void {
  limitCaches(cacheBytes);
  const pool = new Pool();
  const source = openSource(offer, pool);
  const send = (message: FromEngine): void =>
    port.postMessage(message, message.kind === "answer" ? [message.body.buffer] : []);
  let current = new AbortController();

  async function withView<T>(
    purpose: SourceOptions,
    use: (corpus: Corpus, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    current = new AbortController();
    const { signal } = current;
    // What is said of the index as a whole may name any repository, so it goes to the log.
    const onNotice = (message: string): void => send({ kind: "notice", message });
    const corpus = await untilAborted(source.view({ ...purpose, onNotice, querySignal: signal }), signal);
    return use(corpus, signal).finally(() => corpus.release());
  }

  async function answer({ isAlone, ...question }: Exclude<ToEngine, string>): Promise<void> {
    pool.hasSpareCores = isAlone;
    try {
      const body = await withView(purposeOf(question), (corpus, signal) => bodyOf(corpus, question, signal, pool));
      // Making it has taken as much again. Small answers are left to the collector's own pace.
      if (body.length > LARGE_BYTES) noteGarbage(body.length);
      send({ kind: "answer", body });
    } catch (error) {
      send({
        kind: "failure",
        error: (error instanceof DowseError ? error : new DowseError("internal", detailOf(error))).parts,
      });
    }
  }

  async function close(): Promise<void> {
    await source.close();
    await pool.close();
    port.close();
  }

  port.on("message", (message: ToEngine) => {
    if (message === "cancel") current.abort();
    else void (message === "close" ? close() : answer(message));
  });
  // A first search opens the index and makes its tables. What fails in it fails again for someone who can be told.
  withView({ need: () => NO_ROWS }, (corpus) => search(corpus, "firstSearch", { limit: 1 }))
    .catch(() => {})
    .then(() => send({ kind: "ready" }));
}
