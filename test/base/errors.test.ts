import { expect, test } from "vitest";
import { DowseError } from "../../src/base/errors.ts";

test("a subclass of DowseError has only its own instances", () => {
  class Special extends DowseError {}
  expect(new Special("remote", "special")).toBeInstanceOf(Special);
  expect(new Special("remote", "special")).toBeInstanceOf(DowseError);
  expect(new DowseError("remote", "plain")).not.toBeInstanceOf(Special);
});
