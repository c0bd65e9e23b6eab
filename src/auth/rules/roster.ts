import type { RepositoryDescription, RepositoryRecord } from "../../corpus/repositories/catalog.ts";
import { nearestName } from "../../text/edit-distance.ts";

export type Repository = Pick<RepositoryDescription, "id" | "name" | "isPublic"> &
  Pick<RepositoryRecord, "isUnreachable">;

const organizationOf = (name: string): string => name.split("/", 1)[0].toLowerCase();

/** The named repositories, found without a pass over all of them for each line of the rules. Names count in any case. */
export class Roster {
  readonly all: readonly Repository[];
  readonly #byName = new Map<string, Repository>();
  readonly #byId = new Map<string, Repository>();
  readonly #byOrganization = new Map<string, Repository[]>();

  constructor(all: readonly Repository[]) {
    this.all = all;
    for (const repository of all) {
      const organization = organizationOf(repository.name);
      const members = this.#byOrganization.get(organization) ?? [];
      members.push(repository);
      this.#byOrganization.set(organization, members);
      this.#byName.set(repository.name.toLowerCase(), repository);
      this.#byId.set(repository.id, repository);
    }
  }

  named(name: string): Repository | undefined {
    return this.#byName.get(name.toLowerCase());
  }

  withId(id: string): Repository | undefined {
    return this.#byId.get(id);
  }

  matching(pattern: string, matches: (name: string) => boolean): Repository[] {
    return this.#near(pattern).filter(({ name }) => matches(name));
  }

  nearestTo(name: string): string | undefined {
    const names = this.#near(name).map((repository) => repository.name.toLowerCase());
    return nearestName(name.toLowerCase(), names);
  }

  /** Those of its organization, or all if it names none that exists. */
  #near(text: string): readonly Repository[] {
    return this.#byOrganization.get(organizationOf(text)) ?? this.all;
  }
}
