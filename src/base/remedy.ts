/** Who is told: someone at the command line, or a program, such as an agent or a client of the HTTP API, which has no flags. */
export type Audience = "command" | "program";

/** What to do about a problem, in the terms of each audience. One that can do nothing about it is told nothing. */
export type Remedy = Readonly<Partial<Record<Audience, string>>>;

export function advised(problem: string, remedy: Remedy | undefined, audience: Audience = "command"): string {
  return remedy?.[audience] ? `${problem}; ${remedy[audience]}` : problem;
}
