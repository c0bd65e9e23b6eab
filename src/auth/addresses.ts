// Finds e-mail addresses in text. Much code has their shape, so each candidate is judged by its domain and by what stands
// around it on its line. Escapes are decoded first, as an address in a URL or in HTML is still one.
import { createRequire } from "node:module";
import { lastAtMostInList } from "../text/binary-search.ts";

export type Range = readonly [number, number];

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

/** IANA's top-level domains, and those that are in use for examples and private networks. */
const DOMAINS = new Set<string>([
  ...createRequire(import.meta.url)("tlds"),
  ...words("example test invalid localhost localdomain local internal intranet lan corp"),
]);
/** These end no expression and no file's name. */
const PLAIN_DOMAINS = words("com org edu gov mil biz example invalid localdomain");
/** Countries' domains that are also common names of attributes. */
const COUNTRIES_IN_CODE = words("ai as bn bs cc do id im in is mk ml mm ms mu pe pm ps re rs sh so st tf to ws");
/** Domains that are far more often extensions. */
const EXTENSIONS = words("java map md mov py target zip");

/** Its groups are three codes in hexadecimal, one in decimal, and then names. */
const ESCAPE = new RegExp(
  [
    "%(?:25)*([0-7][0-9a-f])",
    "&(?:amp;)?#x([0-9a-f]{1,6});",
    String.raw`\\{1,2}(?:u00|x)([0-9a-f]{2})`,
    String.raw`&(?:amp;)?#(\d{1,7});`,
    "&(?:amp;)?(commat|period|lt|gt|quot);",
    "E<(lt|gt)>",
    String.raw` ?[[({<](at|dot)[\])}>] ?`,
    String.raw` (at) (?!(?:the|an?|this|that|each|first|last) )(?=[\w-]{1,63} dot )| (dot) `,
    String.raw` (?<=<[\w.+-]{1,64} )(at) (?=[\w.-]{1,255}>)`,
    String.raw`\\{1,2}([@.nrt])|@(@)|(\uff20)`,
  ].join("|"),
  "gi",
);
/** A name that is not here stands for itself. */
const NAMED: Readonly<Record<string, string>> = {
  commat: "@",
  at: "@",
  "＠": "@",
  period: ".",
  dot: ".",
  lt: "<",
  gt: ">",
  quot: '"',
  n: "\n",
  r: "\n",
  t: " ",
};

/** Matches wherever text may hold an address, even in UTF-8 that is read as Latin-1. */
export const AT_SIGN =
  /@|%(?:25)*40|#0*64;|#x0*40;|commat;|\\(?:u00|x)40|[[({<]at[\])}>]| dot | at [\w.-]{1,255}>|\uff20|\xef\xbc\xa0/i;

/** Scripts that put no space between an address and the words around it. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}`;
const LABEL = String.raw`[\p{L}\p{M}\p{N}-]{1,63}`;
// It starts at the @, which neither side may hold, so each character is looked at a bounded number of times.
const CANDIDATE = new RegExp(
  String.raw`@(?<=((?:[\p{L}\p{M}\p{N}._%+=-]|(?<=\b[ODod])'){1,256})@)((?:${LABEL}\.){1,16}${LABEL})`,
  "gu",
);
/** What is not part of the address: a key with its =, punctuation, or the words before it. */
const LEAD = new RegExp(String.raw`^(?:.*=|.*\.\.|.*[${UNSPACED}](?=\w))?[.+-]*`, "u");
const TAIL = new RegExp(String.raw`(?<=\w)[${UNSPACED}].*|(?<!^xn.*)-.*|-+$`, "u");
/** What stands for an address while it is searched. */
const DUMMY = /^x+\.xx/;
const CONTEXT_CHARS = 80;

/** A text of so many ASCII characters that is taken for an address wherever it stands. */
export function dummyAddress(length: number): string {
  const half = (length - 4) / 2;
  return half < 1 ? "x".repeat(length) : `${"x".repeat(Math.floor(half))}@${"x".repeat(Math.ceil(half))}.xx`;
}

/** The text without its escapes, and the way from an offset in that to the same place in the text. */
function decoded(text: string): { plain: string; offsetOf: (at: number) => number } {
  const [ends, shifts] = [[0], [0]];
  const plain = text.replace(ESCAPE, (whole, percent, hex, escaped, decimal, ...rest) => {
    const code = decimal ? Number(decimal) : Number.parseInt(percent ?? hex ?? escaped, 16);
    const name: string = rest.find((group) => group !== undefined);
    const shift = shifts[shifts.length - 1];
    ends.push(rest.at(-2) - shift + 1);
    shifts.push(shift + whole.length - 1);
    return Number.isNaN(code) ? (NAMED[name.toLowerCase()] ?? name) : String.fromCharCode(Math.min(code, 0xfffd));
  });
  return { plain, offsetOf: (at) => at + shifts[lastAtMostInList(ends, at)] };
}

/** What has an address's shape, with a little of its line on either side. */
interface Candidate {
  readonly before: string;
  readonly local: string;
  readonly domain: string;
  readonly after: string;
}

