import { DowseError } from "../../model/errors.ts";
import { compileGlob } from "../glob.ts";
import { fromRaw, linesOf } from "./bytes.ts";
import { gistOf, lacksObjects, type Run, runGit } from "./run.ts";

/** How git reaches a remote. */
export interface Remote {
  readonly url: string;
  /** Options, and last the URL. */
  readonly args: readonly string[];
  readonly run: Run;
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
const ADVERTISED = /^([0-9a-f]{40,64})\t(HEAD|refs\/(heads|tags)\/([^*:^ ]+))$/;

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

/** The remote's default branch, then the other branches and the tags that were chosen. */
export async function chosenRefs(gitDir: string, { url, args, run }: Remote, choice: RefChoice): Promise<RemoteRef[]> {
  const chosen = { branch: anyOf(choice.branches ?? []), tag: anyOf(choice.tags ?? []) };
  const patterns = ["HEAD", "refs/heads/*", ...(choice.tags?.length ? ["refs/tags/*"] : [])];
  const output = await runGit(gitDir, ["ls-remote", "--symref", ...args, ...patterns], run);
  const refs = linesOf(output).flatMap((line): RemoteRef[] => {
    const [, id, raw, folder, name = raw] = ADVERTISED.exec(line) ?? [];
    return id ? [{ raw, name: fromRaw(name), kind: folder === "tags" ? "tag" : "branch", id, isDefault: false }] : [];
  });
  const main = defaultOf(refs, /^ref: (.+)\tHEAD$/m.exec(output)?.[1]);
  const others = refs.filter((ref) => ref !== main && ref.raw !== "HEAD" && chosen[ref.kind](ref.name));
  if (main) return [{ ...main, isDefault: true }, ...others];
  if (others.length > 0 || !refs.some((ref) => ref.kind === "branch")) return others;
  throw new DowseError("remote", `${url} has no default branch; set one there, or choose branches with --branch`);
}

/** A bare repository's HEAD often names a branch that was never pushed. */
function defaultOf(refs: readonly RemoteRef[], head: string | undefined): RemoteRef | undefined {
  const branches = refs.filter((ref) => ref.kind === "branch");
  const named = [head, "HEAD", "refs/heads/main", "refs/heads/master"].map((raw) =>
    refs.find((ref) => ref.raw === raw),
  );
  return named.find(Boolean) ?? (branches.length === 1 ? branches[0] : undefined);
}
