// Lists a remote's refs, and chooses those to fetch. `git ls-remote` has the server send all of them, with one for every pull
// request, and applies its patterns afterwards. Its `--heads` does narrow the request, but then leaves out HEAD. So where git
// lends its connection, the `ls-refs` command of protocol version 2 is sent directly: see gitprotocol-v2(5).
import { existsSync } from "node:fs";
import { PassThrough } from "node:stream";
import { DowseError } from "../../base/errors.ts";
import { compileGlob } from "../glob.ts";
import { fromRaw, type GitRunOptions, gistOf, lacksObjects, runGit, streamGit, toRaw } from "./run.ts";
import { parseGitUrl } from "./url.ts";

/** How git reaches a remote. */
export interface Remote {
  readonly url: string;
  /** Options, and last the URL. */
  readonly args: readonly string[];
  readonly run: GitRunOptions;
}

/** Names are in full, with a character for each byte. */
interface Advertised {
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
async function listRefs(gitDir: string, remote: Remote, prefixes: readonly string[]): Promise<Advertised> {
  const some = await askByPrefix(gitDir, remote, ["HEAD", ...prefixes]);
  const enough =
    some && (some.ids.has("HEAD") ? some : await askByPrefix(gitDir, remote, ["refs/heads/", ...prefixes]));
  return enough ?? askForAll(gitDir, remote);
}

export interface RemoteRef {
  /** In full, a character for each byte. */
  readonly raw: string;
  readonly name: string;
  readonly kind: "branch" | "tag";
  /** Of an annotated tag, the tag's own. */
  readonly id: string;
  readonly isDefault: boolean;
}

export interface RefChoice {
  /** Globs for the branches to fetch besides the default one. */
  readonly branches?: readonly string[];
  readonly tags?: readonly string[];
}

/** Leaves out peeled tags, and names that would mean something else in a refspec. */
const FETCHABLE = /^(?:HEAD|refs\/(heads|tags)\/([^*:^ \n]+))$/;

const REMEDIES: readonly [RegExp, string][] = [
  [/Host key verification/i, "connect once with ssh to check and accept the host's key"],
  [/Permission denied \(/, "add a key for it to ssh-agent, or use its https URL"],
  [/could not read (Username|Password)/, "it asks for credentials: set the host's token or a git credential helper"],
  [/Authentication failed|Access denied|error: 40[13]/i, "check that the token is valid and may read this repository"],
  [/dubious ownership|unsafe repository/, "another user owns it: if you trust them, add it to git's safe.directory"],
  [/certificate/i, "name the host's certificate authority in git's http.sslCAInfo"],
  [/not found|not appear to be a git|not exist/i, "check the URL, and that your credentials may read it"],
  [/No space left|quota exceeded/i, "free some disk space and sync again"],
];

export function remoteFailure(url: string, stderr: string): DowseError {
  if (lacksObjects(stderr)) {
    const remedy = "if it is a partial clone, add its work tree or the URL that it was cloned from";
    return new DowseError("remote", `cannot fetch ${url}: it lacks some of its files or history; ${remedy}`);
  }
  const remedy = REMEDIES.find(([sign]) => sign.test(stderr))?.[1] ?? "check the URL and the network, and sync again";
  return new DowseError("remote", `cannot fetch ${url}: ${gistOf(stderr)}; ${remedy}`);
}

/** What all names that a glob matches start with. */
const prefixOf = (glob: string): string => /^\/*([^*?[{\\\s]{0,200})/u.exec(glob)?.[1].replace(/\/+$/, "") ?? "";

/** Gives a tag its full name where a branch has its short one, so that each name leads to one ref. */
function withDistinctNames(refs: readonly RemoteRef[]): RemoteRef[] {
  const taken = new Set(["HEAD", ...refs.filter(({ kind }) => kind === "branch").map(({ name }) => name)]);
  return refs.map((ref) => (ref.kind === "tag" && taken.has(ref.name) ? { ...ref, name: fromRaw(ref.raw) } : ref));
}

/** The remote's default branch, then the other branches and the tags that were chosen. */
export async function chosenRefs(gitDir: string, remote: Remote, choice: RefChoice): Promise<RemoteRef[]> {
  const { branches = [], tags = [] } = choice;
  const [ofBranch, ofTag] = [branches, tags].map((globs) => globs.map((glob) => compileGlob(`/${glob}`)));
  const isChosen = ({ kind, name }: RemoteRef): boolean =>
    (kind === "tag" ? ofTag : ofBranch).some((test) => test(name));
  const { ids, head } = await listRefs(gitDir, remote, [
    ...branches.map((glob) => `refs/heads/${prefixOf(glob)}`),
    ...tags.map((glob) => `refs/tags/${prefixOf(glob)}`),
  ]);
  const headId = ids.get("HEAD");
  // The branch that HEAD names was not asked for.
  const all = head && headId ? new Map([[head, headId], ...ids]) : ids;
  const refs = [...all].flatMap(([raw, id]): RemoteRef[] => {
    const [isFetchable, folder, name = raw] = FETCHABLE.exec(raw) ?? [];
    const kind = folder === "tags" ? "tag" : "branch";
    return isFetchable && /^[0-9a-f]{40,64}$/.test(id)
      ? [{ raw, name: fromRaw(name), kind, id, isDefault: false }]
      : [];
  });
  const main = defaultOf(refs, head);
  const others = refs.filter((ref) => ref !== main && ref.raw !== "HEAD" && isChosen(ref));
  if (main) return withDistinctNames([{ ...main, isDefault: true }, ...others]);
  if (others.length > 0 || !refs.some((ref) => ref.kind === "branch")) return withDistinctNames(others);
  throw new DowseError(
    "remote",
    `${remote.url} has no default branch; set one there, or choose branches with --branch`,
  );
}

/** A bare repository's HEAD often names a branch that was never pushed. */
function defaultOf(refs: readonly RemoteRef[], head: string | undefined): RemoteRef | undefined {
  const branches = refs.filter((ref) => ref.kind === "branch");
  const named = [head, "HEAD", "refs/heads/main", "refs/heads/master"].map((raw) =>
    refs.find((ref) => ref.raw === raw),
  );
  return named.find(Boolean) ?? (branches.length === 1 ? branches[0] : undefined);
}
