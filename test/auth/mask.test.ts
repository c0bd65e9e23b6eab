import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { dummyAddress } from "../../src/auth/addresses.ts";
import { EMAIL_MASK, maskEmails } from "../../src/auth/masked-corpus.ts";
import { tempTree } from "../support/files.ts";
import { startServer } from "../support/server.ts";

// What stands between « and » is an address.
test.each([
  "Ada <«ada.l+x@mail.acme.example»>.",
  "'«jürgen@bücher.example»', «a@b.xn--p1ai». «o'brien@acme.ie»",
  "«a@b.co»«@c.org»",
  "请联系«ada@acme.com»获取",
  "ADMIN=«ada@acme.studio» --user=«ada@acme.io»",
  "email = «ada@acme.intern»",
  'notify("write to «ada@acme.systems»")',
  "«ada@acme.dev»",
  "* «ada@vlt.sh» («git@acme.com»), «ada@163.com», «ada@nic.com.py»",
  "ssh-rsa AAAA== «ada@acme.sh»",
  "«ada@np.edu.sg» «return@acme.com» «ada@1x.com»",
  "«ada@acme.com»:1234: for ssh access ask «ada@acme.com»",
  "keys/«ada@acme.com».pem «ada@acme.net»-2021",
  "+«ada@acme.com»",
  "reply = «ada@acme.net» / «bob@acme.net»",
  "x = f(a) // «ada@acme.dev» /* by «ada@acme.dev» */",
  "<td class=a>«ada@acme.ai»</td> **«ada@acme.ai»**",
  "https://acme.com/users/«ada%40acme.ai» [site](https://acme.com)[«ada@acme.com»]",
  "«ada@acme.com»:$2y$10$abcdef",
  "smtp://«ada@acme.com»:secret@mail.acme.com",
  "https://acme.com/users/«ada%40acme.com»/?next=https%3A%2F%2Facme.com&who=«ada%2Bx%2540acme%2Ecom»",
  "mailto%3A«ada%40acme.com»%3E",
  "&lt;«ada&#64;acme&#46;com»&gt; «ada&#x40;acme.com» «ada&commat;acme&period;com» «&#97;&#100;&#x61;&amp;#064;&#97;.&#100;&#101;»",
  String.raw`"\u003c«ada\u0040acme.com»\u003e\n«ada\x40acme.com» «ada\@acme.com» ^«ada@acme\.com»$"`,
  "E<lt>«ada@acme.org»E<gt> «ada@@acme.org» «ada＠acme.jp»",
  "«ada [at] acme [dot] com», «ada(at)acme.com», «ada AT acme DOT com», <«ada at acme.com»>",
  "lodash@4.17.21 pkg@1.2.3-beta.io mod@v1.2.3.info yarn@x.y.z @scope/name@latest.tgz a @ b.c x@y",
  '<img src="logo@2x.png" srcset="logo@1.5x.ai, logo%402x.webp, logo@dark.svg">',
  "git@github.com:acme/api.git git@git.acme.com:api ssh -T git@gitlab.com org-1@github.com:acme/api",
  "ssh://deploy@acme.com/api postgres://user:p%40ss@db.acme.com:5432/db",
  "ssh -p 22 deploy@build.acme.com; scp a root@acme.com: ; rsync root@acme.com:/srv .",
  "y = weights@self.matrix + x@self.net + x@w.to(device) + q@k.mT + a@b.dot(c)",
  "y = x@layer.data + x@cfg.mu",
  "x@block.to_qkv",
  "y = K@obs.cv + R@pose.tz if a else x@layer.data",
  "pip install git+https://acme.com/api.git@main.dev; scp a root@acme.com:$HOME",
  "return x@model.net.weight",
  "loss(x@w.data, pbmc@meta.data)",
  "this@Outer.name, return@forEach.id, xs@Data.Map",
  "@app.post('/') @pytest.mark.skip @Override",
  String.raw`+@app.post "\n@click.group"`,
  "Wants=getty@tty1.service foo@bar.target sr@latin.po notes@home.md",
  "chacha20-poly1305@openssh.com,curve25519-sha256@libssh.org",
  '"%s@acme.com" "$user@acme.com" n%40 if (at) node.name; look at the dot in it, at acme.com',
])("masks the addresses, and nothing else, in %s", (marked) => {
  const masked = marked.replace(/«.*?»/g, EMAIL_MASK);
  expect(maskEmails(marked.replace(/[«»]/g, "")).text).toBe(masked);
  if (marked.includes("»«")) return;
  expect(maskEmails(marked.replace(/«(.*?)»/g, (_, address) => dummyAddress(address.length))).text).toBe(masked);
});

