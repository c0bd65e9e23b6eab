import { defineConfig } from "vitest/config";

// These tests need the package registry, so `npm test` leaves them out.
export default defineConfig({
  test: {
    include: ["test/install/*.test.ts"],
    globalSetup: "test/setup/no-skips.ts",
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
});
