// A hit's score is the sum of its signals' points. All weights are here.
import { remotenessOf } from "../../../corpus/rows.ts";
import { isEmpty, masked } from "../../../corpus/scopes.ts";
import type { Scope } from "../../../model/store.ts";
import { prominenceOf } from "../../symbols/order.ts";
import type { Evaluation } from "../matching/evaluation.ts";
import { editsOf, Level } from "../matching/needle.ts";
import type { TermMatches } from "../matching/term-matches.ts";
import { Trait, traitsOfContent } from "../paths/traits.ts";
import type { Definers, QueryDefinition } from "./definers.ts";
import type { ExactText } from "./exact-text.ts";
import { shortestWindow } from "./marks.ts";

/** The points of each signal at its fullest. */
const TEXT_WEIGHTS = {
  /** Per edit, and enough to outweigh all else. */
  edits: -2000,
  /** For a whole name in any style, more than all that text can give. */
  definition: 500,
  exactText: 200,
  joined: 50,
  match: 40,
  kind: 30,
  nearness: 20,
  termDefined: 16,
  fileName: 15,
  frequency: 6,
  depth: -2,
  fork: -8,
  archived: -8,
  test: -24,
  vendored: -26,
  generated: -26,
  minified: -40,
} as const;

type Weights = Readonly<Record<keyof typeof TEXT_WEIGHTS, number>>;

/** When only paths are searched, the file's own name counts for more than its directories. */
const PATH_WEIGHTS: Weights = { ...TEXT_WEIGHTS, fileName: 50, joined: 10, depth: -6 };

interface Signal {
  readonly name: keyof Weights;
  /** From 0 to 1. It depends on the query and the row alone, never on which other rows are scored. */
  value(row: number): number;
  /** For a costly signal: a cheap value that earns at least as many points as the real one. For a penalty that is 0. */
  upperBound?(row: number): number;
  /** Called with rows before `value` is. */
  prepare?(rows: readonly number[]): Promise<void>;
}

export type WeightedSignal = Signal & { readonly weight: number };

/** The worth of each level. The steps are wider than all that `frequency` can give. */
const WORTH = [0, 0.05, 0.1, 0.15, 0.55, 0.78, 1];
const EXACT_TEXT_WORTH = [0, 0, 0, 0.1, 0, 0.7, 1];
/** The worth of a definition by how its name matches. The steps between whole names are wider than `kind`. */
const DEFINITION_WORTH = [0, 0.8, 0.8, 0.25, 0.8, 0.9, 1];
/** The share of that worth that depends on how like the query the name is. */
const LIKENESS_SHARE = 0.3;
/** So that a long definition beats a stub, this share of `kind` depends on its length. `HALF_LONG` lines earn half of that. */
const LENGTH_SHARE = 0.25;
const HALF_LONG = 6;
/** A term that only a directory holds says less about a file. */
const DIRECTORY_SHARE = 0.5;
/** The distance in lines, and the count of matching lines, that earn half of a signal. */
const HALF_NEAR = 3;
const HALF_FREQUENT = 6;
const HALF_DEEP = 6;
/** A file of this many lines needs twice the matches of a tiny one for the same frequency. */
const LONG_FILE_LINES = 3000;

/**
 * Each term's share in a signal. A rare term counts for more, and the shares add up to 1. Rarity is measured only in the
 * repositories that have a hit, so the order does not depend on which others a corpus has loaded.
 */
function sharesOf({ terms, corpus }: Evaluation, levels: Uint8Array): number[] {
  if (terms.length < 2) return terms.map(() => 1);
  const hasHit = ({ start, end }: Scope): boolean => start < end && !isEmpty(masked({ start, end }, levels));
  const ranges = corpus.repositories.filter(hasHit);
  const rarities = terms.map((term) => {
    const counts = ranges.map((range) => term.countsIn(range));
    const sumOf = (which: "searched" | "matching"): number => counts.reduce((sum, count) => sum + count[which], 0);
    return Math.log(2 + sumOf("searched") / (1 + sumOf("matching")));
  });
  const sum = rarities.reduce((a, b) => a + b, 0);
  return rarities.map((rarity) => rarity / sum);
}

