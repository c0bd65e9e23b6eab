// The calls that answer from a corpus with more than lines. The engine loads them together, when the first is made.

export { readLines } from "./browse/read.ts";
export { needOfName, needOfSuggestions, needOfSymbols } from "./needs/names.ts";
export { needOfGrep, needOfPath } from "./needs/places.ts";
export { needOfQuery } from "./needs/queries.ts";
export { checkedQuery, findFiles, search } from "./search/search.ts";
export { suggest } from "./suggest/suggest.ts";
export { Draft } from "./symbols/draft.ts";
export { findDefinitions } from "./symbols/find-definitions.ts";
export { findReferences } from "./symbols/find-references.ts";
export { locateDefinitions, locateUses } from "./symbols/locate.ts";
export { outlineOf } from "./symbols/outline.ts";
export { findSymbols } from "./symbols/symbols.ts";
