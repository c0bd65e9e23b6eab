import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test, vi } from "vitest";
import { collectGarbage } from "../../src/base/pool/garbage.ts";

vi.mock("node:vm", async (original) => ({ runInNewContext: vi.fn((await original()).runInNewContext) }));

test("garbage is collected though another thread turns the flag off at the same moment", () => {
  const real = runInNewContext.getMockImplementation();
  runInNewContext.mockImplementationOnce((code) => {
    setFlagsFromString("--no-expose-gc");
    return real(code);
  });
  expect(collectGarbage).not.toThrow();
  expect(real("typeof gc")).toBe("undefined");
});
