// The calls that answer from a view with more than lines. The engine loads them together, when the first is made.
export { findDefinitions } from "./definitions/find-definitions.ts";
export { findReferences } from "./definitions/find-references.ts";
export { outlineOf } from "./definitions/outline.ts";
export { Draft } from "./editing/draft.ts";
export { locateDefinitions, locateUses } from "./editing/locate.ts";
export { findSymbols } from "./editing/symbols.ts";
export { readLines } from "./lines/read.ts";
export { needOfName, needOfSuggestions, needOfSymbols } from "./needs/names.ts";
export { needOfGrep, needOfPath } from "./needs/places.ts";
export { needOfQuery } from "./needs/queries.ts";
export { checkedQuery, findFiles, search } from "./ranked/search.ts";
export { suggest } from "./suggest/suggest.ts";
