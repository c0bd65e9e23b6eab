import {
  type CancellationToken,
  type ClientCapabilities,
  type Connection,
  type DocumentSymbol,
  type DocumentSymbolParams,
  type Location,
  LSPErrorCodes,
  type Range,
  type ReferenceParams,
  ResponseError,
  type SymbolInformation,
  SymbolKind,
  type TextDocumentPositionParams,
  type WorkspaceSymbolParams,
} from "vscode-languageserver";
import { reasonOf } from "../../base/errors.ts";
import type { Dowse } from "../../engine/dowse.ts";
import type { Definition, DefinitionKind } from "../../model/definitions.ts";
import type { Draft, Encoding, FilePlace, Place } from "../../ops/symbols/draft.ts";
import type { Name } from "../../ops/symbols/name-lookup.ts";
import type { Folder, Workspace } from "./workspace.ts";

/** Two folders give the same place if one lies in the other, and git tracks the file or the editor has it open. */
function withoutRepeats<T>(all: T[], folders: readonly Folder[], locationOf: (one: T) => Location): T[] {
  if (folders.length < 2) return all;
  const seen = new Set<string>();
  return all.filter((one) => {
    const { uri, range } = locationOf(one);
    return seen.size < seen.add(`${range.start.line} ${range.start.character} ${uri}`).size;
  });
}

const isEncoding = (name: string): name is Encoding => ["utf-8", "utf-16", "utf-32"].includes(name);

/** Turns the protocol's cancellation into a signal, and failures into its errors. */
function handler<Params, Result>(answer: (params: Params, signal: AbortSignal) => Promise<Result>) {
  return async (params: Params, token: CancellationToken): Promise<Result | ResponseError<void>> => {
    const request = new AbortController();
    if (token.isCancellationRequested) request.abort();
    token.onCancellationRequested(() => request.abort());
    try {
      request.signal.throwIfAborted();
      return await answer(params, request.signal);
    } catch (error) {
      const code = request.signal.aborted ? LSPErrorCodes.RequestCancelled : LSPErrorCodes.RequestFailed;
      return new ResponseError(code, reasonOf(error, "program"));
    }
  };
}

/** Translates an editor's requests to calls of the library, and their answers to the protocol's. Returns the encoding of positions. */
export function answerRequests(
  connection: Connection,
  editor: ClientCapabilities,
  dowse: Dowse,
  workspace: Workspace,
): Encoding {
  const encoding = editor.general?.positionEncodings?.find(isEncoding) ?? "utf-16";

  async function locations(
    { textDocument: { uri }, position }: TextDocumentPositionParams,
    signal: AbortSignal,
    locate: (name: Name, folder: Folder) => Promise<FilePlace[]>,
  ): Promise<Location[]> {
    const name = (await workspace.draftOf(uri, signal)).nameAt(position.line + 1, position.character, encoding);
    if (!name) return [];
    const found: Location[] = [];
    const folders = await workspace.folders(signal, uri);
    for (const folder of folders) {
      for (const place of await locate(name, folder))
        found.push({ uri: folder.uriOf(place.path), range: rangeOf(place) });
    }
    return withoutRepeats(found, folders, (location) => location);
  }

  const definitions = (at: TextDocumentPositionParams, signal: AbortSignal): Promise<Location[]> =>
    locations(at, signal, (name, { dir, drafts, from }) =>
      dowse.locateDefinitions(name, { dir, drafts, from, encoding, signal }),
    );

  function references(at: ReferenceParams, signal: AbortSignal): Promise<Location[]> {
    const options = { withDefinitions: at.context?.includeDeclaration, encoding, signal };
    return locations(at, signal, ({ text }, { dir, drafts }) => dowse.locateUses(text, { ...options, dir, drafts }));
  }

  async function documentSymbols({ textDocument: { uri } }: DocumentSymbolParams, signal: AbortSignal) {
    const support = editor.textDocument?.documentSymbol;
    const kinds = kindsFor(support?.symbolKind);
    const draft = await workspace.draftOf(uri, signal);
    if (support?.hierarchicalDocumentSymbolSupport) return symbolTreeOf(draft, encoding, kinds);
    return (await draft.outline()).map((found) => symbolOf(found, uri, draft.placeOf(found, encoding), kinds));
  }

  /** The folders' answers are interleaved, so that the best of each come first. */
  async function workspaceSymbols({ query }: WorkspaceSymbolParams, signal: AbortSignal): Promise<SymbolInformation[]> {
    const kinds = kindsFor(editor.workspace?.symbol?.symbolKind);
    const byRank: SymbolInformation[][] = [];
    const folders = await workspace.folders(signal);
    for (const { dir, drafts, uriOf } of folders) {
      for (const [rank, place] of (await dowse.symbols(query, { dir, drafts, encoding, signal })).entries()) {
        byRank[rank] ??= [];
        if (place.defines) byRank[rank].push(symbolOf(place.defines, uriOf(place.path), place, kinds));
      }
    }
    return withoutRepeats(byRank.flat(), folders, ({ location }) => location);
  }

  connection.onDefinition(handler(definitions));
  connection.onReferences(handler(references));
  connection.onDocumentSymbol(handler(documentSymbols));
  connection.onWorkspaceSymbol(handler(workspaceSymbols));
  return encoding;
}

