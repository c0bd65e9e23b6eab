import { EditDistance } from "../../../text/edit-distance.ts";
import { nameKeyOf } from "../../symbols/name.ts";
import { editsOf, Level } from "../matching/level.ts";

const PART_BREAK = /[\s_-]+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;
/** What a name loses for each way in which it is cut otherwise, and for each change of case or joiner beside a typo. */
const PER_CUT = 0.05;
const PER_RESPELLING = 0.15;
const MOST_RESPELLINGS = 2;

const partsOf = (name: string): string[] => name.split(PART_BREAK).filter(Boolean);
const isPrivate = (name: string): boolean => name.startsWith("_");

/**
 * From 0 to 1, how like what was typed a name is, among names that match it in the same way. For `get field`: `get_field`
 * before `_get_field` and `getfield`. For `parveArgs`: `parseArgs` before `parse_args`. For a part: the shorter name.
 */
export function likenessOf(typed: string, name: string, level: number): number {
  if (level > Level.style) return 1;
  if (level === Level.part) return Math.min(1, nameKeyOf(typed).length / nameKeyOf(name).length);
  if (level === Level.style || typed.includes(" ")) {
    const differences =
      Number(isPrivate(typed) !== isPrivate(name)) + Number(partsOf(typed).length !== partsOf(name).length);
    return 1 - PER_CUT * differences;
  }
  const most = editsOf(level) + MOST_RESPELLINGS;
  return 1 - PER_RESPELLING * Math.max(0, (new EditDistance(typed, most).to(name) ?? most) - editsOf(level));
}
