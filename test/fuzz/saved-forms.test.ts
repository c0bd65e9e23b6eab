// Each file that people write, as their editors save it.
import { describe, expect, test } from "vitest";
import { parsedRules } from "../../src/auth/rules/load.ts";
import { readList } from "../../src/corpus/repositories/list.ts";
import { FileDocuments } from "../../src/corpus/user-files/documents.ts";
import { dispatch, engineCommands } from "../../src/front/cli/dispatch.ts";
import { tempTree } from "../support/files.ts";
import { testIo } from "../support/io.ts";
import { openDowse } from "../support/product.ts";

const crlf = (text) => text.replaceAll("\n", "\r\n");
const FORMS = {
  "a byte order mark and CRLF": (text) => `\ufeff${crlf(text)}`,
  "no final newline": (text) => text.trimEnd(),
  "blank lines at the end": (text) => `${text}\n\n`,
  "UTF-16": (text) => Buffer.from(`\ufeff${crlf(text)}`, "utf16le"),
  "UTF-16 without a mark": (text) => Buffer.from(text, "utf16le"),
  "lone CRs": (text) => text.replaceAll("\n", "\r"),
};
const ALWAYS_NAMED = { "UTF-16 without a mark": /as UTF-16 does; save it as UTF-8/, "lone CRs": /lone CR; save it/ };

const command = (name, args, env) => async (content) => {
  const cwd = tempTree({ [name]: content, "a.js": "log(1);\nLOG(2);\n", "b.log": "log\n" });
  const io = testIo({ cwd, env });
  await dispatch(engineCommands, args, io, await openDowse({ watch: false }));
  return io.errors() || io.text();
};

const document = (name, read) => (content) =>
  read(new FileDocuments(tempTree({ [name]: content }))).then(JSON.stringify, ({ message }) => message);

/** The clean text, how it is used, and the forms that get a message in place of its result. */
const FILES = {
  "an ignore file": ["# Built\n*.log\n", command(".ignore", ["grep", "log"]), { "UTF-16": /save it as UTF-8/ }],
  "ripgrep's configuration": ["-i\n-g\n*.js\n", command(".rc", ["grep", "log"], { RIPGREP_CONFIG_PATH: ".rc" })],
  "a pattern file": [
    "LOG\n^log$\n",
    command(".p", ["grep", "-f", ".p"]),
    { "blank lines at the end": /line 3 is empty/ },
  ],
  "a rule file": ["language: js\nrule:\n  pattern: log($A)\n", command(".r", ["match", "--rules", ".r"])],
  "repositories.yaml": ["version: 1\nrepositories:\n  - github: acme\n", document("repositories.yaml", readList)],
  "access.yaml": [
    "version: 1\npublic: [acme/api]\n",
    document("access.yaml", async (documents) => parsedRules(await documents.read("access.yaml"))),
  ],
};

describe.each(Object.entries(FILES))("%s", (_, [text, resultOf, named]) => {
  test.each(Object.keys(FORMS))("with %s gives the clean file's result, or names the cause", async (form) => {
    const [clean, result] = [await resultOf(text), await resultOf(FORMS[form](text))];
    expect(clean).toMatch(/^a\.js:|^[[{]/);
    expect(result).toMatch({ ...ALWAYS_NAMED, ...named }[form] ?? clean);
  });
});

test.each(["a rule file", "repositories.yaml", "access.yaml"])(
  "%s that was pasted names what came along",
  async (kind) => {
    const [text, resultOf] = FILES[kind];
    expect(await resultOf(`\`\`\`yaml\n${text}\`\`\`\n`)).toMatch(/1: this line is a fence/);
    expect(await resultOf(text.replace(": ", ":\u00a0"))).toMatch(/1: this line has a no-break space/);
  },
);