/** The line calls it an address. */
const isDeclared = ({ before, after }: Candidate): boolean =>
  /mail(to|s|_?addr\w*)?["']?\s*[:=>]\s*["'[]*$/i.test(before) || (/(^|\W)<$/.test(before) && after.startsWith(">"));

/** A user at a host, for git, ssh or a URL. */
function isLogin({ before, local, domain, after }: Candidate): boolean {
  if (/^(git|hg)$/.test(local) && (/^[:/]/.test(after) || /(^|\.)(git|ssh|bitbucket|codeberg|source|hg)/.test(domain)))
    return true;
  // Of several @ in a URL's authority, the last ends the user.
  if (/:\/\/[^\s/?#"'<>),;&|]*$/.test(before)) return !/^[^\s/?#"'<>,;&|]*@/.test(after);
  // A path follows, and not the hash of a password.
  if (/^:(~|\$(?!\w+\$)|[\w.-]*(\/|\.git\b))/.test(after)) return true;
  return (
    /\b(ssh|sftp|mosh|ssh-copy-id)( +-\w+( [^\s-]\S*)?)* +$/.test(before) ||
    (/\b(scp|rsync) /.test(before) && after.startsWith(":"))
  );
}

/** A template, a version, a repository's branch, or one of SSH's names for its algorithms. */
function isName({ before, local, domain }: Candidate): boolean {
  if (/^%[a-z]$|\.git$/.test(local) || before.endsWith("$") || /^v?\d+\.[\dx]+(?![a-z])/.test(domain)) return true;
  return domain === "openssh.com" || (domain === "libssh.org" && /[\d-]/.test(local));
}

/** Kotlin's labels and `if (at)`, an image's scale, an object's attribute, or a call or an index that holds nobody's name. */
const isCode = ({ local, domain, after }: Candidate): boolean =>
  /^(this|super|return|if|while)$/.test(local) ||
  /^(\dx[.-]|(self|this|cls|np|torch)\.)/.test(domain) ||
  /^(_\w|[([](?!\p{Lu}\p{Ll}+ ))/u.test(after);

/** No operand stands after another word, a comment's mark or a tag, in a URL, or between Markdown's stars. */
const isInProse = ({ before, after }: Candidate): boolean =>
  /\b(?!(?:return|yield|await|assert|print|if|else|in|and|or|not) )\p{L}+ $/u.test(before) ||
  /(\/\/|\/\*|#|\s--) *$|<\w[^<>]*>$|:\/\/\S*$/.test(before) ||
  (/(^|\s)\*+$/.test(before) && after.startsWith("*"));

/** For a domain that could as well be an attribute, as in `y = x@layer.data`. */
function isInExpression(candidate: Candidate): boolean {
  const { before, after } = candidate;
  const isQuoted = ['"', "'"].some((quote) => before.split(quote).length % 2 === 0);
  const isSetting = /(mail|author|contact|maintainer|owner|admin|user|from|\bto|\bcc)\w*\W+$|([A-Z_]{3}|[?&-]\w+)=$/i;
  if (isQuoted || isSetting.test(before) || isInProse(candidate)) return false;
  return (
    /\s[-+*/@]?=\s|\w=(?![=\s])|<-|\w[([][^)\]]*$|\breturn |\/$/.test(before) ||
    /^( [+*/@] |\.\w|[$*^]| ?(<-|=))/.test(after)
  );
}

function isAddress(candidate: Candidate): boolean {
  const { local, domain } = candidate;
  const last = domain.slice(domain.lastIndexOf(".") + 1);
  const top = last.toLowerCase();
  if (!/^(xn--.+|[\p{L}\p{M}]{2,})$/u.test(top)) return false;
  if (isDeclared(candidate) && !/^(%[a-z]|git)$/.test(local)) return true;
  if (isName(candidate) || isLogin(candidate)) return false;
  if (PLAIN_DOMAINS.has(top) || top.startsWith("xn--") || /\.(com|org|net|edu|gov|ac|co)\.\w\w$/i.test(domain))
    return true;
  if (!DOMAINS.has(top) || EXTENSIONS.has(top) || /\p{Ll}\p{Lu}/u.test(last) || isCode(candidate)) return false;
  // A single letter names a matrix more often than a person.
  const isLikely = local.length > 1 && (top === "net" || (top.length === 2 && !COUNTRIES_IN_CODE.has(top)));
  return isLikely || !isInExpression(candidate);
}

/** The domain of the address at `start`, if it is one. An extension, or a sentence without its space, may follow it. */
function domainAt(text: string, start: number, local: string, labels: readonly string[]): string | undefined {
  const before = text.slice(Math.max(0, start - CONTEXT_CHARS), start).replace(/^.*\n/s, "");
  for (let count = labels.length; count >= 2; count--) {
    const top = labels[count - 1].replace(TAIL, "");
    const domain = [...labels.slice(0, count - 1), top].join(".");
    const end = start + local.length + 1 + domain.length;
    const candidate = { before, local, domain, after: text.slice(end, end + CONTEXT_CHARS).replace(/\n.*/s, "") };
    if (count === labels.length && isLogin(candidate) && !isDeclared(candidate)) return undefined;
    if ((count === labels.length || PLAIN_DOMAINS.has(top)) && isAddress(candidate)) return domain;
  }
  return undefined;
}

/** In order, and apart. */
export function addressesIn(text: string): Range[] {
  if (!AT_SIGN.test(text)) return [];
  const { plain, offsetOf } = decoded(text);
  const found: Range[] = [];
  for (const { index: at, 1: run, 2: host } of plain.matchAll(CANDIDATE)) {
    const dummy = run.endsWith("x") ? DUMMY.exec(host)?.[0] : undefined;
    const local = run.replace(dummy ? /^.*[^x]/su : LEAD, "");
    const domain = dummy ?? (local && domainAt(plain, at - local.length, local, host.split(".")));
    if (domain)
      found.push([Math.max(offsetOf(at - local.length), found.at(-1)?.[1] ?? 0), offsetOf(at + 1 + domain.length)]);
  }
  return found;
}
