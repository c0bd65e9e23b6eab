import { type Audience, advised, type Remedy } from "./remedy.ts";

export type ErrorCode =
  /** An option, flag or cursor that makes no sense. */
  | "bad-argument"
  | "bad-query"
  | "bad-regex"
  /** A directory or an index that does not exist. */
  | "not-found"
  /** A tree that is not indexed without being asked for by name. */
  | "needs-index"
  /** Stored bytes fail their checksum, or have another format version. */
  | "damaged-index"
  /** The index cannot be read or written: a full disk, a missing permission. */
  | "storage"
  /** A git remote or a code host that cannot be reached, or refuses. */
  | "remote"
  /** An answer that would pass a stated limit of size. */
  | "too-large"
  | "closed";

/** An expected failure. Its message names the cause and the remedy, and is fit to show as it is. */
export class DowseError extends Error {
  override readonly name = "DowseError";
  readonly code: ErrorCode;
  readonly #problem: string;
  readonly #remedy: Remedy | undefined;

  /** A remedy that is the same for everyone is simply a part of `problem`. */
  constructor(code: ErrorCode, problem: string, options?: ErrorOptions & { readonly remedy?: Remedy }) {
    super(advised(problem, options?.remedy), options);
    this.code = code;
    this.#problem = problem;
    this.#remedy = options?.remedy;
  }

  /** `message` is the one for the command line. */
  messageFor(audience: Audience): string {
    return advised(this.#problem, this.#remedy, audience);
  }

  /** @internal What another thread needs to make the same error. */
  get parts(): ConstructorParameters<typeof DowseError> {
    return [this.code, this.#problem, { remedy: this.#remedy }];
  }

  /** @internal The same failure, for a caller to whom some remedies are of no use. */
  withRemedies(substitutes: ReadonlyMap<Remedy | undefined, Remedy>): DowseError {
    const remedy = substitutes.get(this.#remedy);
    return remedy ? new DowseError(this.code, this.#problem, { remedy, cause: this.cause }) : this;
  }
}

/** The `code` of a failed system call, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && "syscall" in error && "code" in error ? String(error.code) : undefined;
}

/** Why something failed. Of a system call's message only the words remain: "permission denied". */
export function reasonOf(error: unknown, audience: Audience = "command"): string {
  if (error instanceof DowseError) return error.messageFor(audience);
  const message = error instanceof Error ? error.message : String(error);
  return (errnoOf(error) && /^\w+: ([^,]+)/.exec(message)?.[1]) || message;
}

export const isDamage = (error: unknown): error is DowseError & { readonly code: "damaged-index" } =>
  error instanceof DowseError && error.code === "damaged-index";
