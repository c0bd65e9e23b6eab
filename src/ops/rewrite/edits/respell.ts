// Carries the style of one name's spelling over to another name.
import { foldCase } from "../../../text/words.ts";

interface Name {
  /** Underscores before and after. */
  readonly prefix: string;
  readonly suffix: string;
  readonly parts: readonly string[];
  /** What stands between the first parts that have anything between them. */
  readonly joiner: string;
  /** Whether it has both capitals and small letters. Only then do capitals show where a part starts. */
  readonly isMixed: boolean;
}

/** Before a capital that follows a small letter or digit, or that ends an acronym. The `s` of `URLs` starts no part. */
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s(?!\p{Ll}))\p{Ll})/u;

const hasCapital = (text: string): boolean => /\p{Lu}/u.test(text);
const hasSmall = (text: string): boolean => /\p{Ll}/u.test(text);
const startsCapital = (text: string): boolean => /^\P{L}*\p{Lu}/u.test(text);
const isAcronym = (part: string): boolean => /\p{Lu}{2}/u.test(part);
const titled = (part: string): string => part.toLowerCase().replace(/^./u, (first) => first.toUpperCase());

function nameOf(spelling: string): Name {
  const [, prefix, core, suffix] = /^(_*)(.*?)(_*)$/su.exec(spelling) as RegExpExecArray;
  const isMixed = hasCapital(core) && hasSmall(core);
  const parts = core.split(/[_ -]+/).flatMap((piece) => (isMixed ? piece.split(HUMP) : piece));
  return { prefix, suffix, parts, isMixed, joiner: /[_ -]+/.exec(core)?.[0].replace(/ +/, "_") ?? "" };
}

export const isOnePart = (name: string): boolean => nameOf(name).parts.length === 1;

/** Where parts meet, counted in the characters of the parts. */
function seamsOf({ parts }: Name): number[] {
  let length = 0;
  return parts.slice(0, -1).map((part) => (length += part.length));
}

/** Whether two spellings of one key can be one name: one only shows more seams. `nowHere` and `no_where` are two. */
export function isSameName(first: string, second: string): boolean {
  const [fewer, more] = [first, second].map((text) => seamsOf(nameOf(text))).sort((a, b) => a.length - b.length);
  return fewer.every((seam) => more.includes(seam));
}

/** A part of the new name, capitalised as the spelling would have it. */
function capitalised(part: string, spelling: Name, old: Name, renamed: Name): string {
  const among = ({ parts }: Name): string | undefined => parts.find((other) => foldCase(other) === foldCase(part));
  const [spelled, typed] = [among(spelling), among(old)];
  // A part that stays keeps its form, unless the rename is about that very form.
  const isReformed = old.isMixed && renamed.isMixed && typed && isAcronym(typed) !== isAcronym(part);
  if (spelled && startsCapital(spelled) && !(isReformed && typed === spelled)) return spelled;
  const avoidsAcronyms = old.isMixed && old.parts.some(isAcronym) && spelling.parts.length > 1;
  const keepsAcronym = renamed.isMixed && isAcronym(part) && !(avoidsAcronyms && !spelling.parts.some(isAcronym));
  return keepsAcronym ? part : titled(part);
}

function coreOf(spelling: Name, old: Name, renamed: Name): string {
  const [first] = spelling.parts;
  const isUpper = !spelling.isMixed && spelling.parts.some(hasCapital);
  const showsStyle = spelling.parts.length > 1 || old.parts.length > 1;
  // A name of one part has no joiner to carry over, so the new name brings its own.
  const isAsTyped = !showsStyle && first === old.parts[0];
  if (isAsTyped && (isUpper ? renamed.isMixed : startsCapital(first) === startsCapital(renamed.parts[0])))
    return renamed.parts.join(renamed.joiner);
  let joiner = spelling.joiner;
  if (!showsStyle && !spelling.isMixed) joiner = !isUpper && renamed.isMixed && !renamed.joiner ? "" : "_";
  if (isUpper) return renamed.parts.join(joiner).toUpperCase();
  const hasHumps = showsStyle ? spelling.parts.slice(1).some(startsCapital) : joiner === "";
  const isCapital = (i: number): boolean => (i === 0 ? startsCapital(first) : hasHumps);
  return renamed.parts
    .map((part, i) => (isCapital(i) ? capitalised(part, spelling, old, renamed) : part.toLowerCase()))
    .join(joiner);
}

/** A spelling keeps its own underscores, but for those that the old name was typed with, which become the new name's. */
const affixOf = (spelled: string, old: string, renamed: string): string =>
  spelled.length < old.length ? spelled : spelled.slice(old.length) + renamed;

/** Capitals and underscores together, as in `cJSON_Parse` or `m_itemCount`, follow no style that could be carried over. */
const isOfNoStyle = (name: string): boolean => hasCapital(name) && hasSmall(name) && /[^_]_+[^_]/.test(name);

/** Joins the parts that a spelling writes as one: for `github_client`, `GitHubApi` has the parts `GitHub` and `Api`. */
function joinedAsIn(spelling: Name, parts: readonly string[]): string[] {
  const own = new Set(spelling.parts.map(foldCase));
  const joined: string[] = [];
  for (let start = 0, end = 0; start < parts.length; start = end) {
    end = parts.length;
    while (end > start + 1 && !own.has(foldCase(parts.slice(start, end).join("")))) end--;
    joined.push(parts.slice(start, end).join(""));
  }
  return joined;
}

/** What a spelling of the name `old` becomes when that is renamed: `PARSE_CONFIG` gives `LOAD_SETTINGS`. */
export function respell(spelling: string, old: string, renamed: string): string {
  if (spelling === old && !renamed.includes(" ") && [old, renamed].some(isOfNoStyle)) return renamed;
  const [spelled, from, to] = [spelling, old, renamed].map(nameOf);
  const parts = spelled.parts.length < from.parts.length ? joinedAsIn(spelled, to.parts) : to.parts;
  const prefix = affixOf(spelled.prefix, from.prefix, to.prefix);
  return prefix + coreOf(spelled, from, { ...to, parts }) + affixOf(spelled.suffix, from.suffix, to.suffix);
}
