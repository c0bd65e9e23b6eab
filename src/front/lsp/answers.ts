import type {
  DocumentSymbol,
  DocumentSymbolParams,
  Location,
  ReferenceParams,
  SymbolInformation,
  TextDocumentPositionParams,
  WorkspaceSymbolParams,
} from "vscode-languageserver";
import type { Dowse } from "../../engine/dowse.ts";
import type { Name } from "../../ops/symbols/name.ts";
import type { Encoding, FilePlace } from "../../ops/symbols/place.ts";
import { kindsFor, rangeOf, symbolOf, symbolTreeOf } from "./symbols.ts";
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

/** Puts an editor's requests to the engine. */
export class Answers {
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

  /** Folders take turns, so that the best of each come first. */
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
