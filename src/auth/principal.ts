/** What somebody may read. Plain data, so that it can go to another thread. */
export interface Grant {
  /** For administrators. */
  readonly everything: boolean;
  /** The directories that were given to `serve`. */
  readonly directories: boolean;
  /** Named repositories, by id and never by name, which may pass to another repository. */
  readonly ids: Readonly<Record<string, true>>;
  /** The URLs of the code hosts that are believed when they call a repository public. */
  readonly publicHosts: readonly string[];
}

/** Who is asking. */
export interface Principal {
  /** The same for all of one person's sessions and tokens. Without sign-in, it tells clients apart by their address. */
  readonly id: string;
  readonly name: string;
  readonly isAdmin: boolean;
  readonly masksEmail: boolean;
  readonly grant: Grant;
}

/** The variables that the guard sets. */
export interface AccessEnv {
  Variables: { principal: Principal };
}

export interface Readable {
  readonly id: string;
  /** As its code host says. */
  readonly isPublic?: boolean;
  /** Set for a directory that was given to `serve`. */
  readonly directory?: string;
}

export function mayRead(grant: Grant, { id, isPublic, directory }: Readable): boolean {
  if (grant.everything) return true;
  if (directory !== undefined) return grant.directories;
  return Object.hasOwn(grant.ids, id) || (!!isPublic && grant.publicHosts.some((url) => id.startsWith(`${url}#`)));
}
