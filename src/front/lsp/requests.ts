import {
  type DocumentSymbol,
  type DocumentSymbolParams,
  type Location,
  type Range,
  type ReferenceParams,
  type SymbolInformation,
  SymbolKind,
  type TextDocumentPositionParams,
  type WorkspaceSymbolParams,
} from "vscode-languageserver";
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

/** Translates an editor's requests to calls of the library, and their answers to the protocol's. */
export class RequestHandlers {
  encoding: Encoding = "utf-16";
  /** Whether the editor takes a document's symbols as a tree. */
  takesTree = false;
  kinds = { document: kindsFor(), workspace: kindsFor() };
  readonly #dowse: Dowse;
  readonly #workspace: Workspace;

  constructor(dowse: Dowse, workspace: Workspace) {
    this.#dowse = dowse;
    this.#workspace = workspace;
  }

  definition(at: TextDocumentPositionParams, signal: AbortSignal): Promise<Location[]> {
    return this.#locations(at, signal, (name, { dir, drafts, from }) =>
      this.#dowse.locateDefinitions(name, { dir, drafts, from, encoding: this.encoding, signal }),
    );
  }

  references(at: ReferenceParams, signal: AbortSignal): Promise<Location[]> {
    const options = { withDefinitions: at.context?.includeDeclaration, encoding: this.encoding, signal };
    return this.#locations(at, signal, ({ text }, { dir, drafts }) =>
      this.#dowse.locateUses(text, { ...options, dir, drafts }),
    );
  }

  async documentSymbols(
    { textDocument: { uri } }: DocumentSymbolParams,
    signal: AbortSignal,
  ): Promise<DocumentSymbol[] | SymbolInformation[]> {
    const draft = await this.#workspace.draftOf(uri, signal);
    if (this.takesTree) return symbolTreeOf(draft, this.encoding, this.kinds.document);
    return (await draft.outline()).map((found) =>
      symbolOf(found, uri, draft.placeOf(found, this.encoding), this.kinds.document),
    );
  }

  /** The folders' answers are interleaved, so that the best of each come first. */
  async workspaceSymbols({ query }: WorkspaceSymbolParams, signal: AbortSignal): Promise<SymbolInformation[]> {
    const symbols: SymbolInformation[][] = [];
    const folders = await this.#workspace.folders(signal);
    for (const { dir, drafts, uriOf } of folders) {
      const places = await this.#dowse.symbols(query, { dir, drafts, encoding: this.encoding, signal });
      for (const [rank, place] of places.entries()) {
        if (place.defines)
          symbols[rank] = [
            ...(symbols[rank] ?? []),
            symbolOf(place.defines, uriOf(place.path), place, this.kinds.workspace),
          ];
      }
    }
    return withoutRepeats(symbols.flat(), folders, ({ location }) => location);
  }

  async #locations(
    { textDocument: { uri }, position }: TextDocumentPositionParams,
    signal: AbortSignal,
    locate: (name: Name, folder: Folder) => Promise<FilePlace[]>,
  ): Promise<Location[]> {
    const draft = await this.#workspace.draftOf(uri, signal);
    const name = draft.nameAt(position.line + 1, position.character, this.encoding);
    if (!name) return [];
    const locations: Location[] = [];
    const folders = await this.#workspace.folders(signal, uri);
    for (const folder of folders) {
      for (const place of await locate(name, folder))
        locations.push({ uri: folder.uriOf(place.path), range: rangeOf(place) });
    }
    return withoutRepeats(locations, folders, (location) => location);
  }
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
export const kindsFor = (support?: { readonly valueSet?: readonly SymbolKind[] }): SymbolKinds =>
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
