import { expect, test } from "vitest";
import { repositoriesFor, showQueryPlan } from "../../../src/ops/search/plan.ts";
import { planQuery } from "../../../src/ops/search/planner.ts";
import { parseQuery } from "../../../src/query/parser.ts";
import { showPlan } from "../../../src/query/planner.ts";

function showFilter(filter) {
  if (filter.kind === "and" && filter.of.length === 0) return "*";
  if (filter.of) return `(${[filter.kind, ...filter.of.map(showFilter)].join(" ")})`;
  if (filter.kind === "plan") return `${filter.inPaths ? "path" : "text"}:${showPlan(filter.plan)}`;
  if (filter.key) return `${filter.kind}:${filter.key}${filter.edits ? `~${filter.edits}` : ""}`;
  return filter.kind;
}

const plan = (query, options) => planQuery(parseQuery(query), options);

test.each([
  ["parseConfig", {}, '[word:parseconfig~2 path:"parseConfig" part:"parseConfig"]'],
  ["parseConfig", { exact: true }, '[word-in-text:parseconfig path:"parseConfig" part:"parseConfig"]'],
  ["parseConfig", { isPathOnly: true }, '[word-in-path:parseconfig~2 path:"parseConfig"]'],
  ["parseConfig case:yes", {}, '[word-in-text:parseconfig path:"parseConfig"! part:"parseConfig"!]'],
  ["parseConfig in:comment", {}, '[word-in-text:parseconfig~2 lines:"parseConfig"]'],
  ["content:parseConfig", {}, '[word-in-text:parseconfig part:"parseConfig"]'],
  [
    "parse config",
    {},
    '(and [word:parse~1 path:"parse" part:"parse" word:parseconfig~2] [word:config~2 path:"config" part:"config" word:parseconfig~2])',
  ],
  [
    "get path:src id",
    {},
    '(and [word:get path:"get" part:"get" word:getid] path:<src> [word:id path:"id" part:"id" word:getid])',
  ],
  ["open -close", {}, '(and [word:open~1 path:"open" part:"open"] (not [path:"close" part:"close"]))'],
  ["open OR /clos(e|ing)/", {}, '(or [word:open~1 path:"open" part:"open"] [path:/clos(e|ing)/ lines:/clos(e|ing)/])'],
  ['"no such"', {}, '[path:"no such" lines:"no such"]'],
  [
    "Parser.parse",
    {},
    '[path:"Parser.parse" path:{parser~2}.parse path:Parser.{parse~1} lines:"Parser.parse" qualified:Parser.parse]',
  ],
  [
    "src/mian.go",
    { isPathOnly: true },
    '[path:"src/mian.go" path:{src}/mian.go path:src/{mian~1}.go path:src/mian.{go}]',
  ],
  ["sym:parseConfig", {}, '[symbol:"parseConfig" symbol-word:parseconfig]'],
  ["sym:Parser.parse", {}, '[symbol:"Parser.parse" qualified:Parser.parse]'],
])("the plan of %s with %j", (query, options, expected) => {
  expect(showQueryPlan(plan(query, options))).toBe(expected);
});

test.each([
  ["parseConfig", "(or word:parseconfig~2 part:parseconfig)"],
  [
    "parse config",
    "(and (or word:parse~1 part:parse word:parseconfig~2) (or word:config~2 part:config word:parseconfig~2))",
  ],
  ["sym:parseConfig", "part:parseconfig"],
  ["open -close", "(and (or word:open~1 part:open) *)"],
  ["open OR lang:go", "(or word:open~1 part:open language)"],
  ["open -repo:old -path:test is:test", "(and (or word:open~1 part:open) repositories * *)"],
  ["1/22", '(or repositories (and path:(and "/" <22) word:1) (and path:(and "/" 1>) word:22) text:(and "/" 1> <22))'],
  ["open /123/", "(and (or word:open~1 part:open) text:123)"],
  // Neither a short name nor what runs after it rules a repository out.
  ["id", "*"],
  ["open id /123/", "(and (or word:open~1 part:open word:openid~1))"],
])("the repositories for %s", (query, expected) => {
  expect(showFilter(repositoriesFor(plan(query).condition))).toBe(expected);
});
