// Inputs that are huge or deeply nested.
const REPEATED = [
  "a",
  "é",
  " ",
  "\n",
  "a ",
  "a\n",
  "a|",
  "a/",
  "a:",
  "a,",
  "*a",
  "a?",
  "(",
  "[",
  "{",
  ")",
  '"',
  "\\",
  "-",
  "- ",
  "@",
  "$A ",
  "{a,b}",
  "[a]",
];
const NESTED = [
  ["(", ")"],
  ["( ", " )"],
  ["[", "]"],
  ["{", "}"],
  ["{a,", "}"],
  ["(a|", ")*"],
  ["f(", ")"],
  ["{not: ", "}"],
];

/** Just within the limit of a query, within that of an argument, and a large file. For code, the parser has wider limits of its own. */
export const sizesFor = (subject) => [4000, 120_000, ...(subject === "source file" ? [] : [3_000_000])];

/** Texts of about this size, each with its name. */
export function* shapesOf(size) {
  for (const piece of REPEATED) yield [piece, piece.repeat(size / piece.length)];
  for (const [open, close] of NESTED) {
    const depth = Math.floor(size / (open + close).length);
    yield [`${open}…${close}`, `${open.repeat(depth)}a${close.repeat(depth)}`];
  }
  yield ["words", Array.from({ length: size / 8 }, (_, i) => `w${i}`).join("\n")];
  yield ["keys", Array.from({ length: size / 12 }, (_, i) => `k${i}: a`).join("\n")];
}

const alone = (text) => text;
/** Matching takes the size of the regex times that of the text, as in ripgrep. It is the reading that must be quick. */
const rare = (text) => `zq${text}`;

/** By subject, the places where such a text is put. */
export const placements = {
  query: [alone, (text) => `/${text}/`, (text) => `path:*${text}`],
  "Zoekt query": [alone],
  regex: [(text) => [rare(text), {}], (text) => [rare(text), { ignoreCase: true, word: true }]],
  glob: [alone],
  "ignore file": [alone],
  "ripgrep's configuration": [(text) => `--glob=${text.replaceAll("\n", "\n-g")}`, (text) => `-F\n--replace=${text}`],
  "pattern file": [rare],
  cursor: [alone],
  "structural pattern": [(text) => [text, "a"], (text) => ["log($A)", text]],
  "rule file": [
    alone,
    (text) => `language: js\nrule: ${text}`,
    (text) => `language: js\nrule:\n  pattern: '${text}'`,
    (text) => `language: js\nrule:\n  regex: '${text}'`,
  ],
  "source file": ["a.js", "a.c", "a.py"].map((name) => (text) => [name, `return ${text}`]),
  address: [alone, (text) => `https://${text}`],
  "repositories.yaml": [alone, (text) => `version: 1\nrepositories:\n- git: '${text}'`],
  "access.yaml": [alone, (text) => `version: 1\npublic: '${text}'\nadmins: { users: '${text}' }`],
  catalog: [alone],
  "daemon's protocol": [
    (text) => ({
      kind: 1,
      payload: JSON.stringify({ args: ["grep", text], cwd: "/", env: {} }),
      sizeError: 0,
      pieceBytes: 65_536,
    }),
  ],
};
