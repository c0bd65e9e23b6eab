import {
  ANY_REPOSITORY,
  allOf,
  NO_ROWS,
  type RepositoryFilter,
  repositoriesNamed,
} from "../../../model/repository-filter.ts";
import { patternOf } from "../../../ops/grep/options.ts";
import { needOfName, needOfSuggestions } from "../../../ops/needs/names.ts";
import { needOfGrep } from "../../../ops/needs/places.ts";
import { needOfQuery } from "../../../ops/needs/queries.ts";
import { checkedQuery } from "../../../ops/questions.ts";
import { parseZoektQuery } from "../../../query/zoekt/parser.ts";
import { idOf } from "../zoekt/repositories.ts";
import type { ArgumentsOf, QuestionName } from "./questions.ts";

type NeedOf<Name extends QuestionName> = (
  args: ArgumentsOf<Name>,
  languages: () => ReadonlySet<string>,
) => RepositoryFilter | Promise<RepositoryFilter>;

const ofAddress = ({ repo }: { readonly repo: string }): RepositoryFilter => repositoriesNamed((name) => name === repo);

/** Which repositories each question needs the rows of. */
export const needs: { readonly [Name in QuestionName]: NeedOf<Name> } = {
  search: ({ q, exact }) => needOfQuery(checkedQuery(q, false, true), exact),
  files: ({ q, exact }) => needOfQuery(checkedQuery(q, true, true), exact, true),
  def: ({ q }) => needOfName(q),
  refs: ({ q }) => needOfName(q),
  async match({ q, rules, lang, where }, languages) {
    const { needOfQuestion, questionOf } = await import("../../../ops/match/match-page.ts");
    return needOfQuestion(questionOf(rules ? { rules } : q, { lang, where }), where, languages());
  },
  async rewrite({ q: pattern, mode, replacement, lang, where }, languages) {
    const { needOfChange } = await import("../../../ops/rewrite/plan/need.ts");
    return needOfChange({ mode, pattern, replacement }, { lang, where }, languages);
  },
  suggest: ({ q }) => needOfSuggestions(q),
  grep: ({ q, below = "", ...options }) => needOfGrep([below], { ...patternOf("", options), sources: [q].flat() }),
  file: ofAddress,
  lines: ofAddress,
  raw: ofAddress,
  tree: ofAddress,
  blame: ofAddress,
  origins: ofAddress,
  repos: () => NO_ROWS,
  examples: () => ANY_REPOSITORY,
  zoektSearch({ Q, RepoIDs }) {
    const ids = RepoIDs && new Set(RepoIDs);
    return allOf(
      repositoriesNamed((name) => ids?.has(idOf(name)) ?? true),
      needOfQuery(parseZoektQuery(Q), true),
    );
  },
  zoektList: ({ Q }) => (Q.trim() === "" ? NO_ROWS : needOfQuery(parseZoektQuery(Q), true)),
};
