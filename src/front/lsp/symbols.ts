import { type DocumentSymbol, type Range, type SymbolInformation, SymbolKind } from "vscode-languageserver";
import type { Definition, DefinitionKind } from "../../model/definitions.ts";
import type { Draft } from "../../ops/symbols/draft.ts";
import type { Encoding, Place } from "../../ops/symbols/place.ts";

export type Kinds = Readonly<Record<DefinitionKind, SymbolKind>>;

const KINDS: Kinds = {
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
export const kindsFor = (support?: { readonly valueSet?: readonly SymbolKind[] }): Kinds =>
  support?.valueSet ? KINDS : { ...KINDS, struct: SymbolKind.Class, table: SymbolKind.Class };

export const rangeOf = ({ line, start, end }: Place): Range => ({
  start: { line: line - 1, character: start },
  end: { line: line - 1, character: end },
});

export function symbolOf(
  { name, kind, container }: Definition,
  uri: string,
  place: Place,
  kinds: Kinds,
): SymbolInformation {
  return { name, kind: kinds[kind], containerName: container ?? undefined, location: { uri, range: rangeOf(place) } };
}

/** A draft's definitions, each below the one that owns it and lies around it. */
export async function symbolTreeOf(draft: Draft, encoding: Encoding, kinds: Kinds): Promise<DocumentSymbol[]> {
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
