/** Who is told: someone at the command line, or a program, such as an agent or a client of the HTTP API, which has no flags. */
export type Audience = "command" | "program";

/** What to do about a problem, in the terms of each audience. One that can do nothing about it is told nothing. */
export type Remedy = Readonly<Partial<Record<Audience, string>>>;

export function advised(problem: string, remedy: Remedy | undefined, audience: Audience = "command"): string {
  return remedy?.[audience] ? `${problem}; ${remedy[audience]}` : problem;
}

export type ErrorCode =
  /** An option, flag or cursor that makes no sense. */
  | "bad-argument"
  | "bad-query"
  | "bad-regex"
  /** A directory or an index that does not exist. */
  | "not-found"
  /** A tree that is not indexed without being asked for by name. */
  | "needs-index"
  /** An index is still being built, and the caller does not wait for it. */
  | "indexing"
  /** Stored bytes fail their checksum, or have another format version. */
  | "damaged-index"
  /** The index cannot be read or written: a full disk, a missing permission. */
  | "storage"
  /** A git remote or a code host that cannot be reached, or refuses. */
  | "remote"
  /** An answer that would pass a stated limit of size. */
  | "too-large"
  | "closed"
  // Only a server has the rest.
  | "unauthorized"
  /** A foreign Host or Origin, or a route for administrators. A repository that may not be read is "not-found". */
  | "forbidden"
  | "too-many-requests"
  /** The first index is being built, too many queries wait, or something that the server needs is down. */
  | "unavailable"
  | "timeout"
  /** The provider of single sign-on cannot be used. */
  | "provider"
  /** The cause is only in the server's log. */
  | "internal";

interface DowseErrorOptions extends ErrorOptions {
  readonly remedy?: Remedy;
  /** When it is worth asking again. */
  readonly retrySeconds?: number;
  /** The file of an index that is damaged. */
  readonly file?: string;
}

const BRAND = Symbol.for("DowseError");

/** An expected failure. Its message names the cause and the remedy, and is fit to show as it is. */
export class DowseError extends Error {
  override readonly name = "DowseError";
  readonly code: ErrorCode;
  readonly retrySeconds: number | undefined;
  /** @internal */
  readonly file: string | undefined;
  readonly #problem: string;
  readonly #remedy: Remedy | undefined;

  /** A remedy that is the same for everyone is simply a part of `problem`. */
  constructor(code: ErrorCode, problem: string, options?: DowseErrorOptions) {
    super(advised(problem, options?.remedy), options);
    this.code = code;
    this.retrySeconds = options?.retrySeconds;
    this.file = options?.file;
    this.#problem = problem;
    this.#remedy = options?.remedy;
    Object.defineProperty(this, BRAND, {});
  }

  /** Each bundle of the program has its own copy of this class, and must know the errors of the others. */
  static override [Symbol.hasInstance](value: unknown): value is DowseError {
    // biome-ignore lint/complexity/noThisInStatic: subclasses inherit this method, and must not claim each other's errors
    const { prototype } = this;
    return (
      value instanceof Error &&
      (prototype === DowseError.prototype ? BRAND in value : Object.prototype.isPrototypeOf.call(prototype, value))
    );
  }

  /** `message` is the one for the command line. */
  messageFor(audience: Audience): string {
    return advised(this.#problem, this.#remedy, audience);
  }

  /** @internal What another thread needs to make the same error. */
  get parts(): ConstructorParameters<typeof DowseError> {
    return [this.code, this.#problem, { remedy: this.#remedy, retrySeconds: this.retrySeconds, file: this.file }];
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

/** For a `catch` that can do without the result: an expected failure gives undefined, and a bug is thrown again. */
export function ignoreExpected(error: unknown): undefined {
  if (!(error instanceof DowseError)) throw error;
}

/** The same for synchronous work. */
export function unlessFailing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    return ignoreExpected(error);
  }
}

/** For work that is only a look: any failure at all gives `fallback`. */
export function tryOr<T, Fallback>(fallback: Fallback, work: () => T): T | Fallback {
  try {
    return work();
  } catch {
    return fallback;
  }
}

export const badArgument = (problem: string): DowseError => new DowseError("bad-argument", problem);