type SymbolKinds = Readonly<Record<DefinitionKind, SymbolKind>>;

const KINDS: SymbolKinds = {
  class: SymbolKind.Class,
  struct: SymbolKind.Struct,
  interface: SymbolKind.Interface,
  enum: SymbolKind.Enum,
  type: SymbolKind.Class,
  module: SymbolKind.Module,
  namespace: SymbolKind.Namespace,
  function: SymbolKind.Function,
  method: SymbolKind.Method,
  constructor: SymbolKind.Constructor,
  macro: SymbolKind.Constant,
  constant: SymbolKind.Constant,
  variable: SymbolKind.Variable,
  field: SymbolKind.Field,
  label: SymbolKind.Function,
  target: SymbolKind.Function,
  table: SymbolKind.Struct,
};

/** An editor that lists no kinds knows only those of the protocol's first version. One that lists any copes with all. */
const kindsFor = (support?: { readonly valueSet?: readonly SymbolKind[] }): SymbolKinds =>
  support?.valueSet ? KINDS : { ...KINDS, struct: SymbolKind.Class, table: SymbolKind.Class };

const rangeOf = ({ line, start, end }: Place): Range => ({
  start: { line: line - 1, character: start },
  end: { line: line - 1, character: end },
});

function symbolOf(
  { name, kind, container }: Definition,
  uri: string,
  place: Place,
  kinds: SymbolKinds,
): SymbolInformation {
  return { name, kind: kinds[kind], containerName: container ?? undefined, location: { uri, range: rangeOf(place) } };
}

/** A draft's definitions, each below the one that owns it and lies around it. */
async function symbolTreeOf(draft: Draft, encoding: Encoding, kinds: SymbolKinds): Promise<DocumentSymbol[]> {
  const top: DocumentSymbol[] = [];
  const openByName = new Map<string | null, { readonly lastLine: number; readonly children: DocumentSymbol[] }[]>();
  const outline = (await draft.outline()).toSorted((a, b) => a.firstLine - b.firstLine || b.lastLine - a.lastLine);
  for (const definition of outline) {
    const { name, kind, container, firstLine, lastLine } = definition;
    const open = openByName.get(container) ?? [];
    while (open.length > 0 && open[open.length - 1].lastLine < firstLine) open.pop();
    const owner = open.findLast((outer) => lastLine <= outer.lastLine);
    const children: DocumentSymbol[] = [];
    (owner?.children ?? top).push({
      name,
      kind: kinds[kind],
      detail: owner ? undefined : (container ?? undefined),
      range: {
        start: { line: firstLine - 1, character: draft.startOf(firstLine, encoding) },
        end: { line: lastLine - 1, character: draft.endOf(lastLine, encoding) },
      },
      selectionRange: rangeOf(draft.placeOf(definition, encoding)),
      children,
    });
    const namesakes = openByName.get(name) ?? [];
    namesakes.push({ lastLine, children });
    openByName.set(name, namesakes);
  }
  return top;
}
