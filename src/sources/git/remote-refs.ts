import { DowseError } from "../../base/errors.ts";
import { compileGlob } from "../glob.ts";
import { fromRaw } from "./bytes.ts";
import { listRefs, type Remote } from "./ls-refs.ts";
import { gistOf, lacksObjects } from "./run.ts";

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

export function remoteFailure(url: string, said: string): DowseError {
  if (lacksObjects(said)) {
    const remedy = "if it is a partial clone, add its work tree or the URL that it was cloned from";
    return new DowseError("remote", `cannot fetch ${url}: it lacks some of its files or history; ${remedy}`);
  }
  const remedy = REMEDIES.find(([sign]) => sign.test(said))?.[1] ?? "check the URL and the network, and sync again";
  return new DowseError("remote", `cannot fetch ${url}: ${gistOf(said)}; ${remedy}`);
}

function anyOf(globs: readonly string[]): (name: string) => boolean {
  const tests = globs.map((glob) => compileGlob(`/${glob}`));
  return (name) => tests.some((test) => test(name));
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
  const chosen = { branch: anyOf(branches), tag: anyOf(tags) };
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
  const others = refs.filter((ref) => ref !== main && ref.raw !== "HEAD" && chosen[ref.kind](ref.name));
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
