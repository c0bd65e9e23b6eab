import { defineConfig } from "vitest/config";

// The limits only end a test that hangs. Speed is the benchmark's business.
export default defineConfig({ test: { include: ["test/**/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000 } });
