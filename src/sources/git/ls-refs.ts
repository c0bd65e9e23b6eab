// Lists a remote's refs. `git ls-remote` has the server send all of them, with one for every pull request, and applies its
// patterns afterwards. Its `--heads` does narrow the request, but then leaves out HEAD. So where git lends its
// connection, the `ls-refs` command of protocol version 2 is sent directly: see gitprotocol-v2(5).
import { existsSync } from "node:fs";
import { PassThrough } from "node:stream";
import { fromRaw, toRaw } from "./bytes.ts";
import { type Run, runGit, streamGit } from "./run.ts";
import { parseGitUrl } from "./url.ts";

/** How git reaches a remote. */
export interface Remote {
  readonly url: string;
  /** Options, and last the URL. */
  readonly args: readonly string[];
  readonly run: Run;
}

/** Names are in full, with a character for each byte. */
export interface Advertised {
  readonly ids: ReadonlyMap<string, string>;
  /** The branch that HEAD names. */
  readonly head: string | undefined;
}

const [FLUSH, DELIMITER] = ["0000", "0001"];
const packet = (line: string): string => `${(line.length + 5).toString(16).padStart(4, "0")}${line}\n`;

/** Reads the lines up to each flush packet. Undefined if git's output ends before, or is no packets. */
function sectionReader(chunks: AsyncIterator<Buffer>): () => Promise<string[] | undefined> {
  let held = "";
  async function take(length: number): Promise<string | undefined> {
    while (held.length < length) {
      const { value } = await chunks.next();
      if (!value) return undefined;
      held += value.toString("latin1");
    }
    const taken = held.slice(0, length);
    held = held.slice(length);
    return taken;
  }
  return async () => {
    for (const lines: string[] = []; ; ) {
      let size = await take(4);
      // A remote helper agrees to the connection with an empty line.
      if (size?.startsWith("\n")) size = size.slice(1) + (await take(1));
      if (size === FLUSH) return lines;
      const length = Number(`0x${size}`) - 4;
      const line = length > 0 && (await take(length));
      if (!line) return undefined;
      lines.push(line.replace(/\n$/, ""));
    }
  };
}

/** Undefined if the remote is not reached over HTTP or the file system, or does not answer in version 2. */
async function askByPrefix(
  gitDir: string,
  remote: Remote,
  prefixes: readonly string[],
): Promise<Advertised | undefined> {
  // As `url.BASE.insteadOf` has it.
  const url = fromRaw(await runGit(gitDir, ["ls-remote", "--get-url", ...remote.args], remote.run)).slice(0, -1);
  const [, scheme] = /^(https?):\/\//.exec(url) ?? [];
  const { protocol, path } = parseGitUrl(remote.url);
  // Git also fetches from a bundle, and from a path that lacks its ending.
  const isDirectory = protocol === "file" && url === remote.url && existsSync(`${path}/`);
  if (!scheme && !isDirectory) return undefined;
  const input = new PassThrough();
  if (scheme) input.write("stateless-connect git-upload-pack\n");
  const chunks = scheme
    ? streamGit(gitDir, [`remote-${scheme}`, url, url], { ...remote.run, input })
    : streamGit(gitDir, ["upload-pack", "--", path], { ...remote.run, input, isRemote: false });
  try {
    const readSection = sectionReader(chunks);
    const capabilities = await readSection();
    if (capabilities?.[0] !== "version 2") return undefined;
    const command = ["command=ls-refs", ...capabilities.filter((line) => line.startsWith("object-format="))];
    const args = ["symrefs", ...prefixes.map((prefix) => `ref-prefix ${toRaw(prefix)}`)];
    input.end([...command.map(packet), DELIMITER, ...args.map(packet), FLUSH].join(""), "latin1");
    // Each is "ID NAME", and for HEAD also "symref-target:BRANCH".
    const refs = (await readSection())?.map((line) => line.split(" "));
    if (!refs || refs.some(([id]) => id === "ERR")) return undefined;
    const head = refs.find(([, name]) => name === "HEAD")?.[2]?.replace("symref-target:", "");
    return { ids: new Map(refs.map(([id, name]) => [name, id])), head };
  } finally {
    await chunks.return();
  }
}

async function askForAll(gitDir: string, { args, run }: Remote): Promise<Advertised> {
  const output = await runGit(gitDir, ["ls-remote", "--symref", ...args, "HEAD", "refs/heads/*", "refs/tags/*"], run);
  const refs = Array.from(output.matchAll(/^([0-9a-f]+)\t(.+)$/gm), ([, id, name]) => [name, id] as const);
  return { ids: new Map(refs), head: /^ref: (.+)\tHEAD$/m.exec(output)?.[1] };
}

/** HEAD and the branches and tags that start with a prefix, and perhaps others. If HEAD leads nowhere, all branches. */
export async function listRefs(gitDir: string, remote: Remote, prefixes: readonly string[]): Promise<Advertised> {
  const some = await askByPrefix(gitDir, remote, ["HEAD", ...prefixes]);
  const enough =
    some && (some.ids.has("HEAD") ? some : await askByPrefix(gitDir, remote, ["refs/heads/", ...prefixes]));
  return enough ?? askForAll(gitDir, remote);
}
