import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Connection, WorkDoneProgressServerReporter } from "vscode-languageserver";
import { DowseError } from "../../base/errors.ts";
import { pathInside } from "../../base/platform.ts";
import type { Dowse } from "../../engine/dowse.ts";
import { FirstIndex, percentOf } from "../../engine/first-index.ts";
import type { Draft } from "../../ops/symbols/draft.ts";
import { realPath } from "../../sources/entries.ts";
import { pathOfFileUri } from "../../text/paths.ts";

/** What is no file, such as an untitled buffer, goes by its URI. */
const pathOfUri = (uri: string): string => pathOfFileUri(uri) ?? uri;

/** One directory of a workspace, as one request sees it. */
export interface Folder {
  readonly dir: string;
  readonly drafts: ReadonlyMap<string, Draft>;
  /** The path of the document that the request is about, or its URI if it lies outside this folder. */
  readonly from: string | undefined;
  uriOf(path: string): string;
}

/** Without symbolic links. A new buffer's file and directories may not exist yet. */
function resolved(path: string): string {
  if (existsSync(path)) return realPath(path);
  return dirname(path) === path ? path : join(resolved(dirname(path)), basename(path));
}

/** An editor may name a folder through a link and its files without, or the other way round. */
function pathBelow(dir: string, path: string): string | undefined {
  if (!isAbsolute(path)) return undefined;
  return pathInside(dir, path) ?? pathInside(resolved(dir), resolved(path));
}

function indexWithProgress(
  { window, console }: Connection,
  dowse: Dowse,
  dir: string,
  initialized: Promise<unknown>,
): FirstIndex {
  let reporter: Promise<WorkDoneProgressServerReporter | undefined> | undefined;
  const begin = async (): Promise<WorkDoneProgressServerReporter> => {
    await initialized;
    const created = await window.createWorkDoneProgress();
    created.begin(`Indexing ${basename(dir)}`, 0);
    return created;
  };
  const index = new FirstIndex(dowse, dir, {
    onNotice: (message) => console.warn(message),
    onProgress(progress) {
      reporter ??= begin().catch(() => undefined);
      void reporter.then((bar) => bar?.report(percentOf(progress)));
    },
  });
  void index.done.then(async () => (await reporter)?.done());
  return index;
}

/** The editor's directories and open documents. */
export class Workspace {
  readonly #dowse: Dowse;
  readonly #indexOf: (dir: string) => FirstIndex;
  readonly #indexes = new Map<string, FirstIndex>();
  readonly #documents = new Map<string, { readonly path: string; readonly text: string; draft?: Promise<Draft> }>();

  constructor(connection: Connection, dowse: Dowse) {
    // A server may send no request before this.
    const initialized = new Promise((resolve) => connection.onInitialized(resolve));
    this.#dowse = dowse;
    this.#indexOf = (dir) => indexWithProgress(connection, dowse, dir, initialized);
    const setText = (uri: string, text: string): void => void this.#documents.set(uri, { path: pathOfUri(uri), text });
    connection.onDidOpenTextDocument(({ textDocument: { uri, text } }) => setText(uri, text));
    connection.onDidChangeTextDocument(({ textDocument: { uri }, contentChanges }) => {
      for (const { text } of contentChanges) setText(uri, text);
    });
    connection.onDidCloseTextDocument(({ textDocument: { uri } }) => void this.#documents.delete(uri));
  }

  addFolder(dir: string): void {
    if (!this.#indexes.has(dir)) this.#indexes.set(dir, this.#indexOf(dir));
  }

  removeFolder(dir: string): void {
    this.#indexes.delete(dir);
  }

  /** The text of an open document, or else that of an indexed file. */
  async draftOf(uri: string, signal: AbortSignal): Promise<Draft> {
    const open = this.#documents.get(uri);
    if (open) {
      open.draft ??= this.#dowse.draft(open.path, open.text);
      return open.draft;
    }
    for (const dir of await this.#dirs(uri)) {
      const path = pathBelow(dir, pathOfUri(uri));
      if (path === undefined) continue;
      await this.#awaitIndex(dir);
      return this.#dowse.draft(path, (await this.#dowse.read(path, { dir, signal })).lines.join("\n"));
    }
    throw new DowseError("not-found", `${uri} is neither open nor in the workspace`);
  }

  /** The folders, that of the `current` document first. If it lies in none, it counts as the first one's. */
  async folders(signal: AbortSignal, current?: string): Promise<Folder[]> {
    const dirs = await this.#dirs(current);
    await Promise.all(dirs.map((dir) => this.#awaitIndex(dir)));
    return Promise.all(dirs.map((dir, i) => this.#folder(dir, current, i === 0, signal)));
  }

  async #folder(dir: string, current: string | undefined, isFirst: boolean, signal: AbortSignal): Promise<Folder> {
    const from = current && (pathBelow(dir, pathOfUri(current)) ?? current);
    const drafts = new Map<string, Draft>();
    const uris = new Map<string, string>();
    for (const [uri, document] of this.#documents) {
      const path = uri === current && isFirst ? from : pathBelow(dir, document.path);
      if (path === undefined) continue;
      drafts.set(path, await this.draftOf(uri, signal));
      uris.set(path, uri);
    }
    const uriOf = (path: string): string =>
      uris.get(path) ?? (uris.set(path, pathToFileURL(join(dir, path)).href).get(path) as string);
    return { dir, drafts, from, uriOf };
  }

  /** The folders that are not searched as a part of another. The innermost one around a document comes first. */
  async #dirs(uri = ""): Promise<string[]> {
    const given = [...this.#indexes.keys()];
    if (given.length < 2) return given;
    const reals = given.map(resolved);
    const depthOf = (dir: string): number => (pathBelow(dir, pathOfUri(uri)) === undefined ? 0 : resolved(dir).length);
    return (await this.#dowse.distinct(reals))
      .map((real) => given[reals.indexOf(real)])
      .sort((a, b) => depthOf(b) - depthOf(a));
  }

  async #awaitIndex(dir: string): Promise<void> {
    const delay = await this.#indexes.get(dir)?.delay();
    if (delay) throw new DowseError("needs-index", `${delay}; ask again in a moment`);
  }
}