function termSignals(evaluation: Evaluation, levels: Uint8Array, shares: readonly number[]): Signal[] {
  const { terms, paths, corpus } = evaluation;
  const match = (row: number): number => {
    let [mean, best] = [0, 0];
    for (let i = 0; i < terms.length; i++) {
      const { inContent, inFileName, level } = terms[i];
      const worth = Math.max(WORTH[inContent[row]], WORTH[inFileName[row]], DIRECTORY_SHARE * WORTH[level[row]]);
      mean += shares[i] * worth;
      best = Math.max(best, worth);
    }
    return (mean + Math.min(best, WORTH[levels[row]])) / 2;
  };
  const frequency = (row: number): number => {
    const half = HALF_FREQUENT * (1 + corpus.snapshot.rows.lineCount(row) / LONG_FILE_LINES);
    let sum = 0;
    for (let i = 0; i < terms.length; i++)
      sum += (shares[i] * terms[i].lineCounts[row]) / (terms[i].lineCounts[row] + half);
    return sum;
  };
  return [
    { name: "edits", value: (row) => editsOf(levels[row]) },
    { name: "match", value: match },
    { name: "frequency", value: frequency },
    {
      name: "fileName",
      value: (row) => fileNameFit(paths.pathOf(row), terms, row),
      upperBound: (row) => (terms.some(({ inFileName }) => inFileName[row] !== Level.none) ? 1 : 0),
    },
  ];
}

/** The signals of how near to each other several terms match. */
function togetherSignals({ terms, searcher }: Evaluation): Signal[] {
  const together = (row: number): number => {
    let count = 0;
    for (const { inContent } of terms) if (inContent[row] !== Level.none) count++;
    return Math.max(0, count - 1) / (terms.length - 1);
  };
  const nearness = (row: number): number => {
    const inContent = terms.filter(({ term, inContent }) => !term.isMinor && inContent[row] !== Level.none);
    return inContent.length < 2 ? 1 : HALF_NEAR / (HALF_NEAR + shortestWindow(inContent, row));
  };
  return [
    { name: "joined", value: (row) => (searcher.joined[row] / terms.length) ** 3 },
    { name: "nearness", value: (row) => together(row) && together(row) * nearness(row), upperBound: together },
  ];
}

function kindWorth({ definition, isInAssembly }: QueryDefinition): number {
  const { isDeclaration, line, lastLine } = definition;
  // Assembly repeats a function for each processor, so even its declaration in another language is the better find.
  if (isInAssembly) return 0;
  const share = isDeclaration ? 1 : 1 - (LENGTH_SHARE * HALF_LONG) / (HALF_LONG + lastLine - line);
  return prominenceOf(definition) * share;
}

const nameWorth = ({ level, likeness }: QueryDefinition): number =>
  DEFINITION_WORTH[level] * (1 - LIKENESS_SHARE * (1 - likeness));
const pointsFor = (defined: QueryDefinition): number =>
  TEXT_WEIGHTS.definition * nameWorth(defined) + TEXT_WEIGHTS.kind * kindWorth(defined);

/** Of one file's definitions of the query, the one that earns most, and of equals the first. */
export function bestDefined(found: readonly QueryDefinition[]): QueryDefinition | undefined {
  return found.reduce<QueryDefinition | undefined>(
    (best, other) => (best && pointsFor(best) >= pointsFor(other) ? best : other),
    undefined,
  );
}

function definitionSignals(evaluation: Evaluation, definers: Definers, shares: readonly number[]): Signal[] {
  const { maxLevels, ofTerms } = definers;
  const ofBest = (worth: (defined: QueryDefinition) => number) => (row: number) => {
    const best = bestDefined(definers.in(row));
    return best ? worth(best) : 0;
  };
  const terms = Array.from(ofTerms, ([term, defines]) => ({ defines, share: shares[evaluation.terms.indexOf(term)] }));
  const termDefined = (row: number): number => {
    let sum = 0;
    for (const { defines, share } of terms) sum += share * defines[row];
    return sum;
  };
  return [
    {
      name: "definition",
      value: ofBest(nameWorth),
      upperBound: (row) => DEFINITION_WORTH[maxLevels[row]],
      prepare: (rows) => definers.read(rows),
    },
    { name: "kind", value: ofBest(kindWorth), upperBound: (row) => Math.sign(maxLevels[row]) },
    ...(terms.length > 0 ? [{ name: "termDefined", value: termDefined } as const] : []),
  ];
}

