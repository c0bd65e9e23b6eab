// Answers a query by reading every file, as plainly as possible. It knows ASCII only.
const ORDER = ["none", "typo", "part", "style", "case", "word"];
const best = (kinds) => ORDER[Math.max(0, ...kinds.map((kind) => ORDER.indexOf(kind)))];
const worst = (kinds) => ORDER[Math.min(...kinds.map((kind) => ORDER.indexOf(kind)))];

const keyOf = (word) => word.toLowerCase().replace(/[_-]/g, "");
const allowance = (term) => (keyOf(term).length < 4 ? 0 : keyOf(term).length < 6 ? 1 : 2);
const isName = (node) => node.bare && /^\w+(-\w+)*$/.test(node.bare);
const wordsOf = (text) => [...new Set([...(text.match(/\w+/g) ?? []), ...(text.match(/\w+(-\w+)+/g) ?? [])])];

function distance(a, b) {
  const d = Array.from({ length: a.length + 1 }, (_, i) => [i]);
  for (let j = 1; j <= b.length; j++) d[0][j] = j;
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      d[i][j] = Math.min(d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        d[i][j] = Math.min(d[i][j], d[i - 2][j - 2] + 1);
    }
  }
  return d[a.length][b.length];
}

function literalKind(literal, text) {
  const escaped = literal.replace(/[^\w\s-]/g, "\\$&");
  const alone = /^\w+(-\w+)+$/.test(literal) ? `(?<!\\w-)${escaped}(?!-\\w)` : escaped;
  const whole = `${/^\w/.test(literal) ? "\\b" : ""}${alone}${/\w$/.test(literal) ? "\\b" : ""}`;
  if (new RegExp(whole).test(text)) return "word";
  if (new RegExp(whole, "i").test(text)) return "case";
  return text.toLowerCase().includes(literal.toLowerCase()) ? "part" : "none";
}

function splits(key, terms) {
  if (terms.length === 0) return key === "";
  return [...key].some(
    (_, i) =>
      distance(key.slice(0, i + 1), keyOf(terms[0])) <= allowance(terms[0]) && splits(key.slice(i + 1), terms.slice(1)),
  );
}

/** The words of a text that are typos of these terms, taken as one name. */
export function typosOf(terms, text) {
  const key = keyOf(terms.join(""));
  return wordsOf(text)
    .map((word) => ({ word, edits: distance(keyOf(word), key) }))
    .filter(({ word, edits }) => edits > 0 && edits <= 2 && splits(keyOf(word), terms));
}

function nameKind(terms, text, mayHaveTypos) {
  if (wordsOf(text).some((word) => keyOf(word) === keyOf(terms.join("")))) return "style";
  return mayHaveTypos && typosOf(terms, text).length > 0 ? "typo" : "none";
}

/** How the part at a position of an `and` matches as one name with its neighbours. */
function joinedKinds(parts, at, text) {
  const terms = parts.filter((part) => !(part.not ?? part).path);
  const i = terms.indexOf(parts[at]);
  if (!isName(parts[at])) return [];
  let [first, last] = [i, i];
  while (first > 0 && isName(terms[first - 1])) first--;
  while (last + 1 < terms.length && isName(terms[last + 1])) last++;
  const kinds = [];
  for (let from = first; from <= i; from++) {
    for (let to = Math.max(i, from + 1); to <= last; to++) {
      const mayHaveTypos = (from === first && to === last) || (to === from + 1 && last - first < 4);
      kinds.push(
        nameKind(
          terms.slice(from, to + 1).map(({ bare }) => bare),
          text,
          mayHaveTypos,
        ),
      );
    }
  }
  return kinds;
}

/** Python, line by line: the text that lies in a region, given that a line has one comment or string at most. */
function regionOf(content, region) {
  const pattern = { code: /^[^#"\n]*/gm, comment: /#.*/g, string: /".*"/g }[region];
  return (content.match(pattern) ?? []).join("\n");
}

function symbolKind(node, content, isExact) {
  const names = Array.from(content.matchAll(/^def (\w+)/gm), ([, name]) => name);
  return best(names.map((name) => kindOf(node, "", name, isExact)).filter((kind) => kind !== "typo"));
}

/** How a file matches: one of the five ways, or "none". */
export function kindOf(node, path, content, isExact, region) {
  const text = region ? regionOf(content, region) : `${path}\n${content}`;
  const of = (part) => kindOf(part, path, content, isExact, region);
  if (node.sym) return symbolKind(node.sym, content, isExact);
  if (node.path) return path.toLowerCase().includes(node.path) ? "word" : "none";
  if (node.regex) return text.split("\n").some((line) => new RegExp(node.regex, "i").test(line)) ? "word" : "none";
  if (node.phrase) return literalKind(node.phrase, text);
  if (node.not) return kindOf(node.not, path, content, true, region) === "none" ? "word" : "none";
  if (node.or) return best(node.or.map(of));
  if (node.and)
    return worst(node.and.map((part, i) => best([of(part), ...(isExact ? [] : joinedKinds(node.and, i, text))])));
  return best([literalKind(node.bare, text), isName(node) && !isExact ? nameKind([node.bare], text, true) : "none"]);
}

export function typed(node) {
  if (node.sym) return `sym:${typed(node.sym)}`;
  if (node.path) return `path:${node.path}`;
  if (node.regex) return `/${node.regex}/`;
  if (node.phrase) return `"${node.phrase}"`;
  if (node.not) return `-${typed(node.not)}`;
  if (node.or) return `(${node.or.map(typed).join(" OR ")})`;
  return node.and ? node.and.map(typed).join(" ") : node.bare;
}