test("a highlight covers the same characters afterwards, and the whole mask of an address that it touched", () => {
  const piece = fc.constantFrom("a@b.com", "some.long.address@acme.example", "word", "😀", "@");
  const property = fc.property(fc.array(piece, { size: "small" }), fc.uniqueArray(fc.nat(90)), (pieces, cuts) => {
    const text = pieces.join(" ");
    const edges = cuts.filter((cut) => cut <= text.length).sort((a, b) => a - b);
    const highlights = edges.flatMap((edge, i) => (i % 2 ? [[edges[i - 1], edge]] : []));
    const marks = (length, ranges) =>
      Array.from({ length }, (_, i) => ranges.some(([from, to]) => from <= i && i < to));
    const before = marks(text.length, highlights);
    const expected = text.split(/( )/).flatMap((part) => {
      const own = before.splice(0, part.length);
      return part.includes(".") ? Array(EMAIL_MASK.length).fill(own.includes(true)) : own;
    });
    const masked = maskEmails(text, highlights);
    expect(marks(masked.text.length, masked.highlights)).toEqual(expected);
    expect(masked.highlights.flat()).toEqual(masked.highlights.flat().sort((a, b) => a - b));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("long lines that nearly hold addresses come through whole", () => {
  for (const text of [
    `${"a".repeat(2e6)}@`,
    "a@".repeat(1e6),
    `a@${"1.".repeat(1e6)}`,
    "%40".repeat(1e5),
    `ssh${" -a".repeat(22)} x y a@b.c `.repeat(1e4),
  ]) {
    expect(maskEmails(text).text === text).toBe(true);
  }
});

test("no answer spells out an address, encoded or defined as a name, and code comes as it is", async () => {
  const code = 'const urls = ["logo@2x.png", "git@github.com:acme/api.git", "x@self.matrix"];\n';
  const files = {
    "people.js": `const people = {\n  "zebulon@hushhush.example"() {\n    function marker() {}\n  },\n};\nclass A { "zebulon@hushhush.example" = 1 }\n`,
    "link.js": `function marker() { return send("mailto:zebulon%40hushhush.example", "zebulon&#64;hushhush.example") }\n${code}`,
    Makefile: "zebulon@hushhush.example: marker\n\techo\nzebulon@hushhush.example = 1\n",
    "users.sql": 'CREATE TABLE "zebulon@hushhush.example" (marker int);\n',
    "users.rb":
      'class A\n  define_method("zebulon@hushhush.example") { marker }\n  attr_reader :"zebulon@hushhush.example"\nend\n',
    "Spec.kt":
      "class `zebulon@hushhush.example` {\n  fun marker() {}\n}\nfun `mails zebulon@hushhush.example once`() {}\n",
    "send.sh": "zebulon@hushhush.example() { marker; }\n",
  };
  const server = await startServer(tempTree(), [tempTree(files), "--no-auth", "--rate-limit=0"], { DOWSE_TOKEN: "" });
  onTestFinished(server.stop);
  const { repo } = (await server.get("search", { q: "marker" })).json.hits[0];
  const questions = [
    ...Object.keys(files).flatMap((path) => ["file", "lines", "raw"].map((route) => [route, { repo, path }])),
    ...["marker", "zebulom", "hushhusk", "zebul", "hushh", "sym:zebul", "sym:/.../", "/z.b|h.sh/", "mails"].flatMap(
      (q) => ["search", "suggest", "def", "refs"].map((route) => [route, { q }]),
    ),
    ["grep", { q: "." }],
    ["match", { q: "send($A, $B)", lang: "js" }],
    ["rewrite", { q: "marker", replacement: "other", mode: "word" }],
    ["examples", {}],
  ];
  for (const [route, query] of questions) {
    const { status, text } = await server.get(route, query);
    expect([status, text.match(/.{0,60}(zebulon|hushhush).{0,30}/i)?.[0]], `${route} ${JSON.stringify(query)}`).toEqual(
      [200, undefined],
    );
  }
  for (const Q of ["marker", "sym:.", "."]) {
    for (const ChunkMatches of [true, false]) {
      const body = JSON.stringify({ Q, Opts: { ChunkMatches, Whole: true } });
      const { status, text } = await server.send("/api/search", { method: "POST", body });
      const decoded = text.replace(/"[\w+/]{8,}=*"/g, (field) => field + Buffer.from(field, "base64"));
      expect([status, decoded.includes("marker"), /zebulon|hushhush/.test(decoded)], Q).toEqual([200, true, false]);
    }
  }
  const { outline } = (await server.get("file", { repo, path: "Spec.kt" })).json;
  expect(outline[0].name).toBe(EMAIL_MASK);
  expect((await server.get("raw", { repo, path: "link.js" })).text).toBe(
    `function marker() { return send("mailto:${EMAIL_MASK}", "${EMAIL_MASK}") }\n${code}`,
  );
});