/** A file that defines the whole name gets no points here, so that a comment which spells the name out cannot reorder such files. */
function exactTextSignal(exactText: ExactText, definers: Definers): Signal {
  const defines = (row: number): boolean => definers.in(row).some(({ level }) => level !== Level.part);
  return {
    name: "exactText",
    value: (row) => (defines(row) ? 0 : EXACT_TEXT_WORTH[exactText.levelIn(row)]),
    upperBound: (row) => (exactText.isPossibleIn(row) ? 1 : 0),
    prepare: (rows) => exactText.find(rows),
  };
}

function fileSignals({ paths, corpus }: Evaluation): Signal[] {
  const depth = (row: number): number => {
    const directories = paths.depthOf(row);
    return directories / (directories + HALF_DEEP);
  };
  const traitsOf = (row: number): number => paths.traits.at(row) | traitsOfContent(corpus.snapshot.rows, row);
  const traits = (["test", "vendored", "generated", "minified"] as const).map(
    (name): Signal => ({ name, value: (row) => (traitsOf(row) & Trait[name] ? 1 : 0), upperBound: () => 0 }),
  );
  const ofRepository: Signal[] = corpus.repositories.some(remotenessOf)
    ? [
        { name: "fork", value: (row) => Number(corpus.repositoryOf(row).isFork) },
        { name: "archived", value: (row) => Number(corpus.repositoryOf(row).isArchived) },
      ]
    : [];
  return [{ name: "depth", value: depth }, ...traits, ...ofRepository];
}

/** The signals that can tell apart the hits of this query, whose levels are given. A listing of paths has none. */
export function signalsOf(
  evaluation: Evaluation,
  levels: Uint8Array,
  exactText: ExactText,
  definers: Definers,
): WeightedSignal[] {
  const { length } = evaluation.terms;
  const { isPathOnly } = evaluation.plan;
  if (isPathOnly && length === 0) return [];
  const shares = sharesOf(evaluation, levels);
  const signals: Signal[] = [];
  if (length > 0)
    signals.push(...termSignals(evaluation, levels, shares), ...definitionSignals(evaluation, definers, shares));
  if (length > 1) signals.push(...togetherSignals(evaluation));
  if (exactText.isWanted) signals.push(exactTextSignal(exactText, definers));
  const weights = isPathOnly ? PATH_WEIGHTS : TEXT_WEIGHTS;
  return [...signals, ...fileSignals(evaluation)].map((signal) => ({ ...signal, weight: weights[signal.name] }));
}

const LETTER = /[\p{L}\p{N}]/u;
/** Two characters that belong to one part of a name: not `eC` of `parseConfig`, nor `e_` or `e2`. */
const INSIDE_PART = /^(?:\p{L}\p{Ll}|\p{Lu}\p{Lu}(?!\p{Ll})|\p{N}\p{N})/u;

const isEdge = (path: string, at: number): boolean => {
  const around = path.slice(Math.max(0, at - 1), at + 2);
  return at === 0 || !INSIDE_PART.test(around);
};

/**
 * How fully the terms name a file, from 0 to 1: by how many are in its name, how much of the name they cover, and whether
 * they are whole parts of it. For `router`: `router.ts`, then `AppRouter.ts`, then `subrouter_util.ts`.
 */
function fileNameFit(path: string, terms: readonly TermMatches[], row: number): number {
  const start = path.lastIndexOf("/") + 1;
  const end = path.lastIndexOf(".") > start ? path.lastIndexOf(".") : path.length;
  const isCovered = new Uint8Array(path.length);
  let [named, whole] = [0, 0];
  for (const term of terms) {
    if (term.inFileName[row] === 0) continue;
    const spans = term.spansInPath(path, row).filter(([from, to]) => to > start && from < end);
    for (const [from, to] of spans) isCovered.fill(1, from, to);
    if (spans.length > 0) named++;
    if (spans.some(([from, to]) => isEdge(path, from) && isEdge(path, to))) whole++;
  }
  if (named === 0) return 0;
  let [letters, covered] = [0, 0];
  for (let at = start; at < end; at++) {
    if (!isCovered[at] && !LETTER.test(path[at])) continue;
    letters++;
    covered += isCovered[at];
  }
  return (0.7 * (covered / letters) ** 2 * named + 0.3 * whole) / terms.length;
}
