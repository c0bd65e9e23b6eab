// What runs on an engine thread.

import type { MessagePort } from "node:worker_threads";
import { concealing, maskReply } from "../../auth/masked-corpus.ts";
import { mayRead } from "../../auth/principal.ts";
import { DowseError } from "../../base/errors.ts";
import { detailOf } from "../../base/log.ts";
import { noteGarbage } from "../../base/pool/garbage.ts";
import { Pool } from "../../base/pool/pool.ts";
import { narrowed } from "../../corpus/access.ts";
import { directoryCorpus } from "../../corpus/directories/directory-corpus.ts";
import { namedStampOf } from "../../corpus/embedded/named-rows.ts";
import { Home } from "../../corpus/home.ts";
import { LazyStore } from "../../corpus/installation.ts";
import { openRepositories, type SharedRepositories } from "../../corpus/replication/generation.ts";
import { Replica, WriterClient } from "../../corpus/replication/replica.ts";
import { namedCorpus } from "../../corpus/sync/sync-status.ts";
import type { HeldCorpus } from "../../model/corpus.ts";
import { MAX_REPLY_BYTES } from "../../model/limits.ts";
import type { Repository } from "../../model/repositories.ts";
import { NO_ROWS } from "../../model/repository-filter.ts";
import type { Operation } from "../../ops/operation.ts";
import { limitCaches } from "../../store/files/ring-cache.ts";
import { ask, type CorpusSource, directoriesSource, type ServeConfig } from "../ask.ts";
import type { EngineRole, FromEngine, Question, ToEngine } from "./protocol.ts";

const LARGE_BYTES = 4 << 20;
/** A longer wait for the writer is reported, so that it does not count as the query's cost. */
const NOTICEABLE_WAIT_MS = 50;

/** What a server's threads can be asked, by name. */
export type ServedOperations = Readonly<Record<string, Operation<never>>>;

/** The corpus as one reader sees it. Every operation gets its rows from here, so none filters its own answer. */
function readerSource(open: CorpusSource, { grant, masksEmail }: Question["reader"]): CorpusSource {
  const reader = { key: JSON.stringify(grant), mayRead: (repository: Repository) => mayRead(grant, repository) };
  return async (request) => {
    const whole = await open({ ...request, mayRead: reader.mayRead });
    const corpus = narrowed(whole, reader);
    return { ...(masksEmail ? concealing(corpus) : corpus), release: whole.release };
  };
}

function bodyOf(reply: unknown): Uint8Array<ArrayBuffer> {
  const body = reply instanceof Buffer ? new Uint8Array(reply) : new TextEncoder().encode(JSON.stringify(reply));
  // Making it has taken as much again. Small answers are left to the collector's own pace.
  if (body.length > LARGE_BYTES) noteGarbage(body.length);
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

/** What the writer thread has open. It opens nothing that was not given to the server, whatever else is indexed. */
function replicatedSource(
  { directories }: ServeConfig,
  writer: WriterClient,
  home: Home,
  store: LazyStore,
): CorpusSource {
  if (directories.length === 0) {
    // A sync keeps the writer busy for long stretches, so it is asked only after a change.
    const replica = new Replica(writer, 0, () => namedStampOf(home));
    return async () => {
      const [opened, { repositories, ...held }] = [await store.get(), await replica.hold()];
      return namedCorpus(opened, { ...held, ...openRepositories(repositories as SharedRepositories) });
    };
  }
  return directoriesSource(
    directories.map((directory, index) => ({ ...directory, replica: new Replica(writer, index) })),
    async ({ root, prefix, replica }) => ({
      ...directoryCorpus(await replica.hold(), root, prefix.slice(0, -1)),
      showsNames: true,
    }),
  );
}

export function answerQuestions(port: MessagePort, role: EngineRole, table: ServedOperations): void {
  const { config, cacheBytes, writer } = role;
  limitCaches(cacheBytes);
  const pool = new Pool();
  const resources = { pool, home: new Home(config.home) };
  const store = new LazyStore(resources.home, config.cluster, pool);
  // A cluster's corpus is chosen for each question, so each thread makes its own.
  const isReplicated = !config.cluster || config.directories.length > 0;
  const replicated = replicatedSource(config, new WriterClient(writer, pool), resources.home, store);
  // The files that this thread reads close with the writer.
  if (isReplicated) writer.on("close", () => process.exit());
  const send = (message: FromEngine, transfer: ArrayBuffer[] = []): void => port.postMessage(message, transfer);
  let current = new AbortController();

  // What is said of the index as a whole may name any repository, so it goes to the log.
  const onNotice = (message: string): void => send({ kind: "notice", message });
  const source: CorpusSource = async (request) => {
    if (!isReplicated) return (await store.get()).open(request);
    let hasWaited = false;
    const timer = setTimeout(() => {
      hasWaited = true;
      send({ kind: "waiting", isWaiting: true });
    }, NOTICEABLE_WAIT_MS);
    return replicated(request).finally(() =>
      hasWaited ? send({ kind: "waiting", isWaiting: false }) : clearTimeout(timer),
    );
  };
  const open: CorpusSource = ({ signal, ...request }) =>
    untilAborted(source({ ...request, onNotice, querySignal: signal }), current.signal);

  async function answer({ name, args, reader, asBody, isAlone }: Exclude<ToEngine, string>): Promise<void> {
    pool.hasSpareCores = isAlone;
    current = new AbortController();
    const told: string[] = [];
    const call = {
      signal: current.signal,
      audience: "program",
      onNotice: (notice: string) => told.push(notice),
    };
    try {
      const plain = await ask(table[name], { ...args, ...call } as never, readerSource(open, reader), resources);
      const [value, notices] = (reader.masksEmail ? maskReply([plain, told]) : [plain, told]) as [object, string[]];
      if (!asBody) return send({ kind: "answer", value, notices });
      const body = bodyOf(notices.length > 0 ? { ...value, notices } : value);
      send({ kind: "answer", value: body, notices }, [body.buffer]);
    } catch (error) {
      const failure = error instanceof DowseError ? error : new DowseError("internal", detailOf(error));
      send({ kind: "failure", error: failure.parts });
    }
  }

  async function close(): Promise<void> {
    await store.close();
    await pool.close();
    writer.close();
    port.close();
  }

  port.on("message", (message: ToEngine) => {
    if (message === "cancel") current.abort();
    else void (message === "close" ? close() : answer(message));
  });
  // A first search opens the index and makes its tables. What fails in it fails again for someone who can be told.
  ask(
    table.search,
    { q: "firstSearch", limit: 1 } as never,
    (request) => open({ ...request, repositoryFilter: () => NO_ROWS }),
    resources,
  )
    .catch(() => {})
    .then(() => send({ kind: "ready" }));
}
