export { DowseError, type ErrorCode } from "../model/errors.ts";
export type * from "../model/page.ts";
