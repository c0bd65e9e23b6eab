// A clone is a bare repository with no remote configured, so it holds no URL. Its refs are `refs/dowse/HASH`, by a hash
// of the remote's name for them: `a` and `a/b`, or `A` and `a`, then never clash as files, and an old ref can stay
// until its successor has been fetched.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { DowseError, errnoOf, reasonOf } from "../../base/errors.ts";
import { onceReleased } from "../../base/platform.ts";
import type { Ref } from "../../model/repositories.ts";
import { chosenRefs, type RefChoice, type Remote, type RemoteRef, remoteFailure } from "./remote-refs.ts";
import { asInput, type GitOptions, type GitRunOptions, LOCAL_UPLOAD_PACK, linesOf, runGit } from "./run.ts";
import { type Credentials, parseGitUrl } from "./url.ts";

export interface FetchOptions extends GitOptions, RefChoice {
  /** For the URL's own origin. Without them, git asks its credential helpers. */
  readonly credentials?: Credentials;
  /** For the whole call. By default 30 minutes. */
  readonly timeoutMs?: number;
  /** If the remote has just these, they are given back and the clone is left as it is, or not made. */
  readonly unless?: readonly Ref[];
}

const FETCH = "fetch --quiet --no-tags --no-auto-gc --no-recurse-submodules --no-write-fetch-head --update-shallow";

const localName = ({ raw }: RemoteRef): string =>
  `refs/dowse/${createHash("sha256").update(raw).digest("hex").slice(0, 32)}`;

/**
 * Makes the clone hold the remote's default branch, which comes first, and the chosen branches and tags. A tag of
 * something other than a commit is left out. The caller sees to it that nobody else is writing to this clone.
 */
export async function fetchRemote(gitDir: string, address: string, options: FetchOptions = {}): Promise<Ref[]> {
  const { url, protocol, credentials = options.credentials } = parseGitUrl(address);
  const { env, timeoutMs = 30 * 60_000 } = options;
  const deadline = AbortSignal.timeout(timeoutMs);
  const local = { env, signal: AbortSignal.any(options.signal ? [options.signal, deadline] : [deadline]) };
  const login =
    credentials && protocol.startsWith("http") ? { ...credentials, origin: new URL(url).origin } : undefined;
  const remote: Remote = {
    args: [...(protocol === "file" ? [`--upload-pack=${LOCAL_UPLOAD_PACK}`] : []), "--", url],
    url,
    run: { ...local, isRemote: true, login, explain: (stderr) => remoteFailure(url, stderr) },
  };
  try {
    const wanted = await chosenRefs(gitDir, remote, options);
    const isUnchanged = (ref: Ref, i: number): boolean =>
      ref.commit === wanted[i].id && ref.name === wanted[i].name && ref.kind === wanted[i].kind;
    if (options.unless?.length === wanted.length && options.unless.every(isUnchanged)) return [...options.unless];
    return await commitsOf(gitDir, wanted, await update(gitDir, remote, wanted, local), local);
  } catch (error) {
    if (deadline.aborted && error === deadline.reason) {
      const why = `no end after ${timeoutMs / 1000} s; check the network, or allow more time`;
      throw new DowseError("remote", `cannot fetch ${url}: ${why}`);
    }
    if (!errnoOf(error)) throw error;
    const why = `${reasonOf(error)}; check its permissions and the free space`;
    throw new DowseError("storage", `cannot write the clone ${gitDir}: ${why}`, { cause: error });
  }
}

/** Repacks once enough has piled up. It may drop commits that no ref holds, so it belongs after their last use. */
export async function compactClone(gitDir: string, options: GitOptions = {}): Promise<void> {
  await runGit(gitDir, ["gc", "--auto", "--quiet"], { ...options, config: [["gc.autoDetach", "false"]] });
}

/** The ids of the clone's refs, by their names. */
type CloneRefs = ReadonlyMap<string, string>;

async function heldRefs(gitDir: string, local: GitRunOptions): Promise<CloneRefs> {
  if (!existsSync(gitDir)) return new Map();
  const output = await runGit(gitDir, ["for-each-ref", "--format=%(refname) %(objectname)", "refs/dowse"], local);
  return new Map(linesOf(output).map((line) => line.split(" ") as [string, string]));
}

async function update(gitDir: string, remote: Remote, wanted: RemoteRef[], local: GitRunOptions): Promise<CloneRefs> {
  const held = await heldRefs(gitDir, local);
  const names = new Set(wanted.map(localName));
  const changed = wanted.filter((ref) => held.get(localName(ref)) !== ref.id);
  const gone = [...held.keys()].filter((name) => !names.has(name));
  if (changed.length + gone.length === 0) return held;
  await removeLeftovers(gitDir);
  if (changed.length > 0) {
    const [heldId] = held.values();
    const { length } = changed[0].id;
    if (heldId?.length !== length) await create(gitDir, length === 40 ? "sha1" : "sha256", local);
    const input = asInput(changed.map((ref) => `+${ref.raw}:${localName(ref)}`));
    await runGit(gitDir, [...FETCH.split(" "), "--stdin", ...remote.args], { ...remote.run, input });
  }
  if (gone.length > 0) {
    await runGit(gitDir, ["update-ref", "--stdin"], { ...local, input: asInput(gone.map((name) => `delete ${name}`)) });
  }
  // A ref may have moved on since it was listed.
  return heldRefs(gitDir, local);
}

/** Made aside, so that a kill leaves no half of a repository. It replaces a clone that is empty or has another hash function. */
async function create(gitDir: string, objectFormat: string, local: GitRunOptions): Promise<void> {
  const fresh = `${gitDir}.new`;
  await rm(fresh, { recursive: true, force: true });
  await mkdir(fresh, { recursive: true, mode: 0o700 });
  await runGit(fresh, ["init", "--quiet", "--bare", "--template=", `--object-format=${objectFormat}`], local);
  await rm(gitDir, { recursive: true, force: true });
  await onceReleased(() => rename(fresh, gitDir));
}

/** Removes the locks and unfinished packs of a git that was killed. */
async function removeLeftovers(gitDir: string): Promise<void> {
  const folders = ["", "refs/dowse", "reftable", "objects/pack", "objects/info", "objects/info/commit-graphs"].map(
    (folder) => join(gitDir, folder),
  );
  for (const folder of folders.filter((path) => existsSync(path))) {
    const leftovers = (await readdir(folder)).filter((name) => /\.(lock|keep)$|^tmp_|^packed-refs\.new$/.test(name));
    await Promise.all(leftovers.map((name) => rm(join(folder, name), { force: true })));
  }
}

async function commitsOf(gitDir: string, wanted: RemoteRef[], held: CloneRefs, local: GitRunOptions): Promise<Ref[]> {
  let ids = wanted.map((ref) => held.get(localName(ref)));
  if (ids.includes(undefined)) throw new DowseError("remote", `git did not store every ref in ${gitDir}; sync again`);
  if (wanted.some((ref) => ref.kind === "tag")) {
    const input = asInput(ids.map((id) => `${id}^{commit}`));
    const peeled = await runGit(gitDir, ["cat-file", "--batch-check=%(objectname)", "--buffer"], { ...local, input });
    ids = linesOf(peeled).map((line) => (line.endsWith(" missing") ? undefined : line));
  }
  return wanted.flatMap(({ name, kind, isDefault }, i) => {
    const commit = ids[i];
    return commit ? [{ name, kind, commit, isDefault }] : [];
  });
}
